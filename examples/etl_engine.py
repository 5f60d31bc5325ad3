"""What runs inside an engine's own JVM."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from examples import clickstream, deduplicate, etl_data, logs
from testkit import outcome, session

# Each job, and what writes its input.
JOBS = {
    "clickstream": (clickstream.run, etl_data.clickstream),
    "deduplicate": (deduplicate.run, etl_data.deduplicate),
    "logs": (logs.run, etl_data.logs),
}


@dataclass(frozen=True)
class Run:
    seconds: float
    checksum: str
    # The name of each operator of the job's plan, and its time metrics.
    operators: list[tuple[str, dict[str, str]]]


def generate(spark: SparkSession, job: str, rows: int, folder: Path) -> None:
    with session.configured(spark, outcome.FERRO):
        JOBS[job][1](spark, rows, str(folder / "rows"))


def run(spark: SparkSession, job: str, folder: Path, target: Path) -> Run:
    started = time.perf_counter()
    JOBS[job][0](spark, str(folder / "rows"), str(target))
    seconds = time.perf_counter() - started
    operators = _last_operators(spark)
    return Run(seconds, checksum(spark, target), operators)


def checksum(spark: SparkSession, table: Path) -> str:
    """The same for equal rows in any order. Plain Spark reads them, whoever wrote them."""
    with session.configured(spark, outcome.SPARK):
        rows = spark.read.parquet(str(table))
        hashes = F.xxhash64(*rows.columns).cast("decimal(20,0)")
        count, total = rows.agg(F.count("*"), F.sum(hashes)).collect()[0]
    return f"{count} rows of {rows.schema.simpleString()}, whose hashes add up to {total}"


def _last_operators(spark: SparkSession) -> list[tuple[str, dict[str, str]]]:
    """As the SQL tab of Spark's UI shows the query that ran last."""
    session_in_java: Any = spark._jsparkSession
    session_in_java.sparkContext().listenerBus().waitUntilEmpty()
    store = session_in_java.sharedState().statusStore()
    query = store.executionsList().last().executionId()
    values = store.executionMetrics(query)

    def times(node: Any) -> dict[str, str]:
        found = {}
        for metric in _items(node.metrics()):
            value = values.get(metric.accumulatorId())
            if metric.metricType() in ("timing", "nsTiming") and value.isDefined():
                found[metric.name()] = value.get().splitlines()[-1].partition(" (")[0]
        return found

    return [
        (node.name().strip(), times(node)) for node in _items(store.planGraph(query).allNodes())
    ]


def _items(scala_seq: Any) -> list[Any]:
    return [scala_seq.apply(index) for index in range(scala_seq.size())]
