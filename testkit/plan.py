"""What an executed plan says about where a query ran."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from testkit.session import jvm

# Spark's nodes that compute nothing, and so have no counterpart in Ferro.
_WIRING = re.compile(
    r"AdaptiveSparkPlan|.*QueryStage|AQEShuffleRead|ReusedExchange|ReusedSubquery|Subquery"
    r"|WholeStageCodegen|InputAdapter|ColumnarToRow|LocalTableScan|EmptyRelation"
)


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
    accumulators = jvm(spark).org.apache.spark.util.AccumulatorContext
    ids = {scan.metrics["number of files read"] for scan in scans}
    return sum(accumulators.get(number).get().value() for number in ids)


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
