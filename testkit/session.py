"""Spark sessions, with and without the plugin."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import py4j.java_gateway
import py4j.protocol
import pyspark
from pyspark.sql import SparkSession, types

from testkit import ROOT

Settings = Mapping[str, str]

SPARK = ".".join(pyspark.__version__.split(".")[:2])
JAR = Path(os.environ.get("FERRO_JAR", ROOT / "dist" / f"ferro-spark{SPARK}.jar"))

# So that a test means the same on Spark 3.5.
_SPARK_4_DEFAULTS: Settings = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    **{
        f"spark.sql.parquet.{kind}RebaseModeIn{way}": "CORRECTED"
        for kind in ("datetime", "int96")
        for way in ("Read", "Write")
    },
}

# For many different queries over tiny tables, where planning and compiling are all the work.
TINY_DATA: Settings = {
    **(_SPARK_4_DEFAULTS if SPARK == "3.5" else {}),
    "spark.master": "local[2]",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:TieredStopAtLevel=1"
    " -XX:ReservedCodeCacheSize=512m",
    "spark.default.parallelism": "2",
    "spark.sql.shuffle.partitions": "3",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.ferro.fallback": "expression",  # however little work there is for Ferro
    "spark.ferro.device": os.environ.get("FERRO_TEST_DEVICE", "host"),
    # Small, so that many test JVMs can share one GPU.
    "spark.ferro.memory.device": "2g",
    "spark.ferro.memory.host": "1g",
}

# With several tasks, the first failing row is whichever a task meets first.
ONE_SCAN_TASK: Settings = {"spark.sql.files.minPartitionNum": "1"}


def plugin(jar: Path = JAR) -> Settings:
    """The settings that load Ferro."""
    if not jar.is_file():
        raise FileNotFoundError(f"{jar} is missing: run `make jar SPARK={SPARK}`")
    settings = {"spark.jars": str(jar), "spark.plugins": "io.ferro.FerroPlugin"}
    if SPARK == "3.5":  # for the resident shuffle
        settings |= {
            "spark.shuffle.manager": "org.apache.spark.sql.execution.ferro.ResidentShuffleManager",
            "spark.executor.extraClassPath": str(jar),
        }
    return settings


def parse_setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ValueError(f"expected KEY=VALUE, not {text!r}")
    return key.strip(), value.strip()


def start(settings: Settings) -> SparkSession:
    """Starts Spark. A process has one JVM, whose jars and memory the first call fixes."""
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    _let_workers_import_ferro()
    warehouse = tempfile.mkdtemp(prefix="ferro-warehouse-")
    atexit.register(shutil.rmtree, warehouse, ignore_errors=True)
    defaults = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.warehouse.dir": warehouse,
    }
    _keep_times_as_numbers()
    spark = SparkSession.builder.config(map={**defaults, **settings}).getOrCreate()
    _keep_java_exceptions()
    return spark


def fork(spark: SparkSession) -> SparkSession:
    """A session in the same JVM with views and SQL settings of its own."""
    session = spark.newSession()
    _keep_java_exceptions()
    return session


@contextmanager
def configured(spark: SparkSession, settings: Settings) -> Iterator[None]:
    # Parts of Spark read the thread's active session, and not the query's.
    spark._jsparkSession.setActiveSession(spark._jsparkSession)
    before = {key: spark.conf.get(key, None) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, old in before.items():
            if old is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, old)


def create_table(spark: SparkSession, name: str, sql: str, folder: Path) -> None:
    """Has plain Spark write a query's rows to Parquet, and makes `name` a view of the files."""
    path = tempfile.mkdtemp(prefix=f"{name}-", dir=folder)
    with configured(spark, {"spark.ferro.enabled": "false"}):
        spark.sql(sql).write.parquet(path, mode="append")
        spark.read.parquet(path).createOrReplaceTempView(name)


def jvm(spark: SparkSession) -> Any:
    return spark._jvm


def has_running_tasks(spark: SparkSession) -> bool:
    """Even those of a cancelled job, which Spark's status no longer shows."""
    counts = spark._jsc.sc().taskScheduler().runningTasksByExecutors().values().mkString(" ")
    return any(map(int, counts.split()))


def device(spark: SparkSession) -> str:
    """The device that Ferro runs on in local mode, as the plugin describes it."""
    return str(jvm(spark).System.getProperty("ferro.device", "unknown"))


def native(spark: SparkSession, method: str, *arguments: Any) -> Any:
    """Calls a method of `io.ferro.jni.Native`, in local mode."""
    return getattr(jvm(spark).io.ferro.jni.Native, method)(*arguments)


def memory_in_use(spark: SparkSession) -> list[int]:
    """Ferro's bytes on the device, in host memory and on disk, in local mode."""
    return list(native(spark, "usage"))[1:]


def _let_workers_import_ferro() -> None:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    paths = [str(ROOT / "python"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, paths)))


def _keep_times_as_numbers() -> None:
    """Python's datetime has a narrower range than Spark's and depends on the local time zone."""
    for kind in (types.DateType, types.TimestampType, types.TimestampNTZType):
        kind.needConversion = lambda self: False  # type: ignore[method-assign]


def _keep_java_exceptions() -> None:
    """Each session installs a slow translation to Python exceptions, which hides Java's class."""
    py4j.java_gateway.get_return_value = py4j.protocol.get_return_value
