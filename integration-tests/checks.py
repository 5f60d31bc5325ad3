"""Assertions that the tests share."""

import time
import uuid

from sample_tables import TABLES
from testkit import outcome, session
from testkit.outcome import Answer, Failure

AQE_ON_AND_OFF = [{"spark.sql.adaptive.enabled": value} for value in ("true", "false")]
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}


def on_spark(integer):
    """The same integer, from an expression that Ferro leaves to Spark."""
    return f"try_cast(format_string('%.99s', {integer}) AS BIGINT)"


def assert_same(expected, got, ordered=False):
    difference = outcome.difference(expected, got, ordered)
    assert difference is None, difference


def settings(**others):
    """For a JVM of a test's own."""
    return {**session.TINY_DATA, **session.plugin(), **others}


def with_sample_tables(spark, folder):
    for name, sql in TABLES.items():
        session.create_table(spark, name, sql, folder)
    return Checker(spark)


def with_stages(spark, action):
    """What the action gives, and what Spark recorded of each of its stages."""
    context, group = spark.sparkContext, str(uuid.uuid4())
    context.setJobGroup(group, "")
    try:
        result = action()
    finally:
        context.setLocalProperty("spark.jobGroup.id", None)
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    tracker, status = context.statusTracker(), spark._jsc.sc().statusStore()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup(group))
    ids = sorted({stage for job in jobs for stage in job.stageIds})
    return result, [status.lastStageAttempt(stage) for stage in ids]


def stage_totals(spark, action, *names):
    """What the action gives, and then the sum over its stages of each of those fields."""
    result, stages = with_stages(spark, action)
    return result, *(sum(getattr(stage, name)() for stage in stages) for name in names)


def wait_until(condition):
    """For what happens on other threads. The limit only ends a test that would hang."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Checker:
    """Runs a query on both engines and asserts that they agree."""

    def __init__(self, spark):
        self.spark = spark
        # Left to itself, Ferro reads such small tables with one task.
        spark.conf.set("spark.sql.files.minPartitionNum", "4")

    def in_ferro(self, sql, settings=None, ordered=False):
        """Asserts too that all of the query ran in Ferro. Returns Ferro's plan."""
        plan = self._answers(sql, settings, ordered, outcome.STRICT)
        assert plan.find("Gpu.*") and not plan.on_spark()
        return plan

    def mixed(self, sql, settings=None, ordered=False):
        """Lets Ferro fall back, by default a whole operator at a time. Returns its plan."""
        settings = {"spark.ferro.fallback": "operator", **(settings or {})}
        return self._answers(sql, settings, ordered, outcome.FERRO)

    def raises(self, condition, sql, settings=None):
        """Asserts that both raise the same error, with Ferro in strict mode."""
        with session.configured(self.spark, {**session.ONE_SCAN_TASK, **(settings or {})}):
            expected = outcome.run(self.spark, sql, outcome.SPARK)
            assert isinstance(expected, Failure), expected
            assert (expected.condition or "").startswith(condition), expected
            assert_same(expected, outcome.run(self.spark, sql, outcome.STRICT))

    def spark_plan(self, sql, settings=None):
        return outcome.run(self.spark, sql, {**(settings or {}), **outcome.SPARK}).plan()

    def _answers(self, sql, settings, ordered, mode):
        with session.configured(self.spark, settings or {}):
            expected = outcome.run(self.spark, sql, outcome.SPARK)
            assert isinstance(expected, Answer), expected
            got = outcome.run(self.spark, sql, mode)
        assert_same(expected, got, ordered)
        plan = got.plan()
        print(plan)  # pytest shows it if an assertion fails
        return plan
