"""Inputs that dwarf the pool, extreme shapes, and memory that must come back."""

import gc
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from checks import NO_BROADCAST, Checker, assert_same, settings, wait_until, with_sample_tables
from test_cache import check_cache_in_a_small_pool
from testkit import outcome, session
from testkit.process import spark_process

CRAMPED = {"spark.ferro.memory.device": "32m", "spark.ferro.memory.host": "16m"}
SOAK_QUERIES = int(os.environ.get("FERRO_TEST_SOAK", "160"))
ENDLESS = """
    SELECT count(*) FROM (SELECT /*+ REPARTITION(3, id) */ id FROM range(2000000)) a
    JOIN range(0, 100000000000, 1, 2) b ON a.id = b.id % 1000"""

# About 60 MB on the device. Nine rows in ten have one `k`.
BIG = """
    SELECT id, IF(id % 10 = 0, id, 7) AS k, id * 7919 % 1000003 AS n, concat('row ', id) AS s
    FROM range(0, 1000000, 1, 2)"""
OUT_OF_CORE = {
    "aggregate": "SELECT s, k, sum(n), min(s) FROM big GROUP BY s, k",
    "sort": "SELECT *, row_number() OVER (ORDER BY k DESC, n, s) FROM big",
    "window": """SELECT id, rank() OVER w, lag(s, 90000) OVER w, sum(n) OVER w,
                 max(s) OVER (PARTITION BY k ORDER BY n RANGE BETWEEN 9 PRECEDING AND 99 FOLLOWING)
                 FROM big WINDOW w AS (PARTITION BY k ORDER BY n)""",
    "skewed_join": "SELECT /*+ MERGE(b) */ a.s, b.n FROM big a FULL JOIN big b ON a.id = b.k",
    "broadcast": "SELECT /*+ BROADCAST(b) */ a.n, b.s FROM big a LEFT JOIN big b ON a.k = b.n",
    "nested": """SELECT max(struct(e, s)) FROM big LATERAL VIEW explode(array(k, n)) AS e
                 WHERE id < 150000 GROUP BY array(s)""",
    "hundredfold_join": """WITH part AS (SELECT * FROM big WHERE id < 40000)
                           SELECT a.s, b.n FROM part a JOIN part b ON a.id % 400 = b.id % 400""",
}


def digest(sql):
    return f"SELECT count(*), sum(hash(*)) FROM ({sql})"


def create_big(spark, folder):
    """With row groups that the pool can hold, which Spark's reader would otherwise get."""
    with session.configured(spark, {"parquet.block.size": "3000000"}):
        session.create_table(spark, "big", BIG, folder)


def check_out_of_core(spark, folder):
    create_big(spark, folder)
    check = Checker(spark)
    for sql in OUT_OF_CORE.values():
        check.in_ferro(digest(sql), NO_BROADCAST)
    # 400 MB of text, in strings of 2 MB.
    long = "SELECT id, repeat(concat(id % 10, 'é'), 700000) AS s FROM range(0, 200, 1, 2)"
    check.in_ferro(f"SELECT sum(length(s)), sum(hash(s)) FROM ({long})")
    check.in_ferro(f"SELECT s FROM ({long}) WHERE id % 40 = 3 ORDER BY id", ordered=True)


def check_cramped_write(spark, folder):
    rows = """SELECT *, array(struct(n, s), NULL) AS items, id % 3 AS part,
              IF(id % 50000 = 0, repeat(s, 100000), '') AS text FROM big WHERE id < 100000"""
    with session.configured(spark, outcome.STRICT):
        spark.sql(rows).write.parquet(str(folder), partitionBy="part")
    written = digest(f"SELECT id, k, n, s, items, bigint(part), text FROM parquet.`{folder}`")
    expected = outcome.run(spark, digest(rows), outcome.SPARK)
    for engine in (outcome.SPARK, outcome.STRICT):
        assert_same(expected, outcome.run(spark, written, engine))


@pytest.mark.slow
def test_inputs_larger_than_the_pool_with_failing_allocations(monkeypatch, tmp_path):
    monkeypatch.setenv("FERRO_TEST_FAULTS", "allocations=1")
    with spark_process(settings(**CRAMPED)) as process:
        process.call(check_out_of_core, tmp_path)
        process.call(check_cache_in_a_small_pool)
        process.call(check_cramped_write, tmp_path / "written")


def check_full_disk(spark, folder):
    create_big(spark, folder)
    failure = outcome.run(spark, digest(OUT_OF_CORE["sort"]), outcome.STRICT)
    assert "spill file" in failure.message and "No space left" in failure.message
    Checker(spark).in_ferro("SELECT sum(n) FROM big")


@pytest.mark.slow
def test_a_full_disk_fails_the_task_with_the_cause(monkeypatch, tmp_path):
    monkeypatch.setenv("FERRO_TEST_FAULTS", "full-disk")
    with spark_process(settings(**CRAMPED)) as process:
        process.call(check_full_disk, tmp_path)


def test_a_column_with_more_than_2_gib_of_text(check):
    # The collation keeps the projection on Spark, so every string goes to the JVM.
    sql = """
        SELECT sum(n) FROM (
          SELECT /*+ BROADCAST(b) */ octet_length(substr(s, a.id) COLLATE UTF8_LCASE) AS n
          FROM range(0, 2200, 1, 1) a
          JOIN (SELECT id, repeat(string(id), 1000000) AS s FROM range(4)) b ON a.id % 4 = b.id)"""
    assert check.mixed(sql).find("GpuBroadcastHashJoin")


def test_a_thousand_columns(check, tmp_path):
    columns = [
        f"id * {at} % 7 AS c{at}" if at % 2 else f"string(id) AS c{at}" for at in range(1000)
    ]
    session.create_table(
        check.spark, "wide", f"SELECT {', '.join(columns)} FROM range(9)", tmp_path
    )
    check.in_ferro("SELECT /*+ REPARTITION(2, c1) */ * FROM wide JOIN dims ON c3 = k")


@pytest.mark.parametrize(
    "expression",
    [
        f"CASE {' '.join(f'WHEN n = {at} THEN k + {at}' for at in range(2000))} END",
        " OR ".join(f"n - id = {at}" for at in range(2000)),
        "n" + " - id" * 150,
    ],
    ids=["case", "or", "nested"],
)
def test_a_huge_expression_runs_or_falls_back(check, expression):
    assert check.mixed(f"SELECT {expression} FROM facts WHERE id < 300").find("GpuScan")


def check_dropped_map_output(spark):
    sql = "SELECT id % 7, sum(id) FROM range(0, 1000, 1, 2) JOIN range(900) USING (id) GROUP BY 1"
    first = outcome.run(spark, sql, outcome.STRICT)
    for shuffle in range(spark._jsc.sc().newShuffleId()):
        session.native(spark, "dropShuffle", shuffle)
    assert sorted(map(list, first.frame.collect())) == sorted(first.rows)


def test_map_output_that_an_executor_has_dropped_is_computed_again():
    """In its own JVM: after a fetch failure in local mode, Spark's `unpersist` frees nothing."""
    with spark_process(settings()) as process:
        process.call(check_dropped_map_output)


def check_finished_shuffles(spark):
    """They outlive their query while a frame can read them, and the disk does not fill up."""
    salt = "reflect('java.lang.Math', 'random')"
    rows = f"SELECT /*+ REPARTITION(4, salt) */ id, {salt} AS salt FROM range(0, 20000, 1, 2)"
    large = "SELECT sum(hash(id)) FROM (SELECT /*+ REPARTITION(3, id) */ id FROM range(5000000))"
    ids, most = [], 0
    with session.configured(spark, outcome.DEFAULTS):
        for row in spark.sql(rows).toLocalIterator():
            for _ in range(0 if ids else 24):  # 1 GB in all
                outcome.run(spark, large, outcome.STRICT)
                gc.collect()
                most = max(most, sum(session.memory_in_use(spark)))
            ids.append(row.id)
    assert sorted(ids) == list(range(20000))
    assert 40_000_000 <= most < 600_000_000


def is_all_free(spark):
    gc.collect()
    session.jvm(spark).System.gc()
    return session.memory_in_use(spark) == [0, 0, 0]


def cancel(spark, group, is_under_way=lambda: True):
    """Starts a query that would take hours, and cancels it once it is under way."""

    def run():
        spark.sparkContext.setJobGroup(group, group)
        return outcome.run(spark, ENDLESS, outcome.STRICT)

    tracker = spark.sparkContext.statusTracker()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run)
        wait_until(lambda: len(tracker.getJobIdsForGroup(group)) >= 2 and is_under_way())
        wait_until(lambda: spark.sparkContext.cancelJobGroup(group) or running.done())
        assert "cancelled" in running.result().message


def check_cancellation(spark):
    cancel(spark, "endless", lambda: session.memory_in_use(spark)[0] > 16_000_000)
    wait_until(lambda: is_all_free(spark))


def resident_mib(spark):
    pid = session.jvm(spark).ProcessHandle.current().pid()
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def check_soak(spark, folder):
    queries = [
        "SELECT name, sum(n), max(label) FROM facts JOIN dims USING (k) GROUP BY name",
        "SELECT id, rank() OVER (PARTITION BY k ORDER BY n, id) FROM facts ORDER BY id LIMIT 9",
        "SELECT count(*) FROM (SELECT upper(label) FROM facts LIMIT 5)",
        "SELECT sum(n / (k - 8)) FROM (SELECT /*+ REPARTITION(2, n) */ * FROM facts)",
    ]
    sessions = [session.fork(spark) for _ in range(8)]
    for own in sessions:
        with_sample_tables(own, folder)
    expected = [outcome.run(sessions[0], sql, outcome.SPARK) for sql in queries]

    def work(thread):
        random, own = Random(thread), sessions[thread]
        for turn in range(math.ceil(SOAK_QUERIES / 32)):
            if random.random() < 0.04:
                cancel(own, f"{len(sizes)}-{thread}-{turn}")
            else:
                at = random.randrange(len(queries))
                assert_same(expected[at], outcome.run(own, queries[at], outcome.STRICT))

    sizes = []
    for _ in range(4):
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(work, range(8)))
        wait_until(lambda: is_all_free(spark))
        sizes.append(resident_mib(spark))
    print(f"Resident MiB after each quarter: {sizes}")
    assert sizes[3] < sizes[1] + 100


@pytest.mark.slow
def test_memory_comes_back(tmp_path):
    options = {
        "spark.master": "local[8]",
        "spark.driver.memory": "1g",
        "spark.driver.extraJavaOptions": session.TINY_DATA["spark.driver.extraJavaOptions"]
        + " -Xms1g -XX:+AlwaysPreTouch",
        "spark.ferro.memory.device": "256m",
        "spark.ferro.memory.host": "64m",
    }
    with spark_process(settings(**options)) as process:
        process.call(check_cancellation)
        process.call(check_finished_shuffles)
        process.call(check_soak, tmp_path)
