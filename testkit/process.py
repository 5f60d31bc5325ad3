"""Spark in a process and a JVM of its own."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from testkit import session

T = TypeVar("T")

_spark: SparkSession | None = None  # set in the child process only


class SparkError(Exception):
    """A Java exception as text, since py4j's own cannot leave its process."""


class SparkProcess:
    def __init__(self, child: ProcessPoolExecutor) -> None:
        self._child = child

    def start(self, settings: session.Settings) -> None:
        """Starts a session. After a failed start, another may be tried."""
        self._child.submit(_start, settings).result()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function(spark, *arguments)` in the child."""
        result: T = self._child.submit(_call, function, *arguments).result()
        return result


@contextmanager
def spark_process(settings: session.Settings | None = None) -> Iterator[SparkProcess]:
    """Without settings, the caller starts the session."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        process = SparkProcess(child)
        if settings is not None:
            process.start(settings)
        yield process
        child.submit(_stop).result()


@contextmanager
def _java_errors_as_text() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise SparkError(error.java_exception.toString()) from None


def _start(settings: session.Settings) -> None:
    global _spark
    with _java_errors_as_text():
        _spark = session.start(settings)


def _call(function: Callable[..., T], *arguments: Any) -> T:
    with _java_errors_as_text():
        return function(_spark, *arguments)


def _stop() -> None:
    if _spark is not None:
        _spark.stop()
