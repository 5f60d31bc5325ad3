"""What Spark promises around a query's answer: its files, settings, metrics and threads."""

import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

from checks import NO_BROADCAST, Checker, settings, stage_totals, wait_until
from sample_tables import TABLES
from testkit import outcome, session
from testkit.plan import executed_plan, total
from testkit.process import spark_process

STORE = {"fs.store.impl": "user.StoreFileSystem", "fs.store.impl.disable.cache": "true"}
TAGS = "concat('<r>', id, repeat('<a/>', 200), '</r>')"


def on_both(spark, action):
    """What `action` gives on Spark, and in Ferro's strict mode."""
    results = []
    for engine in (outcome.SPARK, outcome.STRICT):
        with session.configured(spark, engine):
            results.append(action())
    return results


def write_numbers(path, first, **options):
    numbers = pa.table({"n": pa.array(range(first, first + 100), pa.int64())})
    pq.write_table(numbers, path, compression="none", use_dictionary=False, **options)


@pytest.fixture
def store(check, user_classes, tmp_path):
    """A query of tmp_path by way of Hadoop."""
    write_numbers(tmp_path / "a.parquet", 0)
    hadoop = check.spark._jsc.hadoopConfiguration()
    loader = hadoop.getClassLoader()
    hadoop.setClassLoader(check.spark._jsparkSession.sharedState().jarClassLoader())
    with session.configured(check.spark, STORE):
        yield f"SELECT sum(n) FROM parquet.`store://{tmp_path}`"
    hadoop.setClassLoader(loader)


def test_a_file_rewritten_with_the_same_size_and_time_is_read_afresh(check, store, tmp_path):
    for first in (1000, 5000):
        write_numbers(tmp_path / "a.parquet", first)
        check.in_ferro(f"{store} WHERE n >= {first}")
        check.in_ferro(f"SELECT sum(n) FROM parquet.`{tmp_path}` WHERE n >= {first}")


def test_a_scan_prefers_the_hosts_of_its_files(check, store):
    def hosts():
        frame = check.spark.sql(store.replace("sum(n)", "n"))
        rows = frame._jdf.queryExecution().toRdd()
        return check.spark._jsc.sc().getPreferredLocs(rows, 0).mkString()

    assert on_both(check.spark, hosts) == ["keeper"] * 2


def test_a_cancelled_task_leaves_a_stalled_read(check, store, tmp_path):
    spark, stalled = check.spark, session.jvm(check.spark).System.getProperty
    with session.configured(spark, outcome.STRICT):
        frame = spark.sql(store)
        (tmp_path / "_stall").touch()

        def run():
            spark.sparkContext.setJobGroup("stalled", "", interruptOnCancel=True)
            frame.collect()

        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(run)
            wait_until(lambda: stalled("store.stalled", "0") != "0")
            spark.sparkContext.cancelJobGroup("stalled")
            assert "cancelled" in str(running.exception())
    wait_until(lambda: stalled("store.stalled") == "0" and not session.has_running_tasks(spark))


@pytest.mark.parametrize(
    ("value", "frame"),
    [
        ("levenshtein(repeat('ab', 200000 + id), repeat('ba', 200000))", "Native.next"),
        (f"xpath_int({TAGS}, 'count(//a[count(//a[count(//a) > 0]) > 0])')", "XPath"),
    ],
    ids=["kernel", "spark_expression"],
)
def test_a_cancelled_task_leaves_long_work(check, value, frame):
    spark = check.spark

    def run():
        spark.sparkContext.setJobGroup("long", "")
        return outcome.run(spark, f"SELECT {value} FROM range(0, 1000, 1, 1)", outcome.FERRO)

    def is_under_way():
        threads = session.jvm(spark).org.apache.spark.util.Utils.getThreadDump()
        stacks = (thread.stackTrace().toString() for thread in threads)
        return any("Native.next" in stack and frame in stack for stack in stacks)

    idle = session.memory_in_use(spark)[0]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run)
        try:
            wait_until(is_under_way)
        finally:
            spark.sparkContext.cancelJobGroup("long")
        assert "cancelled" in running.result().message
    wait_until(lambda: not session.has_running_tasks(spark))
    wait_until(lambda: session.memory_in_use(spark)[0] <= idle)


def test_page_checksums_are_verified_on_request(check, tmp_path):
    file = tmp_path / "a.parquet"
    write_numbers(file, 0, write_page_checksum=True)
    sql = f"SELECT sum(n) FROM parquet.`{file}`"
    verify = {"parquet.page.verify-checksum.enabled": "true"}
    check.in_ferro(sql, verify)
    file.write_bytes(file.read_bytes().replace(struct.pack("<qq", 50, 51), bytes(16)))
    check.in_ferro(sql)
    check.raises("FAILED_READ_FILE", sql, verify)


@pytest.mark.parametrize(
    ("condition", "setting", "value"),
    [
        ("> DATE'2020-01-01'", "parquet.filter.stats.enabled", "false"),
        ("> DATE'2020-01-01'", "spark.sql.parquet.filterPushdown", "false"),
        ("> DATE'2020-01-01'", "spark.sql.parquet.filterPushdown.date", "false"),
        ("IN ('2030-11-04', '2031-01-01')", "spark.sql.parquet.pushdown.inFilterThreshold", "0"),
    ],
)
def test_wrong_statistics_can_be_turned_off(check, tmp_path, condition, setting, value):
    file = tmp_path / "a.parquet"
    days = pa.array([11111, 22222], pa.int32()).cast(pa.date32())
    pq.write_table(pa.table({"d": days}), file, compression="none", use_dictionary=False)
    data = file.read_bytes()
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    wrong = data[footer:].replace(struct.pack("<i", 22222), struct.pack("<i", 11112))
    file.write_bytes(data[:footer] + wrong)
    sql = f"SELECT d FROM parquet.`{file}` WHERE d {condition}"
    assert len(outcome.run(check.spark, sql, {setting: value, **outcome.SPARK}).rows) == 1
    check.in_ferro(sql, {setting: value})


@pytest.mark.parametrize(
    ("setting", "value"),
    [("spark.sql.parquet.enableVectorizedReader", "false"), ("parquet.read.filter", "")],
)
def test_a_setting_of_sparks_reader_leaves_the_scan_to_it(check, setting, value):
    refusal = outcome.run(check.spark, "SELECT n FROM facts", {setting: value, **outcome.STRICT})
    assert refusal.is_refusal and setting in refusal.message


def test_observed_metrics_survive_a_cache(check):
    seen = Observation()
    with session.configured(check.spark, outcome.FERRO):
        cached = check.spark.range(1000).observe(seen, F.count("id").alias("rows")).cache()
        summed = cached.groupBy().sum()
        assert summed.collect()[0][0] == 499_500
        assert seen.get == {"rows": 1000} and executed_plan(summed).find("GpuHashAggregate")
        cached.unpersist(True)


def check_stage_metrics(spark):
    def measure():
        frame = spark.sql("SELECT /*+ REPARTITION(3, k) */ k, n FROM facts")
        names = "inputRecords shuffleWriteRecords shuffleReadRecords inputBytes peakExecutionMemory"
        return stage_totals(spark, frame.collect, *names.split())[1:]

    on_spark, in_ferro = on_both(spark, measure)
    assert in_ferro[:3] == on_spark[:3] and all(in_ferro)


def test_stages_count_their_input_shuffle_and_memory(check):
    check_stage_metrics(check.spark)


def test_an_exchange_reports_sparks_size_for_strings_that_share_their_text(check):
    sql = """SELECT /*+ REPARTITION(3, id) */ id, text, CAST(id AS DECIMAL(30)) AS wide
             FROM range(0, 2000, 1, 2)
             JOIN (SELECT k, repeat(name, 300) AS text FROM dims) ON id % 9 = k"""

    def size():
        frame = check.spark.sql(sql)
        frame.collect()
        return total(check.spark, executed_plan(frame).find("(GpuShuffle)?Exchange"), "data size")

    on_spark, in_ferro = on_both(check.spark, size)
    assert in_ferro == on_spark > 1_000_000


@pytest.mark.parametrize(("kind", "planned"), [("text", "true"), ("csv", "false")])
def test_strict_mode_reports_a_write_that_spark_does(check, tmp_path, kind, planned):
    sql = f"INSERT OVERWRITE DIRECTORY '{tmp_path}' USING {kind} SELECT string(id) FROM range(3)"
    options = {"spark.sql.optimizer.plannedWrite.enabled": planned}
    assert outcome.run(check.spark, sql, {**options, **outcome.STRICT}).is_refusal
    with session.configured(check.spark, outcome.STRICT):
        check.spark.range(3).write.format("noop").mode("append").save()


def test_a_started_iterator_goes_on_in_another_thread(check):
    # Spark takes the first row for a script on the task's thread, and the others on another.
    sql = "SELECT TRANSFORM(id + 1) USING 'cat' AS (n) FROM range(0, 600000, 1, 1)"
    plan = check.mixed(f"SELECT count(*), sum(n) FROM ({sql})", NO_BROADCAST)
    assert plan.on_spark() == ["SparkScriptTransformation"] and plan.find("GpuRange")


@pytest.mark.parametrize(
    "rows",
    [
        "SELECT /*+ REPARTITION(3) */ * FROM facts",
        "SELECT /*+ REPARTITION(4) */ array(n, k), struct(label), n::DECIMAL(30), id FROM facts",
        "SELECT /*+ REPARTITION(3, k) */ * FROM facts",
        "SELECT facts.* FROM facts JOIN (TABLE dims UNION ALL TABLE dims) USING (k)",
        "SELECT k, min(id) AS id FROM facts GROUP BY k",
        "SELECT /*+ MERGE(b) */ a.id FROM facts a JOIN facts b ON a.id = b.n",
        "SELECT * FROM facts SORT BY label",
    ],
)
def test_seeded_operators_pick_sparks_rows(check, rows, aqe):
    def pick():
        frame = check.spark.sql(rows)
        numbered = frame.select("id", F.rand(7), F.monotonically_increasing_id())
        frames = [numbered, frame.sample(False, 0.3, 5), frame.sample(True, 1.5, 5)]
        frames.append(frame.randomSplit([1.0, 2.0], seed=3)[0])
        return [sorted(map(repr, frame.collect())) for frame in frames], executed_plan(numbered)

    with session.configured(check.spark, {**aqe, **outcome.SPARK}):
        expected, _ = pick()
    with session.configured(check.spark, {**aqe, **outcome.DEFAULTS}):
        got, plan = pick()
    assert got == expected and plan.find("GpuScan")
    assert "REPARTITION" not in rows or plan.find("GpuShuffleExchange")


def test_uuids_are_sparks_for_the_seed_that_analysis_gave(check):
    sql = "SELECT id, uuid(), IF(id % 3 = 0, uuid(), NULL) FROM range(0, 2000, 1, 3)"
    frame = check.spark.sql(sql)
    expected, got = on_both(check.spark, lambda: frame.select("*").collect())
    assert got == expected


def check_a_strict_application(spark, folder):
    # Under this setting, Spark itself cannot ask a file for its schema.
    check = Checker(spark)
    with session.configured(spark, outcome.SPARK):
        for name in ("facts", "dims"):
            rows = spark.sql(TABLES[name])
            rows.write.parquet(str(folder / name))
            spark.read.schema(rows.schema).parquet(str(folder / name)).createTempView(name)
    check.in_ferro(
        "SELECT /*+ BROADCAST(dims) */ name, id FROM facts JOIN dims USING (k) ORDER BY id"
    )
    check.in_ferro("SELECT id FROM facts WHERE rand(7) < 0.25 AND id % 3 = 1")
    check_stage_metrics(spark)

    secrets = "SELECT concat('top secret ', id, repeat('x', 40)) AS s FROM range(0, 1500000, 1, 1)"
    seen = []

    def look():
        for file in (folder / "local").rglob("ferro*"):
            with suppress(OSError):
                seen.append(b"top secret" in file.read_bytes())
        return running.done()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(
            check.in_ferro,
            f"SELECT max(n) FROM (SELECT rank() OVER (ORDER BY s) AS n FROM ({secrets}))",
        )
        wait_until(look)
    assert running.result() and seen and not any(seen)


def check_results_within_a_limit(spark):
    """40 MB of rows, which count for what they are compressed to."""
    with session.configured(spark, outcome.STRICT):
        frame = spark.sql("SELECT repeat(string(id % 2), 2000) FROM range(0, 20000, 1, 8)")
        assert [row[0] for row in frame.collect()] == ["0" * 2000, "1" * 2000] * 10000


def test_encryption_and_kryos_registration(tmp_path):
    options = {
        "spark.io.encryption.enabled": "true",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrationRequired": "true",
        "spark.local.dir": str(tmp_path / "local"),
        "spark.driver.maxResultSize": "4m",
        "spark.ferro.shuffle": "files",
        "spark.ferro.memory.device": "32m",
        "spark.ferro.memory.host": "16m",
    }
    with spark_process(settings(**options)) as process:
        process.call(check_a_strict_application, tmp_path)
        process.call(check_results_within_a_limit)
