"""One engine in a JVM of its own, which is replaced if a cancelled query does not stop."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from benchmarks.skewed_tables import SkewedTable
from testkit import outcome, session
from testkit.outcome import Answer, Failure, Outcome
from testkit.process import SparkProcess, spark_process

# Spark's generated code, and Java's regular expressions, never look whether they are cancelled.
GRACE_SECONDS = 1.0
# It also loads what a JVM loads only once: the tables of letter case, zones and months.
WARM_UP = """SELECT max(n),
  min(hash(lower(s), upper(s), try_cast(s AS TIMESTAMP), date_format(timestamp(n), 'MMM'))) FROM (
  SELECT rank() OVER (PARTITION BY a.id % 9 ORDER BY b.id) AS n, md5(string(a.id)) AS s
  FROM t0 AS a JOIN t1 AS b ON a.id = b.id)"""

_sizes: dict[str, list[DataFrame]] = {}  # of each table, in the child process only


class TimedEngine(ExitStack):
    """With `has_spare`, the next JVM is started before it is needed."""

    def __init__(
        self, settings: session.Settings, tables: list[SkewedTable], folder: Path, has_spare: bool
    ) -> None:
        super().__init__()
        self._settings, self._tables, self._folder = settings, tables, folder
        self._starter = self.enter_context(ThreadPoolExecutor(1))
        self._lifetime, self._process = self._start()
        self._spare = self._starter.submit(self._start) if has_spare else None
        self.callback(self._stop)

    def run(self, sql: str, size: int, patience: float) -> Outcome:
        got, stuck_jvm = self._process.call(_run, sql, size, patience)
        if stuck_jvm is not None:
            with suppress(ProcessLookupError):
                os.kill(stuck_jvm, signal.SIGKILL)
            with suppress(Exception):  # Its session cannot be stopped any more.
                self._lifetime.close()
            self._lifetime, self._process = self._spare.result() if self._spare else self._start()
            self._spare = self._spare and self._starter.submit(self._start)
        return got

    def _start(self) -> tuple[ExitStack, SparkProcess]:
        lifetime = ExitStack()
        process = lifetime.enter_context(spark_process(self._settings))
        process.call(_prepare, self._tables, self._folder)
        return lifetime, process

    def _stop(self) -> None:
        self._lifetime.close()
        if self._spare:
            self._spare.result()[0].close()


def _prepare(spark: SparkSession, tables: list[SkewedTable], folder: Path) -> None:
    """The first engine writes the tables."""
    for table in tables if not any(folder.iterdir()) else []:
        table.write(spark, folder)
    _sizes.update({table.shape.name: table.read(spark, folder) for table in tables})
    _run(spark, WARM_UP, 0, patience=60)


def _cancel_until(spark: SparkSession, is_over: threading.Event, patience: float) -> None:
    """Again and again, since a query may be between two jobs."""
    while not is_over.wait(patience):
        spark.sparkContext.cancelAllJobs()
        patience = 0.2


def _run(spark: SparkSession, sql: str, size: int, patience: float) -> tuple[Outcome, int | None]:
    """Also gives the JVM's process id, if tasks are still running or it no longer answers."""
    jvm = session.jvm(spark).ProcessHandle.current().pid()
    for name, sizes in _sizes.items():
        sizes[size].createOrReplaceTempView(name)
    is_over = threading.Event()
    alarm = threading.Thread(target=_cancel_until, args=(spark, is_over, patience))
    alarm.start()
    try:
        got = outcome.run(spark, sql, {})
    except (PySparkException, Py4JError) as error:
        return Failure(type(error).__name__, None, str(error)), jvm
    finally:
        is_over.set()
        alarm.join()
    deadline = time.monotonic() + GRACE_SECONDS
    while session.has_running_tasks(spark):
        if time.monotonic() > deadline:
            return _portable(got), jvm
        time.sleep(0.01)
    return _portable(got), None


def _portable(got: Outcome) -> Outcome:
    return replace(got, frame=None) if isinstance(got, Answer) else got
