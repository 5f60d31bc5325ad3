"""Runs one query on both engines, and shrinks it if they differ."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pyspark.sql import SparkSession

from differential.queries import Select
from differential.syntax import QUERY
from differential.tables import Table
from testkit import cases, outcome, session
from testkit.outcome import Failure, Outcome

# What a row's values can cause. When several rows fail, any of their errors is right.
_ROW_ERROR = re.compile(r".*(OVERFLOW|BY_ZERO|OUT_OF_RANGE|INVALID_INPUT|OUT_OF_SUPPORTED_RANGE)")


@dataclass(frozen=True)
class Trial:
    settings: dict[str, str]
    tables: list[Table]
    select: Select

    def trimmed(self) -> "Trial":
        """Without the tables and columns that the query does not name."""
        sql = str(self.select.node)
        words = set(re.findall(r"\w+", sql))
        return replace(self, tables=[t.with_columns(words) for t in self.tables if t.name in words])

    def smaller_queries(self) -> Iterator["Trial"]:
        for node in self.select.node.descendants():
            if node.kind == QUERY:
                yield replace(self, select=Select(node, {}))
        for node in self.select.node.smaller():
            yield replace(self, select=replace(self.select, node=node))

    def smaller_tables(self) -> Iterator["Trial"]:
        for table in self.tables:
            for small in table.smaller():
                yield replace(self, tables=[small if t is table else t for t in self.tables])

    def case(self, error: str | None = None) -> cases.Case:
        tables = {table.name: table.sql() for table in self.tables}
        query = cases.Query(str(self.select.node), self.select.ordered, error)
        return cases.Case({**self.settings, **self.select.settings}, tables, [query])


@dataclass(frozen=True)
class Verdict:
    spark: Outcome
    ferro: Outcome
    fallback: str | None
    difference: str | None

    @property
    def symptom(self) -> tuple[bool, type, type]:
        return self.difference is not None, type(self.spark), type(self.ferro)

    @property
    def error(self) -> str | None:
        return self.spark.condition if isinstance(self.spark, Failure) else None


class Bench:
    """A session of its own, which keeps its settings and tables from one trial to the next."""

    def __init__(self, spark: SparkSession, folder: Path) -> None:
        self._spark = session.fork(spark)
        self._folder = folder
        self._settings: dict[str, str] = {}
        self._tables: dict[str, Table] = {}

    def run(self, trial: Trial) -> Verdict | None:
        """None if Spark rejects the query, or fails on it by a fault of its own."""
        self._prepare(trial)
        select, sql = trial.select, str(trial.select.node)
        settings = {**(session.ONE_SCAN_TASK if select.one_error else {}), **select.settings}
        with session.configured(self._spark, settings):
            spark = outcome.run(self._spark, sql, outcome.SPARK)
            if isinstance(spark, Failure) and not _caused_by_row(spark):
                return None
            ferro, fallback = outcome.run_on_ferro(self._spark, sql)
            if _difference(select, spark, ferro) is None:
                by_default = outcome.run(self._spark, sql, outcome.DEFAULTS)
                ferro = by_default if _difference(select, spark, by_default) else ferro
        return Verdict(spark, ferro, fallback, _difference(select, spark, ferro))

    def shrink(self, trial: Trial, verdict: Verdict, attempts: int) -> tuple[Trial, Verdict]:
        """Takes smaller trials that show the same symptom, in up to `attempts` runs."""

        def improve(candidates: Iterator[Trial]) -> bool:
            nonlocal trial, verdict, attempts
            for candidate in candidates:
                if attempts <= 0:
                    break
                if (key := str(candidate.case())) not in tried:
                    tried.add(key)
                    result = self.run(candidate)
                    attempts -= result is not None  # a rejected query costs next to nothing
                    if result and result.symptom == verdict.symptom:
                        trial, verdict = candidate, result
                        return True
            return False

        tried: set[str] = set()
        while improve(trial.smaller_queries()):
            pass
        improve(iter([trial.trimmed()]))
        while improve(trial.smaller_tables()):
            pass
        return trial, verdict

    def _prepare(self, trial: Trial) -> None:
        if trial.settings != self._settings:
            for key, value in trial.settings.items():
                self._spark.conf.set(key, value)
            self._settings, self._tables = trial.settings, {}
        for table in trial.tables:
            if self._tables.get(table.name) != table:
                session.create_table(self._spark, table.name, table.sql(), self._folder)
                self._tables[table.name] = table


def _difference(select: Select, spark: Outcome, ferro: Outcome) -> str | None:
    if not select.one_error and _caused_by_row(spark) and _caused_by_row(ferro):
        return None
    tolerance = outcome.TOLERANCE if select.approximate else 0.0
    return outcome.difference(spark, ferro, select.ordered, tolerance)


def _caused_by_row(result: Outcome) -> bool:
    if not isinstance(result, Failure):
        return False
    arithmetic = result.exception == "java.lang.ArithmeticException"
    return arithmetic or bool(_ROW_ERROR.match(result.condition or ""))
