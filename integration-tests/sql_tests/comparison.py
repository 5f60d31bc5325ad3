"""Runs a script's queries on both engines, and judges each."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession

from sql_tests.fixtures import open_session
from sql_tests.scripts import Script, Statement
from testkit import outcome, session
from testkit.outcome import Answer, Failure, Outcome
from testkit.plan import Placement, executed_plan
from tpcds.queries import break_ties

# A second plain run with these shows whether an answer depends on how rows fall into tasks.
_OTHER_PLAN = {"spark.sql.shuffle.partitions": "7", "spark.sql.adaptive.enabled": "false"}

_ROW_END = "\x1e\n"
_FLOAT = re.compile(r"(-?\d+\.\d+(?:E-?\d+)?)")
_LIMIT_OF_ANY_ROWS = re.compile(
    r"^\W*(LocalLimit|Offset) .*\n(\W*(Project|Offset|SubqueryAlias) .*\n)*+(?!\W*Sort )", re.M
)


class Result(Enum):
    UNTOUCHED = "without Ferro"  # it is invalid, or its plan has nothing of Ferro's
    SAME = "same"
    OPEN = "not comparable"
    DIFFERENT = "different"


@dataclass(frozen=True)
class Running:
    """Sent before each run, so that a crash or a hang can be blamed."""

    statement: Statement
    on_ferro: bool


@dataclass(frozen=True)
class Verdict:
    file: str
    statement: Statement
    result: Result
    placement: Placement | None = None
    detail: str = ""

    def __str__(self) -> str:
        detail = "".join(f"-- {line[:1000]}\n" for line in self.detail.splitlines())
        place = f"{self.file}, statement {self.statement.number}"
        return f"-- {self.result.value}: {place}\n{detail}{self.statement.sql};\n"


Event = Running | Verdict


def run_script(
    spark: SparkSession, script: Script, folder: Path, send: Callable[[Event], None]
) -> None:
    judge = _Judge(open_session(spark, script, folder), script.name, send)
    for statement in script.statements:
        if statement.is_query:
            send(judge.verdict(statement))
        else:
            judge.prepare(statement)


class _Judge:
    def __init__(self, spark: SparkSession, file: str, send: Callable[[Event], None]) -> None:
        self._spark, self._file, self._send = spark, file, send
        self._java = spark._jsparkSession
        self._set = self._java.conf().set
        self._to_text = session.jvm(
            spark
        ).org.apache.spark.sql.execution.HiveResult.hiveResultString

    def prepare(self, statement: Statement) -> None:
        """Plain Spark runs it once. Many are meant to fail."""
        self._start(statement, on_ferro=False)
        with suppress(Py4JJavaError):
            self._java.sql(statement.sql)

    def verdict(self, query: Statement) -> Verdict:
        got, frame = self._run(query, on_ferro=True)
        placement = None if frame is None else self._placement(frame)
        if placement is None:
            return Verdict(self._file, query, Result.UNTOUCHED)
        expected, _ = self._run(query, on_ferro=False)
        difference = _difference(expected, got, _is_ordered(query.sql))
        if difference is None:
            return Verdict(self._file, query, Result.SAME, placement)
        result = self._explain(query, frame, expected, got)
        return Verdict(self._file, query, result, placement, difference)

    def _explain(self, query: Statement, frame: Any, expected: Outcome, got: Outcome) -> Result:
        """Whether SQL itself leaves room for a difference."""
        ordered = _is_ordered(query.sql)
        if isinstance(expected, Answer) and isinstance(got, Answer):
            if self._agree_without_ties(query, frame.schema().length()):
                return Result.SAME
            has_limit = _LIMIT_OF_ANY_ROWS.search(frame.queryExecution().analyzed().toString())
            if has_limit and len(expected.rows) == len(got.rows):
                return Result.OPEN
        if isinstance(expected, Failure) and "not serializable" in expected.message:
            # Spark counts on constant folding to keep a session's variables out of its tasks.
            with session.configured(self._spark, {"spark.sql.optimizer.excludedRules": ""}):
                folded, _ = self._run(query, on_ferro=False)
            return Result.DIFFERENT if _difference(folded, got, ordered) else Result.SAME
        with session.configured(self._spark, _OTHER_PLAN):
            again, _ = self._run(query, on_ferro=False)
        return Result.OPEN if _difference(expected, again, ordered) else Result.DIFFERENT

    def _agree_without_ties(self, query: Statement, columns: int) -> bool:
        sql = break_ties(query.sql, columns)
        if sql is None:
            return False
        expected, got = (self._run(replace(query, sql=sql), on)[0] for on in (False, True))
        return isinstance(expected, Answer) and _difference(expected, got, ordered=True) is None

    def _placement(self, frame: Any) -> Placement | None:
        """None if Ferro cannot have run any of it."""
        try:
            plan = executed_plan(DataFrame(frame, self._spark))
        except Py4JJavaError:
            return Placement.FALLBACK  # planning failed, perhaps in Ferro's rules
        if plan.find("Gpu.*"):
            return plan.placement()
        # AQE may have dropped stages that Ferro ran, if they gave no rows.
        return Placement.FALLBACK if plan.name == "AdaptiveSparkPlan" else None

    def _start(self, statement: Statement, on_ferro: bool) -> None:
        self._send(Running(statement, on_ferro))
        self._set("spark.ferro.enabled", str(on_ferro).lower())

    def _run(self, query: Statement, on_ferro: bool) -> tuple[Outcome, Any]:
        """Gives also the Java frame, unless the query is invalid. Rows cross py4j as one text."""
        self._start(query, on_ferro)
        frame = None
        try:
            frame = self._java.sql(query.sql)
            schema = frame.schema()
            collected = self._java.createDataFrame(frame.collectAsList(), schema)
            lines = self._to_text(collected.queryExecution().executedPlan())
            text = lines.mkString("", _ROW_END, _ROW_END) if lines.nonEmpty() else ""
            types = re.sub(r"#\d+", "#", schema.catalogString())
        except Py4JJavaError as error:
            if frame is None:
                return Failure("invalid", None, ""), None
            return outcome.failure(self._spark, error.java_exception), frame
        has_floats = re.search(r"\b(double|float)\b", types) is not None
        return Answer(types, [_values(row, has_floats) for row in text.split(_ROW_END)[:-1]]), frame


def _values(row: str, has_floats: bool) -> list[Any]:
    pieces = _FLOAT.split(row) if has_floats else [row]  # text and numbers, in turn
    return [float(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_ordered(sql: str) -> bool:
    return break_ties(sql, 0) is not None


def _difference(expected: Outcome, got: Outcome, ordered: bool) -> str | None:
    """Two errors agree if their conditions do, since either of two failing rows may come first."""
    if isinstance(expected, Failure) and isinstance(got, Failure):
        kinds = {failure.condition or failure.exception for failure in (expected, got)}
        if len(kinds) == 1:
            return None
    return outcome.difference(expected, got, ordered)
