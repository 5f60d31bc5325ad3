"""`localCheckpoint` stores Ferro's batches, and must behave as if it had stored Spark's rows."""

import pytest
from pyspark import StorageLevel

from checks import assert_same, settings, stage_totals
from testkit import outcome, session
from testkit.plan import total
from testkit.process import spark_process

# Each task's batch is many pieces of a block.
WIDE = """SELECT id, nullif(id % 7, 0) AS k, repeat('é', id % 40) AS text, array(id, NULL) AS list,
  named_struct('a', CAST(id AS DECIMAL(30, 2)), 'm', map('k', id)) AS parts
  FROM range(0, 9000, 1, 3)"""
READ = """SELECT k, count(*), max(text), sum(list[0]), sum(parts.a + parts.m['k'])
  FROM stored GROUP BY k"""


def store(spark, sql, engine=outcome.STRICT, **how):
    with session.configured(spark, engine):
        frame = spark.sql(sql).localCheckpoint(**how)
    frame.createOrReplaceTempView("stored")
    return frame._jdf.queryExecution().analyzed().rdd()


def assert_reads_as_on_spark(spark, sql, read, **how):
    store(spark, sql, outcome.SPARK)
    expected = outcome.run(spark, read, outcome.SPARK)
    stored = store(spark, sql, **how)
    assert stored.storesBytes()
    for reader in (outcome.STRICT, outcome.DEFAULTS, outcome.SPARK):
        assert_same(expected, outcome.run(spark, read, reader))


@pytest.mark.parametrize("read", [READ, "SELECT * FROM stored"], ids=["grouped", "whole"])
@pytest.mark.parametrize("eager", [True, False])
@pytest.mark.parametrize("level", [None, StorageLevel.DISK_ONLY, StorageLevel.MEMORY_AND_DISK])
def test_either_engine_reads_what_ferro_stored(check, level, eager, read):
    if level and session.SPARK == "3.5":
        pytest.skip("its checkpoints have one level")
    how = {"storageLevel": level} if level else {}
    assert_reads_as_on_spark(check.spark, WIDE, read, eager=eager, **how)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT /*+ REPARTITION(3, k) */ k, n FROM facts",
        "SELECT k, sum(n) AS n FROM facts GROUP BY k",
        "SELECT k, n FROM facts WHERE n * n < 0",
    ],
)
def test_shuffled_and_empty_results(check, aqe, sql):
    with session.configured(check.spark, aqe):
        assert_reads_as_on_spark(check.spark, sql, "SELECT k, max(n) FROM stored GROUP BY k")


def test_ferro_takes_the_batches_and_counts_their_rows(check):
    spark = check.spark
    store(spark, WIDE)
    got, items = stage_totals(
        spark, lambda: outcome.run(spark, READ, outcome.STRICT), "inputRecords"
    )
    assert total(spark, got.plan().find("Scan"), "number of output rows") == 9000
    assert 0 < items < 100


def test_it_is_computed_once_and_its_lineage_is_cut(check, tmp_path):
    spark = check.spark
    spark.range(100).write.parquet(path := str(tmp_path / "ids"))
    stored = store(spark, f"SELECT id, rand() AS r FROM parquet.`{path}`")
    assert stored.isCheckpointed() and "NativeRDD" not in stored.toDebugString()
    first = outcome.run(spark, "SELECT id, max(r) FROM stored GROUP BY id", outcome.STRICT)
    spark.range(5).write.parquet(path, mode="overwrite")
    assert len(first.rows) == 100
    assert_same(first, outcome.run(spark, "SELECT id, max(r) FROM stored GROUP BY id", {}))


def test_a_lost_block_is_sparks_error_with_the_id_that_delta_looks_for(check):
    errors = []
    for engine in (outcome.SPARK, outcome.STRICT):
        stored = store(check.spark, WIDE, engine)
        stored.unpersist(True)
        lost = outcome.run(check.spark, READ, engine)
        assert f"rdd_{stored.id()}_" in lost.message
        errors.append((lost.exception, lost.condition))
    assert errors[0] == errors[1]


def test_a_reliable_checkpoint_has_rows(strict, tmp_path):
    strict.sparkContext.setCheckpointDir(str(tmp_path))
    expected = outcome.run(strict, WIDE, outcome.SPARK)
    strict.sql(WIDE).checkpoint().createOrReplaceTempView("stored")
    for reader in (outcome.STRICT, outcome.SPARK):
        assert_same(expected, outcome.run(strict, "SELECT * FROM stored", reader))


def check_odd_sizes(spark):
    on_disk = {} if session.SPARK == "3.5" else {"storageLevel": StorageLevel.DISK_ONLY}
    for rows in (1, 7, 70001):
        sql = f"SELECT tinyint(id % 9) AS k FROM range({rows})"
        assert_reads_as_on_spark(spark, sql, "SELECT k, count(*) FROM stored GROUP BY k", **on_disk)
    assert spark.table("stored").select().localCheckpoint().count() == rows


def test_with_kryo_and_sparks_assertions():
    options = {
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.driver.extraJavaOptions": "-ea",
    }
    with spark_process(settings(**options)) as process:
        process.call(check_odd_sizes)
