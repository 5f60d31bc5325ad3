"""A query's answer or error, and whether two of them agree."""

import math
import re
import time
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession

from testkit import session
from testkit.plan import Operator, executed_plan
from testkit.session import Settings, configured, jvm

SPARK: Settings = {"spark.ferro.enabled": "false", "spark.ferro.strict": "false"}
FERRO: Settings = {"spark.ferro.enabled": "true", "spark.ferro.strict": "false"}
STRICT: Settings = {"spark.ferro.enabled": "true", "spark.ferro.strict": "true"}
DEFAULTS: Settings = {**FERRO, "spark.ferro.fallback": "auto"}  # as users run it

# Float sums and transcendental functions may differ by this much, relative to their size.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Answer:
    schema: str
    rows: list[list[Any]]  # JSON values; see `_plain`
    seconds: float = 0.0
    frame: DataFrame | None = field(default=None, repr=False, compare=False)

    def plan(self) -> Operator:
        if self.frame is None:
            raise ValueError("a saved answer has no plan")
        return executed_plan(self.frame)


@dataclass(frozen=True)
class Failure:
    exception: str
    condition: str | None
    message: str

    @property
    def is_refusal(self) -> bool:
        """Whether this is strict mode's report of an operator that would fall back."""
        return "spark.ferro.strict" in self.message

    def __str__(self) -> str:
        return f"{self.exception}: {self.message}"


Outcome = Answer | Failure


def run(spark: SparkSession, sql: str, settings: Settings) -> Outcome:
    with configured(spark, settings):
        started = time.perf_counter()
        try:
            frame = spark.sql(sql)
            rows = frame.collect()
        except Py4JJavaError as error:
            return failure(spark, error.java_exception)
        seconds = time.perf_counter() - started
    return Answer(frame.schema.json(), _plain(rows), seconds, frame)


def run_on_ferro(spark: SparkSession, sql: str) -> tuple[Outcome, str | None]:
    """Ferro's outcome and, unless the query ran wholly in Ferro, strict mode's reason."""
    outcome = run(spark, sql, STRICT)
    if isinstance(outcome, Failure) and outcome.is_refusal:
        return run(spark, sql, FERRO), outcome.message
    return outcome, None


def failure(spark: SparkSession, exception: Any) -> Failure:
    """Describes a Java exception, looking through wrappers that only name a task or a stage."""
    while True:
        message = exception.getMessage() or ""
        if not _WRAPPER.match(message) or exception.getCause() is None:
            break
        exception = exception.getCause()
    condition = None
    if message.startswith("[") and session.SPARK < "4.1":
        condition = message[1:].partition("]")[0]
    elif message.startswith("["):
        condition = jvm(spark).PythonErrorUtils.getCondition(exception)
    return Failure(exception.getClass().getName(), condition, re.sub(r"#\d+", "#", message))


_WRAPPER = re.compile(
    r"Job aborted|Exception thrown in awaitResult|Multiple failures in stage"
    r"|[\w.$]+(Exception|Error)\b"
)


def difference(
    expected: Outcome, got: Outcome, ordered: bool = False, tolerance: float = TOLERANCE
) -> str | None:
    """How Ferro's outcome differs from Spark's, or None if it does not."""
    if isinstance(expected, Failure) or isinstance(got, Failure):
        return None if expected == got else _contrast(_summary(expected), _summary(got))
    if expected.schema != got.schema:
        return _contrast(expected.schema, got.schema)
    left, right = (a.rows if ordered else sorted(a.rows, key=_sort_key) for a in (expected, got))
    for number, (want, have) in enumerate(zip(left, right, strict=False), 1):
        if not _same(want, have, tolerance):
            return _contrast(
                f"row {number} of {len(left)} is {want}", f"row {number} of {len(right)} is {have}"
            )
    return None if len(left) == len(right) else _contrast(_summary(expected), _summary(got))


def _contrast(spark: str, ferro: str) -> str:
    return f"Spark: {spark}\nFerro: {ferro}"


def _summary(outcome: Outcome) -> str:
    if isinstance(outcome, Failure):
        return str(outcome)
    return f"{len(outcome.rows)} rows, beginning {outcome.rows[:3]}"


def _plain(value: Any) -> Any:
    """Decimals become text, binaries hexadecimal, and rows, arrays and maps lists."""
    match value:
        case Decimal():
            return str(value)
        case bytes() | bytearray():
            return value.hex()
        case dict():
            return sorted(map(_plain, value.items()), key=repr)
        case list() | tuple():
            return [_plain(item) for item in value]
        case _:
            return value


def _sort_key(row: list[Any]) -> tuple[str, list[str], str]:
    """Floats count last, and at first only roughly, so that their last bits reorder no rows."""
    exact = [value for value in row if not isinstance(value, float)]
    rough = [f"{value:.6e}" for value in row if isinstance(value, float)]
    return repr(exact), rough, repr(row)


def _same(want: Any, have: Any, tolerance: float) -> bool:
    if isinstance(want, list) and isinstance(have, list):
        pairs = zip(want, have, strict=False)
        return len(want) == len(have) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(want, float) and isinstance(have, float) and want != have:
        both_nan = math.isnan(want) and math.isnan(have)
        return both_nan or math.isclose(want, have, rel_tol=tolerance)
    return repr(want) == repr(have)  # tells -0.0 from 0.0
