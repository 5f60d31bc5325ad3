"""Runs queries on one engine, in a JVM of its own: a used one would favour the second engine."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from testkit import outcome, plan, session
from testkit.outcome import Failure, Outcome
from tpcds import queries

T = TypeVar("T")

_spark: SparkSession  # set in the engine's process only


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    ordered: bool = False
    files_read: int = 0
    on_spark: list[str] = field(default_factory=list)  # operators that Ferro did not run


class Engine:
    def __init__(self, process: ProcessPoolExecutor) -> None:
        self._process = process

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function(spark, *arguments)` in the engine's process."""
        result: T = self._process.submit(_with_spark, function, *arguments).result()
        return result


@contextmanager
def started(settings: session.Settings) -> Iterator[Engine]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_start, settings).result()
        yield Engine(process)
        process.submit(_with_spark, _stop).result()


def register(spark: SparkSession, tables: dict[str, Path]) -> None:
    for name, path in tables.items():
        spark.read.parquet(str(path)).createOrReplaceTempView(name)


def run_query(spark: SparkSession, sql: str) -> Run:
    with_ties_broken = queries.break_ties(sql, len(spark.sql(sql).columns))
    result = outcome.run(spark, with_ties_broken or sql, {})
    if isinstance(result, Failure):
        return Run(result)
    executed = result.plan()
    answer = replace(result, frame=None)
    ordered = with_ties_broken is not None
    return Run(answer, ordered, plan.files_read(spark, executed), executed.on_spark())


class EngineError(Exception):
    """A Java exception as text, since py4j's own cannot leave its process."""


@contextmanager
def _java_errors_as_text() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise EngineError(error.java_exception.toString()) from None


def _start(settings: session.Settings) -> None:
    global _spark
    with _java_errors_as_text():
        _spark = session.start(settings)


def _stop(spark: SparkSession) -> None:
    spark.stop()


def _with_spark(function: Callable[..., T], *arguments: Any) -> T:
    with _java_errors_as_text():
        return function(_spark, *arguments)
