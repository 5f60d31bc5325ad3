"""What takes another way on each version of Spark. `make test-versions` runs it on the others."""

import pytest

import ferro
from checks import NO_BROADCAST, assert_same, settings
from testkit import outcome, session
from testkit.process import SparkError, spark_process
from written import Writes

pytestmark = pytest.mark.smoke

SCALA = {"3.5": "2.12.18", "4.0": "2.13.16", "4.1": "2.13.17", "4.2": "2.13.18", "4.3": "2.13.18"}
IS_SPARK_3 = session.SPARK == "3.5"
JOIN = "SELECT name, max(label), sum(price) FROM facts f JOIN dims d ON skewed = d.k GROUP BY 1"


@pytest.mark.parametrize("other", sorted(SCALA.keys() - {session.SPARK}))
def test_the_wrong_jar_names_the_right_one(spark, other):
    expected = f"ferro-spark{session.SPARK}.jar is for .* Use ferro-spark{other}.jar"
    with pytest.raises(Exception, match=expected):
        session.jvm(spark).io.ferro.Versions.check(f"{other}.1", SCALA[other])


@pytest.mark.parametrize("join", [{}, NO_BROADCAST], ids=["broadcast", "shuffled"])
def test_exchanges(check, aqe, join):
    check.in_ferro(f"{JOIN} ORDER BY 1", {**aqe, **join}, ordered=True)


def test_a_partitioned_table_is_written_and_pruned(check, aqe, tmp_path):
    rows = "SELECT id, id % 7 AS part FROM range(100)"
    with session.configured(check.spark, outcome.FERRO if IS_SPARK_3 else outcome.STRICT):
        check.spark.sql(rows).write.partitionBy("part").parquet(str(tmp_path / "t"))
    plan = check.in_ferro(
        f"SELECT id FROM parquet.`{tmp_path}/t` JOIN (SELECT id AS k FROM range(5)) ON part = k "
        "WHERE k * k = 4",
        {**aqe, "spark.sql.optimizer.dynamicPartitionPruning.useStats": "false"},
    )
    assert plan.find("GpuSubqueryBroadcast")


def test_a_session_setting_as_an_option_of_a_write(check, tmp_path):
    """From Spark 4.2 on, it counts."""
    writes, option = Writes(check.spark, tmp_path), "spark.sql.parquet.outputTimestampType"
    rows = "SELECT timestamp_micros(id * 1500) AS at FROM range(9)"
    assert writes.run(rows, ferro=outcome.FERRO, **{option: "TIMESTAMP_MILLIS"}) == [None, None]
    assert_same(writes.read(writes.expected), writes.read(writes.got))


@pytest.mark.skipif(IS_SPARK_3, reason="both need Spark 4")
def test_python_functions(strict):
    rows = strict.range(4).selectExpr("id", "IF(id = 2, 'é', 'a') AS s")
    shouted = rows.select(ferro.udf(lambda n, s: s.upper() + str(n // 2))("id", "s"))
    assert [text for (text,) in shouted.collect()] == ["A0", "A0", "É1", "A1"]
    same = ferro.map_in_gpu(rows.select("id"), dict, "id long")
    assert same.collect() == rows.select("id").collect()


def test_every_type_is_read_in_ferro(check):
    check.in_ferro("SELECT * FROM every_type")


@pytest.mark.parametrize("wider", ["i BIGINT", "f DOUBLE", "d DECIMAL(12, 4)"])
def test_only_spark_4_widens_a_files_types(check, tmp_path, wider):
    check.spark.sql("SELECT 1 AS i, 1.5F AS f, 1.25 AS d").write.parquet(str(tmp_path / "t"))
    check.spark.read.schema(wider).parquet(str(tmp_path / "t")).createOrReplaceTempView("widened")
    expected = outcome.run(check.spark, "SELECT * FROM widened", outcome.SPARK)
    assert isinstance(expected, outcome.Failure) == IS_SPARK_3
    assert_same(expected, outcome.run(check.spark, "SELECT * FROM widened", outcome.FERRO))


def test_a_cache_is_on_the_device(check):
    with session.configured(check.spark, outcome.FERRO):
        check.spark.sql("CACHE TABLE kept AS SELECT id % 5 AS k, id FROM range(100000)")
    try:
        plan = check.mixed("SELECT k, sum(id) FROM kept GROUP BY 1")
        assert plan.find("Gpu(InMemoryTable)?Scan")
        assert session.memory_in_use(check.spark)[0] > 800_000
    finally:
        check.spark.sql("UNCACHE TABLE kept")


def test_map_in_gpu(spark):
    with session.configured(spark, outcome.STRICT):
        same = ferro.map_in_gpu(spark.range(999), dict, "id long")
        assert same.selectExpr("sum(id)").collect() == [(sum(range(999)),)]


@pytest.mark.skipif(not IS_SPARK_3, reason="test_gpu_group.py has what Spark 4 does")
def test_a_group_needs_spark_4(spark):
    with pytest.raises(ferro.FerroError, match="needs Spark 4"):
        ferro.gpu_group(spark.range(1), print)


def join_and_name_the_manager(spark):
    sql = "SELECT a.id % 3, count(*) FROM range(99) a JOIN range(50) b USING (id) GROUP BY 1"
    assert_same(outcome.run(spark, sql, outcome.SPARK), outcome.run(spark, sql, outcome.STRICT))
    return spark.sparkContext.getConf().get("spark.shuffle.manager")


@pytest.mark.skipif(not IS_SPARK_3, reason="on Spark 4 the plugin chooses the shuffle manager")
def test_spark_3_shuffles_through_files_unless_the_manager_is_named():
    unnamed = settings(**{"spark.shuffle.manager": "sort"})
    with spark_process() as process:
        with pytest.raises(SparkError, match=r"needs spark\.shuffle\.manager=.*extraClassPath"):
            process.start({**unnamed, "spark.ferro.shuffle": "resident"})
        process.start({**unnamed, "spark.ferro.shuffle": "auto"})
        assert process.call(join_and_name_the_manager) == "sort"


def test_a_seed_gives_sparks_draws_with_every_version_of_scala(check):
    check.in_ferro("SELECT id, rand(7) FROM range(0, 9, 1, 3)")
