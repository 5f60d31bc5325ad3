"""One engine in a JVM of its own, which is replaced if a cancelled query does not stop."""

import os
import signal
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from benchmarks.skewed_tables import SkewedTable
from testkit import outcome, session
from testkit.outcome import Answer, Outcome
from testkit.process import SparkProcess, spark_process

# Spark's generated code, and Java's regular expressions, never look whether they are cancelled.
GRACE_SECONDS = 3.0
WARM_UP = """SELECT max(n), min(hash(s)) FROM (
  SELECT rank() OVER (PARTITION BY a.id % 9 ORDER BY b.id) AS n, md5(string(a.id)) AS s
  FROM t0 AS a JOIN t1 AS b ON a.id = b.id)"""

_sizes: dict[str, list[DataFrame]] = {}  # of each table, in the child process only


class TimedEngine(ExitStack):
    def __init__(self, settings: session.Settings, tables: list[SkewedTable], folder: Path) -> None:
        super().__init__()
        self._settings, self._tables, self._folder = settings, tables, folder
        self._process: SparkProcess | None = None

    def run(self, sql: str, size: int, patience: float) -> Outcome:
        if self._process is None:
            self._process = self.enter_context(spark_process(self._settings))
            self._process.call(_prepare, self._tables, self._folder)
        got, stuck_jvm = self._process.call(_run, sql, size, patience)
        if stuck_jvm is not None:
            self.close()
            with suppress(ProcessLookupError):
                os.kill(stuck_jvm, signal.SIGKILL)
            self._process = None
        return got


def _prepare(spark: SparkSession, tables: list[SkewedTable], folder: Path) -> None:
    """The first engine writes the tables."""
    for table in tables if not any(folder.iterdir()) else []:
        table.write(spark, folder)
    _sizes.update({table.shape.name: table.read(spark, folder) for table in tables})
    _run(spark, WARM_UP, 0, patience=60)


def _run(spark: SparkSession, sql: str, size: int, patience: float) -> tuple[Outcome, int | None]:
    """Also gives the JVM's process id, if tasks are still running."""
    for name, sizes in _sizes.items():
        sizes[size].createOrReplaceTempView(name)
    alarm = threading.Timer(patience, spark.sparkContext.cancelAllJobs)
    alarm.start()
    got = outcome.run(spark, sql, {})
    alarm.cancel()
    deadline = time.monotonic() + GRACE_SECONDS
    while session.has_running_tasks(spark):
        if time.monotonic() > deadline:
            return got, session.jvm(spark).ProcessHandle.current().pid()
        time.sleep(0.01)
    return replace(got, frame=None) if isinstance(got, Answer) else got, None
