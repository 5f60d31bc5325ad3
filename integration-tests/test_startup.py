"""Settings that are read at start. Each test here costs a JVM."""

import os
from pathlib import Path

import pytest

from checks import NO_BROADCAST, Checker, assert_same, settings, with_sample_tables
from testkit import outcome, session
from testkit.process import SparkError, spark_process

GOOD = {
    "spark.ferro.device": "auto",
    "spark.ferro.streams": "per-thread",
    "spark.ferro.memory.allocator": "arena",
    "spark.ferro.memory.device": "1g",
    "spark.ferro.memory.host": "512m",
    "spark.ferro.shuffle": "auto",
}


def test_a_start_that_cannot_work_says_why(monkeypatch):
    monkeypatch.setitem(os.environ, "CUDA_VISIBLE_DEVICES", "")
    with spark_process() as process:
        for key in GOOD:
            with pytest.raises(SparkError) as error:
                process.start(settings(**{**GOOD, key: "plenty"}))
            assert key in str(error.value) and "plenty" in str(error.value)

        with pytest.raises(SparkError, match=r"(?i)driver|no .*(GPU|device)|without CUDA"):
            process.start(settings(**{**GOOD, "spark.ferro.device": "cuda"}))

        process.start(settings(**GOOD))
        assert "host" in process.call(session.device).lower()


def check_shuffles(spark, folder: Path):
    check = with_sample_tables(spark, folder)
    check.in_ferro("SELECT /*+ REPARTITION(5, a_string) */ * FROM every_type")
    check.in_ferro("SELECT label, id FROM facts ORDER BY label, id", ordered=True)
    check.in_ferro("SELECT array(label), max(struct(n, array(price))) FROM facts GROUP BY 1")
    join = "SELECT name, max(label), sum(price) FROM facts f JOIN dims d ON skewed = d.k GROUP BY 1"
    check.in_ferro(join)
    check.in_ferro(join, {**NO_BROADCAST, "spark.sql.adaptive.enabled": "false"})
    check.in_ferro(join, {**NO_BROADCAST, "spark.sql.adaptive.autoBroadcastJoinThreshold": "20k"})
    check.in_ferro(
        join,
        {
            **NO_BROADCAST,
            "spark.sql.adaptive.forceOptimizeSkewedJoin": "true",
            "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "1k",
            "spark.sql.adaptive.advisoryPartitionSizeInBytes": "4k",
        },
    )
    collated = "SELECT /*+ REPARTITION(3, k) */ k, string(n) COLLATE UTF8_LCASE FROM facts"
    assert check.mixed(collated).find("Exchange")


@pytest.mark.slow
def test_the_options_that_exist_for_comparison(tmp_path):
    options = {
        "spark.ferro.shuffle": "files",
        "spark.ferro.streams": "legacy",
        "spark.ferro.memory.allocator": "async",
    }
    with spark_process(settings(**options)) as process:
        process.call(check_shuffles, tmp_path)


def check_large_record(spark):
    """One batch is larger than the memory that Spark lets a task have, and each task spills."""
    rows = "SELECT id, repeat(md5(string(id)), IF(id = 7, 1000000, 9)) FROM range(0, 99999, 1, 2)"
    for hint in ("REPARTITION(1)", "REPARTITION(3, id)"):
        sql = f"SELECT count(*), sum(hash(*)) FROM (SELECT /*+ {hint} */ * FROM ({rows}))"
        Checker(spark).in_ferro(sql)


def test_shuffle_files_need_little_of_sparks_memory():
    options = {"spark.ferro.shuffle": "files", "spark.memory.fraction": "0.01"}
    with spark_process(settings(**options)) as process:
        process.call(check_large_record)


def shuffle_manager(spark):
    name = spark.sparkContext.getConf().get("spark.shuffle.manager", "sort")
    spark.stop()
    return name


def test_auto_picks_files_where_output_must_outlive_an_executor():
    with spark_process() as process:
        for tracked in ({}, {"spark.dynamicAllocation.enabled": "true"}):
            process.start(settings(**tracked))
            assert process.call(shuffle_manager).endswith("ResidentShuffleManager")
        for key in ("shuffle.service", "decommission"):
            process.start(settings(**{f"spark.{key}.enabled": "true"}))
            assert process.call(shuffle_manager) == "sort"

        plugin = "org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO"
        own = {"spark.shuffle.sort.io.plugin.class": plugin}
        with pytest.raises(SparkError, match="cannot go with"):
            process.start(settings(**own, **{"spark.ferro.shuffle": "resident"}))


def check_warm_up(spark):
    java = session.jvm(spark)
    loaded = java.java.lang.management.ManagementFactory.getClassLoadingMXBean()
    count = loaded.getClass().getInterfaces()[0].getMethod("getLoadedClassCount", None)
    loader = java.Thread.currentThread().getContextClassLoader()
    start = loader.loadClass("io.ferro.runtime.WarmUp").getMethod("start", None)
    before = count.invoke(loaded, None)
    start.invoke(None, None).join()
    assert count.invoke(loaded, None) > before + 1000
    sql = "SELECT id % 3, sum(id) FROM range(99) GROUP BY 1"
    assert_same(outcome.run(spark, sql, outcome.SPARK), outcome.run(spark, sql, outcome.STRICT))


def test_the_warm_up_of_a_gpu_loads_classes_and_does_no_harm():
    with spark_process(settings()) as process:
        process.call(check_warm_up)
