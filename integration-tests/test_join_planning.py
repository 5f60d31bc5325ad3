"""Joins that Ferro moves or broadcasts, and tests that it hands down to scans."""

from random import Random

import pytest

from testkit import outcome
from testkit.plan import total

# Makes `facts` look large to the planner, and leaves `dims` small.
LARGE = {"spark.sql.sources.fileCompressionFactor": "2000"}
FACTS_TWICE = "SELECT a.id, b.label, name FROM facts a {} JOIN facts b ON a.id = b.n"
WITH_DIMENSION = FACTS_TWICE + " JOIN dims d ON a.k = d.k WHERE region = 4"


def top_join(plan):
    return plan.find(".*Join")[0]


def is_dimension_last(plan):
    return "k#" in top_join(plan).description


@pytest.mark.parametrize("kind", ["INNER", "LEFT"])
def test_a_selective_dimension_goes_below_a_join_of_facts(check, aqe, kind):
    sql, settings = WITH_DIMENSION.format(kind), {**aqe, **LARGE}
    assert not is_dimension_last(check.in_ferro(sql, settings))
    assert is_dimension_last(check.spark_plan(sql, settings))


@pytest.mark.parametrize(
    "sql",
    [
        FACTS_TWICE.format("INNER") + " JOIN dims d ON a.k = d.k",
        WITH_DIMENSION.format("INNER").replace("SELECT", "SELECT /*+ MERGE(b) */"),
        WITH_DIMENSION.format("INNER").replace("b.n", "b.n AND a.n / (b.id + 1) > 0"),
        WITH_DIMENSION.format("FULL").replace("a.k = d.k", "a.k <=> d.k"),
    ],
    ids=["not_selective", "hinted", "can_fail", "full_join"],
)
def test_a_dimension_stays_where_it_is(check, sql):
    assert is_dimension_last(check.in_ferro(sql, LARGE))


def test_joins_move_in_a_scalar_subquery_too(check):
    sql = f"SELECT k, (SELECT max(label || name) FROM ({WITH_DIMENSION.format('INNER')})) FROM dims"
    assert not is_dimension_last(check.in_ferro(sql, LARGE))


def test_equal_subplans_stay_equal_even_below_a_broadcast(check):
    keys = f"SELECT DISTINCT id FROM ({WITH_DIMENSION.format('INNER')})"
    small = f"SELECT * FROM dims WHERE k IN ({keys})"
    sql = f"SELECT count(*) FROM facts JOIN ({small}) USING (k) WHERE n IN ({keys})"
    scans = len(check.spark_plan(sql, LARGE).find("Scan"))
    assert len(check.in_ferro(sql, LARGE).find("GpuScan")) == scans


def test_a_join_that_moves_hides_no_error(check):
    sql = WITH_DIMENSION.format("INNER").replace("b.n", "b.n AND a.n / (b.n - a.id + a.k % 10) > 0")
    check.raises("DIVIDE_BY_ZERO", sql, LARGE)


def test_the_broadcast_limit_suits_the_device_unless_the_user_set_one(check):
    sql = "SELECT a.*, b.weight FROM facts a JOIN (SELECT k, weight FROM facts) b ON a.id = b.k"
    wide = " UNION ALL ".join(["SELECT * FROM facts"] * 3)
    sql = sql.replace("facts a", f"({wide}) a")
    settings = {
        "spark.sql.sources.fileCompressionFactor": "500",
        "spark.sql.adaptive.autoBroadcastJoinThreshold": "-1",
    }
    assert check.spark_plan(sql, settings).find("SortMergeJoin")
    assert check.in_ferro(sql, settings).find("GpuBroadcastHashJoin")
    own_limit = {**settings, "spark.sql.autoBroadcastJoinThreshold": "10m"}
    assert check.in_ferro(sql, own_limit).find("GpuSortMergeJoin")


@pytest.mark.parametrize("seed", range(24))
def test_random_chains_of_joins(check, seed):
    random, columns, sql = Random(seed), ["t.id", "t.k", "t.n"], "facts t"
    for name in "abcd":
        kind = random.choice(["INNER"] * 4 + ["LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"])
        if random.random() < 0.5:
            table, keys = f"(SELECT * FROM dims WHERE region < {random.randint(3, 9)})", ["k"]
        else:
            table, keys = "facts", ["id", "k", "n"]
        sql += f" {kind} JOIN {table} {name} ON {random.choice(columns)} = {name}.{keys[0]}"
        if not kind.startswith("LEFT "):
            columns += [f"{name}.{key}" for key in keys]
    total = f"count(*), sum(hash({', '.join(random.sample(columns, 3))}))"
    check.in_ferro(f"SELECT {total} FROM {sql}", LARGE)


def rows_scanned(check, plan):
    (scan,) = [op for op in plan.find("GpuScan") if "label" in op.description]
    return total(check.spark, [scan], "number of output rows")


def test_a_scan_gives_only_rows_that_the_filter_and_the_join_keep(check):
    sql = "SELECT label FROM facts JOIN dims USING (k) WHERE region = 4 AND n > 500"
    assert rows_scanned(check, check.in_ferro(sql)) == check.spark.sql(sql).count()


@pytest.mark.parametrize(
    "second", ["skewed, label", "n, label", "k + 1, 'other'", "NULL, label", "k, name"]
)
def test_keys_reach_the_scans_below_a_union(check, aqe, second):
    source = "dims" if "name" in second else "facts"
    both = f"SELECT k, label FROM facts UNION ALL SELECT {second} FROM {source}"
    sql = f"SELECT label, name FROM ({both}) JOIN dims USING (k) WHERE region = 4"
    plan = check.in_ferro(sql, {**aqe, **LARGE})
    if second == "skewed, label":
        scans = [op for op in plan.find("GpuScan") if "label" in op.description]
        assert total(check.spark, scans, "number of output rows") < 2000


def test_a_test_is_not_handed_below_a_filter_that_can_fail(check):
    sql = "SELECT label FROM facts JOIN dims USING (k) WHERE region = 4 AND n / (id - 5 - 120) > 1"
    check.raises("DIVIDE_BY_ZERO", sql)


def test_every_operator_reports_its_costs(check):
    sql = "SELECT name, sum(n) FROM facts JOIN dims USING (k) GROUP BY name ORDER BY name"
    plan = outcome.run(check.spark, sql, outcome.STRICT).plan()
    wanted = {"number of output rows", "time", "bytes copied", "peak memory", "spill size"}
    operators = plan.find("Gpu(?!ColumnarToRow).*")
    assert len(operators) > 8 and all(wanted <= set(op.metrics) for op in operators)
