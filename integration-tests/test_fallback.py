"""Switching Ferro off, and plans that run partly on Spark."""

import pytest

from checks import NO_BROADCAST, on_spark
from sample_tables import TYPES
from testkit import outcome, session

UNSUPPORTED = f"SELECT {on_spark('n')} AS n FROM facts WHERE k < 9"
AGGREGATES = {
    "numbers": ["count({n})", "sum({n})", "try_sum({n})", "avg({n})", "min({n})", "max({n})"],
    "decimals": [
        f"{name}(CAST({{n}} / 4 AS DECIMAL({digits},2)))"
        for name in ("sum", "try_sum", "avg")
        for digits in (7, 16, 30)
    ],
    "moments": ["stddev_samp({n})", "var_pop({n})", "sum({n} / 8)"],
    "ends": ["first(coalesce(k, {n} & 0), true)", "last({n} * 0 + k, true)"],
    "strings": ["min(CAST({n} AS STRING))", "max(CAST({n} AS STRING))"],
}


def test_disabled_leaves_the_plan_to_spark(check, aqe):
    sql = "SELECT region, sum(n) FROM facts JOIN dims USING (k) GROUP BY region"
    check.in_ferro(sql, aqe)
    off = {**aqe, "spark.ferro.enabled": "false", "spark.ferro.strict": "true"}
    assert not outcome.run(check.spark, sql, off).plan().find("Gpu.*")


def test_only_the_unsupported_operator_falls_back(check, aqe):
    assert check.mixed(UNSUPPORTED, aqe).on_spark() == ["Project"]


def test_strict_names_the_operator_and_the_reason(check, aqe):
    refusal = outcome.run(check.spark, UNSUPPORTED, {**aqe, **outcome.STRICT})
    assert refusal.is_refusal
    assert "Project" in refusal.message
    assert "format_string" in refusal.message


@pytest.mark.parametrize("key", ["spark.ferro.enabled", "spark.ferro.strict"])
def test_a_bad_query_setting_is_named(check, key):
    with pytest.raises(Exception, match=rf"(?s){key}.*perhaps|perhaps.*{key}"):  # noqa: SIM117
        with session.configured(check.spark, {**outcome.FERRO, key: "perhaps"}):
            check.spark.sql("SELECT k FROM dims").collect()


@pytest.mark.parametrize("group", AGGREGATES)
@pytest.mark.parametrize("half", ["partial", "final"])
def test_either_half_of_an_aggregate_may_run_on_spark(check, half, group):
    argument, key = (on_spark("n"), "k") if half == "partial" else ("n", on_spark("k"))
    calls = ", ".join(call.format(n=argument) for call in AGGREGATES[group])
    plan = check.mixed(f"SELECT {key}, {calls} FROM facts GROUP BY k")
    final, partial = (op.name.startswith("Gpu") for op in plan.find(".*Aggregate"))
    assert (partial, final) == (half == "final", half == "partial")


@pytest.mark.parametrize("condition", ["f.k = d.k AND", ""], ids=["hash", "nested_loop"])
def test_spark_and_ferro_join_with_the_same_broadcast(check, aqe, condition):
    join = "SELECT /*+ BROADCAST(d) */ id, name FROM facts f JOIN dims d ON id < 300 AND"
    plan = check.mixed(
        f"{join} {condition} n + region < 500 UNION ALL "
        f"{join} {condition} {on_spark('n + region')} < 500",
        aqe,
    )
    assert plan.find("Broadcast.*Join") and plan.find("GpuBroadcast.*Join")
    assert plan.find("GpuBroadcastExchange")


def test_an_operator_that_serializes_its_plan_may_be_above_ferro(check, aqe):
    sql = "SELECT hll_sketch_estimate(hll_sketch_agg(region)) FROM facts JOIN dims USING (k)"
    plan = check.mixed(sql, aqe)
    assert plan.find("ObjectHashAggregate") and plan.find("GpuBroadcastHashJoin")


def test_spark_joins_over_a_shuffle_that_became_a_broadcast(check):
    plan = check.mixed(
        f"SELECT id, name FROM facts f JOIN dims d ON f.k = d.k AND {on_spark('n + region')} < 500",
        {**NO_BROADCAST, "spark.sql.adaptive.autoBroadcastJoinThreshold": "10m"},
    )
    assert plan.find("BroadcastHashJoin") and plan.find("Gpu.*")


@pytest.mark.parametrize("column", TYPES)
def test_rows_become_columns_and_rows_again(check, column):
    inner = f"SELECT {on_spark('id')} AS n, {column} AS v FROM every_type"
    sql = f"SELECT {on_spark('n')}, v FROM (SELECT /*+ REPARTITION(2, n) */ * FROM ({inner}))"
    plan = check.mixed(sql)
    assert plan.find("Gpu.*Exchange") and plan.find("GpuRowToColumnar")


@pytest.mark.parametrize("whole_stage", ["true", "false"])
def test_spark_reads_columns_with_and_without_generated_code(check, whole_stage):
    settings = {"spark.sql.codegen.wholeStage": whole_stage}
    assert check.mixed(f"SELECT {on_spark('id')}, * FROM every_type", settings).find("Gpu.*Scan.*")


def test_a_limit_on_spark_abandons_ferro_safely(check):
    sql = f"SELECT count(*) FROM (SELECT * FROM facts WHERE {on_spark('id')} > 5 LIMIT 3)"
    assert check.mixed(sql).find("Gpu.*Scan.*")


@pytest.mark.parametrize(
    "rest",
    ["facts WHERE id % 3 = 0", "(SELECT DISTINCT id, label FROM facts)"],
    ids=["scan", "shuffle"],
)
def test_a_script_reads_ferros_rows_on_a_thread_of_its_own(check, aqe, rest):
    plan = check.mixed(f"SELECT TRANSFORM(id, label) USING 'cat' AS (a, b) FROM {rest}", aqe)
    assert plan.on_spark() == ["SparkScriptTransformation"]


def test_a_script_may_end_early_or_meet_an_error(check):
    check.mixed("SELECT TRANSFORM(id) USING 'cat' AS (a) FROM range(0, 99999, 1, 1) LIMIT 1")
    sql = "SELECT TRANSFORM(1 DIV id) USING 'cat' AS (a) FROM range(0, 9, 1, 1)"
    expected, got = (outcome.run(check.spark, sql, on) for on in (outcome.SPARK, outcome.FERRO))
    assert expected.condition == "DIVIDE_BY_ZERO" and got == expected
