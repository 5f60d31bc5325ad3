"""Partitioning, reuse, and the order that later operators rely on."""

import pytest

from checks import NO_BROADCAST, on_spark
from sample_tables import TYPES

MERGE_JOIN = "SELECT /*+ MERGE(d) */ f.k, id, n, label FROM facts f {} JOIN dims d ON f.k = d.k"


@pytest.mark.parametrize("keys", [*TYPES, ", ".join(TYPES)], ids=[*TYPES, "all"])
def test_hash_partitions_are_sparks(check, keys):
    shuffled = f"SELECT /*+ REPARTITION(7, {keys}) */ * FROM every_type"
    assert check.mixed(f"SELECT id, spark_partition_id() FROM ({shuffled})").find("Gpu.*Exchange")


def test_one_side_of_a_join_may_be_shuffled_by_spark(check, aqe):
    collated = "SELECT k, name COLLATE UTF8_LCASE AS tag FROM dims"
    plan = check.mixed(
        f"SELECT id, tag FROM facts JOIN ({collated}) USING (k)", {**aqe, **NO_BROADCAST}
    )
    assert plan.find("Exchange") and plan.find("Gpu.*Exchange")


@pytest.mark.parametrize("column", TYPES)
def test_range_partitions_give_a_total_order(check, column):
    check.in_ferro(
        f"SELECT id FROM every_type ORDER BY {column} DESC NULLS FIRST, id",
        {"spark.sql.adaptive.coalescePartitions.enabled": "false"},
        ordered=True,
    )


def test_round_robin_keeps_every_row(check, aqe):
    assert check.in_ferro("SELECT /*+ REPARTITION(5) */ * FROM facts", aqe).find("Gpu.*Exchange")


def test_equal_shuffles_are_reused(check, aqe):
    plan = check.in_ferro(
        """WITH totals AS (SELECT k, sum(n) AS total FROM facts GROUP BY k)
           SELECT * FROM totals a JOIN totals b ON a.k = b.k""",
        {**aqe, **NO_BROADCAST},
    )
    assert plan.find("ReusedExchange")


def test_equal_broadcasts_are_reused(check, aqe):
    plan = check.in_ferro(
        """SELECT /*+ BROADCAST(a, b) */ id, a.name, b.name
           FROM facts f JOIN dims a ON f.k = a.k JOIN dims b ON f.skewed = b.k""",
        aqe,
    )
    assert plan.find("ReusedExchange")


@pytest.mark.parametrize(
    "other",
    [
        "sum(n) FROM facts WHERE id < 101",
        "sum(id) FROM facts WHERE id < 100",
        "max(n) FROM facts WHERE id < 100",
        "sum(n) FILTER (WHERE n > 500) FROM facts WHERE id < 100",
    ],
)
def test_shuffles_that_differ_are_not_reused(check, aqe, other):
    first = "SELECT k, sum(n) FROM facts WHERE id < 100 GROUP BY k"
    plan = check.in_ferro(f"{first} UNION ALL SELECT k, {other} GROUP BY k", aqe)
    assert not plan.find("ReusedExchange")


def test_equal_subqueries_are_reused(check, aqe):
    mean = "(SELECT avg(n) FROM facts)"
    plan = check.in_ferro(f"SELECT id, n - {mean} FROM facts WHERE n > {mean}", aqe)
    assert plan.find("ReusedSubquery")


@pytest.mark.parametrize("join", ["INNER", "LEFT", "LEFT SEMI", "LEFT ANTI"])
@pytest.mark.parametrize(
    "consumer",
    [
        "SELECT id, count(*) OVER (PARTITION BY k) FROM ({})",
        "SELECT id, rank() OVER (PARTITION BY k ORDER BY k) FROM ({})",
        f"SELECT {on_spark('k')}, max(label), count(*) FROM ({{}}) GROUP BY k",
        "SELECT /*+ MERGE(e) */ id FROM ({}) j JOIN dims e"
        f" ON j.k = e.k AND {on_spark('n + region')} > 900",
    ],
    ids=["window", "rank", "sort_aggregate_on_spark", "merge_join_on_spark"],
)
def test_operators_above_a_replaced_merge_join_get_their_order(check, aqe, consumer, join):
    plan = check.mixed(consumer.format(MERGE_JOIN.format(join)), {**aqe, **NO_BROADCAST})
    assert plan.find("Gpu.*Join")


def test_a_sort_that_spark_dropped_above_a_merge_join_is_restored(check, aqe):
    settings = {**aqe, **NO_BROADCAST, "spark.sql.shuffle.partitions": "1"}
    check.in_ferro(f"SELECT k FROM ({MERGE_JOIN.format('')}) SORT BY k", settings, ordered=True)
