"""What AQE does to Ferro's shuffles, and filters that arise at run time."""

import pytest

from checks import NO_BROADCAST, on_spark
from testkit.plan import files_read

BLOOM_FILTERS = {
    **NO_BROADCAST,
    "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold": "0",
}


def reads(plan, word):
    return [read for read in plan.find("AQEShuffleRead") if word in read.description]


def test_small_partitions_are_coalesced(check):
    settings = {"spark.sql.shuffle.partitions": "20"}
    plan = check.in_ferro("SELECT k, sum(n) FROM facts GROUP BY k", settings)
    assert reads(plan, "coalesced")


@pytest.mark.parametrize("join", ["INNER", "LEFT", "LEFT SEMI", "LEFT ANTI"])
def test_a_skewed_partition_is_split(check, join):
    settings = {
        **NO_BROADCAST,
        "spark.sql.shuffle.partitions": "8",
        "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "1k",
        "spark.sql.adaptive.skewJoin.skewedPartitionFactor": "2",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": "4k",
    }
    sql = f"SELECT id, label FROM facts f {join} JOIN dims d ON f.skewed = d.k AND n > region * 50"
    plan = check.in_ferro(sql, settings)
    assert reads(plan, "skewed")


@pytest.mark.parametrize("advisory_size", ["64m", "1k"], ids=["whole_mappers", "split_mappers"])
def test_a_shuffled_join_becomes_a_broadcast_with_local_reads(check, advisory_size):
    settings = {
        **NO_BROADCAST,
        "spark.sql.shuffle.partitions": "8",
        "spark.sql.adaptive.autoBroadcastJoinThreshold": "20k",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": advisory_size,
        "spark.sql.adaptive.coalescePartitions.minPartitionSize": "1k",
    }
    plan = check.in_ferro("SELECT id, label, name FROM facts JOIN dims USING (k)", settings)
    assert plan.find("GpuBroadcastHashJoin") and reads(plan, "local")


def test_a_limit_survives_since_statistics_count_rows(check):
    shuffled = "SELECT /*+ REPARTITION(3, k) */ id FROM facts"
    check.in_ferro(f"SELECT count(*) FROM (SELECT * FROM ({shuffled}) LIMIT 50)")


@pytest.mark.parametrize("join", ["LEFT", "FULL", "LEFT ANTI"])
def test_a_side_that_turns_out_empty(check, join):
    empty = "SELECT * FROM dims WHERE region % 11 = 10"
    check.in_ferro(f"SELECT * FROM facts {join} JOIN ({empty}) USING (k)", NO_BROADCAST)


@pytest.fixture(scope="module")
def by_key(check, tmp_path_factory):
    """A view of 20 files, one for each `k`."""
    path = str(tmp_path_factory.mktemp("by_key"))
    columns = "id, n, string(n) COLLATE UTF8_LCASE AS collated, k"
    rows = check.spark.sql(f"SELECT {columns} FROM facts WHERE coalesce(k, 0) < 20")
    rows.coalesce(1).write.partitionBy("k").parquet(path, mode="append")
    check.spark.read.parquet(path).createOrReplaceTempView("by_key")


@pytest.mark.usefixtures("by_key")
class TestPartitionPruning:
    JOIN = "SELECT /*+ BROADCAST(d) */ id, name FROM by_key f JOIN dims d ON f.k = d.k WHERE"

    @pytest.mark.parametrize(
        ("sql", "files"),
        [
            ("SELECT id FROM by_key WHERE k IN (1, 2) OR k IS NULL", 3),
            ("SELECT id FROM by_key WHERE k = (SELECT max(region) FROM dims)", 1 + 2),
            (f"{JOIN} region = 4", 2 + 2),
            (f"{JOIN} region = 4 AND n + region > 100", 2 + 2),
            (f"{JOIN} region = 4 UNION ALL {JOIN} region = 5", 2 * (2 + 2)),
        ],
        ids=["static", "scalar_subquery", "dynamic", "join_condition", "two_filters"],
    )
    def test_ferro_reads_the_files_that_spark_reads(self, check, aqe, sql, files):
        assert files_read(check.spark, check.spark_plan(sql, aqe)) == files
        assert files_read(check.spark, check.in_ferro(sql, aqe)) == files

    def test_a_join_on_spark_prunes_a_scan_in_ferro(self, check, aqe):
        plan = check.mixed(f"{self.JOIN} region = 4 AND {on_spark('n + region')} > 100", aqe)
        assert plan.find("BroadcastHashJoin")
        assert files_read(check.spark, plan) == 2 + 2

    def test_a_join_in_ferro_prunes_a_scan_on_spark(self, check, aqe):
        sql = (
            self.JOIN.replace("by_key", "(SELECT int(collated) id, k FROM by_key)") + " region = 4"
        )
        plan = check.mixed(sql, aqe)
        assert plan.find("Scan") and plan.find("GpuBroadcastHashJoin")
        assert files_read(check.spark, plan) == 2 + 2

    def test_no_key_is_left(self, check, aqe):
        check.in_ferro(f"SELECT count(*) FROM ({self.JOIN} region = 4 AND name LIKE '%5')", aqe)


def mentions(plan, word):
    return [op.name for op in plan.walk() if word in op.description]


def test_a_bloom_filter_is_built_and_probed(check, aqe):
    sql = "SELECT id, name FROM facts f JOIN dims d ON f.k = d.k WHERE region = 4"
    plan = check.in_ferro(sql, {**aqe, **BLOOM_FILTERS})
    assert "GpuFilter" in mentions(plan, "might_contain")


@pytest.mark.parametrize(
    ("fact_filter", "dims", "prober"),
    [
        (f"{on_spark('n')} > 9", "dims", "Filter"),
        ("true", f"(SELECT {on_spark('k')} AS k, region FROM dims)", "GpuFilter"),
    ],
    ids=["probed_on_spark", "built_on_spark"],
)
def test_spark_and_ferro_share_a_bloom_filter(check, fact_filter, dims, prober):
    facts = f"(SELECT id, CAST(k AS BIGINT) AS k FROM facts WHERE {fact_filter})"
    sql = f"SELECT id FROM {facts} f JOIN {dims} d ON f.k = d.k WHERE region = 4"
    plan = check.mixed(sql, BLOOM_FILTERS)
    assert prober in mentions(plan, "might_contain")
