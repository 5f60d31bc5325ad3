"""What an executed plan says about where a query ran."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from testkit.session import jvm

# Spark's nodes that compute nothing, and so have no counterpart in Ferro.
_WIRING = re.compile(
    r"AdaptiveSparkPlan|.*QueryStage|AQEShuffleRead|ReusedExchange|ReusedSubquery|Subquery"
    r"|WholeStageCodegen|InputAdapter|ColumnarToRow|LocalTableScan|EmptyRelation"
)


SPARK_ROWS = "rows evaluated by Spark"


class Placement(Enum):
    FERRO = "wholly in Ferro"
    EXPRESSIONS = "in Ferro with Spark-evaluated expressions"
    FALLBACK = "fallback"  # at least one operator is Spark's


@dataclass(frozen=True, repr=False)
class Operator:
    name: str
    description: str
    metrics: dict[str, int]  # accumulator ids, by the metric's name in Spark's UI
    children: list["Operator"]  # with subqueries and, under AQE, only the final plan

    def walk(self) -> Iterator["Operator"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, name: str) -> list["Operator"]:
        """The operators whose whole name matches a regular expression."""
        return [operator for operator in self.walk() if re.fullmatch(name, operator.name)]

    def on_spark(self) -> list[str]:
        """Names of the operators that Ferro did not run."""
        names = {operator.name for operator in self.walk()}
        return sorted(n for n in names if not n.startswith("Gpu") and not _WIRING.fullmatch(n))

    def calling_spark(self) -> list["Operator"]:
        """Ferro's operators in which Spark evaluates an expression."""
        return [operator for operator in self.walk() if SPARK_ROWS in operator.metrics]

    def placement(self) -> Placement:
        if self.on_spark():
            return Placement.FALLBACK
        return Placement.EXPRESSIONS if self.calling_spark() else Placement.FERRO

    def __str__(self) -> str:
        below = (f"  {line}" for child in self.children for line in str(child).splitlines())
        return "\n".join([self.description[:160], *below])


def executed_plan(frame: DataFrame) -> Operator:
    """The plan of a frame that has run. It crosses py4j as one JSON text, not node by node."""
    plan_info, mapper = _converters(frame.sparkSession.sparkContext._jvm)
    info = plan_info.fromSparkPlan(frame._jdf.queryExecution().executedPlan())
    return _operator(json.loads(mapper.writeValueAsString(info)))


def files_read(spark: SparkSession, plan: Operator) -> int:
    """The total of the file scans' `numFiles`. A scan that is reused counts once."""
    scans = [op for op in plan.find(".*Scan.*") if "parquet" in op.description.lower()]
    return total(spark, scans, "number of files read")


def total(spark: SparkSession, operators: list[Operator], metric: str) -> int:
    """The sum of a metric, by its name in Spark's UI. The operators' frame must still be alive."""
    accumulators = jvm(spark).org.apache.spark.util.AccumulatorContext
    ids = {operator.metrics[metric] for operator in operators}
    return sum(accumulators.get(number).get().value() for number in ids)


def odd_rows(spark: SparkSession, plan: Operator) -> int:
    """How many rows the kernels left to Spark."""
    return total(spark, [op for op in plan.walk() if "odd rows" in op.metrics], "odd rows")


@cache
def _converters(java: Any) -> tuple[Any, Any]:
    jackson = java.com.fasterxml.jackson
    mapper = jackson.databind.ObjectMapper()
    mapper.registerModule(jackson.module.scala.DefaultScalaModule())
    return getattr(
        getattr(java.org.apache.spark.sql.execution, "SparkPlanInfo$"), "MODULE$"
    ), mapper


def _operator(info: dict[str, Any]) -> Operator:
    # An empty relation lists the plan that it replaced, which never ran.
    children = [] if info["nodeName"] == "EmptyRelation" else info["children"]
    return Operator(
        name=info["nodeName"].split()[0],
        description=info["simpleString"],
        metrics={metric["name"]: metric["accumulatorId"] for metric in info["metrics"]},
        children=[_operator(child) for child in children],
    )
