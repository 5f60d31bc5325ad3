"""What runs inside an engine's own JVM. A used JVM would favour whichever engine came second."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from pyspark.sql import SparkSession

from testkit import outcome, plan
from testkit.outcome import Failure, Outcome
from tpcds import queries


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    ordered: bool = False
    files_read: int = 0
    on_spark: list[str] = field(default_factory=list)  # operators that Ferro did not run


def register(spark: SparkSession, tables: dict[str, Path]) -> None:
    for name, path in tables.items():
        spark.read.parquet(str(path)).createOrReplaceTempView(name)


def run_query(spark: SparkSession, sql: str) -> Run:
    with_ties_broken = queries.break_ties(sql, len(spark.sql(sql).columns))
    result = outcome.run(spark, with_ties_broken or sql, {})
    if isinstance(result, Failure):
        return Run(result)
    executed = result.plan()
    return Run(
        outcome=replace(result, frame=None),
        ordered=with_ties_broken is not None,
        files_read=plan.files_read(spark, executed),
        on_spark=executed.on_spark(),
    )
