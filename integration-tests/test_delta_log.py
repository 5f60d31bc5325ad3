"""Delta's queries of its own log, which Ferro makes cheaper without changing what they give."""

from random import Random

import pytest

from checks import assert_same, stage_totals
from lake_tables import ENGINES, execute
from testkit import outcome, plan
from testkit.outcome import Failure

PARTITIONS = "spark.databricks.delta.snapshotPartitions"


def create(spark, name):
    """Twelve files of one size, so that only their order in the log tells them apart."""
    execute(
        spark,
        f"""CREATE TABLE {name} USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)
            AS SELECT id FROM range(100, 112, 1, 12)""",
    )


def forget_logs(spark):
    """Or one engine would read what the other has replayed."""
    loader = spark._jvm.Thread.currentThread().getContextClassLoader()
    log = loader.loadClass("org.apache.spark.sql.delta.DeltaLog")
    log.getMethod("clearCache", None).invoke(None, None)


def with_tasks(spark, sql, engine):
    return stage_totals(spark, lambda: execute(spark, sql, engine), "numCompleteTasks")


def check_order_of_files(spark):
    create(spark, "in_order")
    execute(spark, "DELETE FROM in_order WHERE id = 103")
    sql = "SELECT id, rand(7), monotonically_increasing_id() FROM in_order WHERE id > 100"
    spark.conf.unset(PARTITIONS)
    try:
        runs = []
        for engine in ENGINES.values():
            forget_logs(spark)
            runs.append(with_tasks(spark, sql, engine))
        again, tasks_again = with_tasks(spark, sql, outcome.STRICT)
    finally:
        spark.conf.set(PARTITIONS, "1")
    (theirs, their_tasks), (ours, our_tasks) = runs
    assert_same(theirs, ours)
    assert_same(theirs, again)
    assert tasks_again == 2 and tasks_again < our_tasks < 20 < 50 < their_tasks


def test_a_short_log_takes_few_tasks_and_keeps_the_order_of_files(lake):
    lake.call(check_order_of_files)


def check_many_scans(spark):
    create(spark, "many")
    execute(spark, "INSERT INTO many SELECT id FROM range(200, 300, 1, 2)")
    sql = """SELECT 1, id FROM many WHERE id = 101
      UNION ALL SELECT 2, id FROM many WHERE id = 101
      UNION ALL SELECT 3, id FROM many VERSION AS OF 0 WHERE id > 109
      UNION ALL SELECT 4, id FROM many WHERE id > (SELECT max(id) FROM many WHERE id < 290)
      UNION ALL SELECT 5, count(*) FROM (SELECT * FROM many LIMIT 7)
      UNION ALL SELECT 6, a.id FROM many a JOIN many b ON a.id = b.id + 100 WHERE b.id < 104"""
    for change in ["INSERT INTO many VALUES (101)", "DELETE FROM many WHERE id % 3 = 0"]:
        execute(spark, change)
        theirs = execute(spark, sql)
        forget_logs(spark)
        for _ in range(2):  # before Delta has cached the statistics, and after
            ours = execute(spark, sql, outcome.STRICT)
            assert_same(theirs, ours)
            assert plan.files_read(spark, ours.plan()) <= plan.files_read(spark, theirs.plan())


def test_the_files_of_many_scans_are_chosen_as_delta_does(lake):
    lake.call(check_many_scans)


def check_damaged_log(spark, folder):
    table = f"delta.`{folder}`"
    create(spark, table)
    execute(spark, f"INSERT INTO {table} VALUES (1)")
    (folder / "_delta_log" / f"{0:020}.json").write_text('{"add": {"path": 7, "size": "x"}')
    failures = []
    for engine in ENGINES.values():
        forget_logs(spark)
        failures.append(outcome.run(spark, f"SELECT * FROM {table} WHERE id > 0", engine))
    assert isinstance(failures[0], Failure) and failures[0] == failures[1]


def test_a_damaged_log_gives_deltas_error(lake, tmp_path):
    lake.call(check_damaged_log, tmp_path)


ASSORTED = """SELECT id, nullif(int(id % 4), 3) AS part,
  IF(id BETWEEN 40 AND 79, NULL, id % 50) AS n, concat(repeat('é', 35), id) AS text,
  timestamp_micros(id * 1000001) AS time, named_struct('x', id / 2) AS nest
  FROM range({}, {}, 1, 3)"""
CONDITIONS = [
    *("id < {}", "id IN ({}, 7)", "id % 9 = {}", "n = {}", "n IS NULL", "n IS NOT NULL"),
    *("part = {} % 4", "part IS NULL", "nest.x > {}", "time > timestamp_seconds({})"),
    *("text >= concat(repeat('é', 35), {})", "text LIKE 'z%'", "id > (SELECT {})"),
]


def check_skipping(spark, mapping):
    table, random = f"assorted_{mapping}", Random(mapping)
    properties = f"'delta.columnMapping.mode' = '{mapping}', 'delta.enableDeletionVectors' = true"
    spec = f"USING delta PARTITIONED BY (part) TBLPROPERTIES ({properties})"
    execute(spark, f"CREATE TABLE {table} {spec} AS {ASSORTED.format(0, 120)}")
    without_statistics = {**outcome.SPARK, "spark.databricks.delta.stats.collect": "false"}
    execute(spark, f"INSERT INTO {table} {ASSORTED.format(120, 123)}", without_statistics)
    execute(spark, f"DELETE FROM {table} WHERE id % 11 = 0")
    counts = set()
    for _ in range(25):
        parts = [it.format(random.randrange(130)) for it in random.sample(CONDITIONS, 2)]
        sql = f"SELECT * FROM {table} WHERE {random.choice([' AND ', ' OR ']).join(parts)}"
        theirs, ours = (execute(spark, sql, engine) for engine in ENGINES.values())
        assert_same(theirs, ours)
        assert ours.plan().find("Gpu.*") and chosen(ours) == chosen(theirs), sql
        counts.add(plan.files_read(spark, ours.plan()))
    assert len(counts) > 3


def chosen(answer):
    """The files that Delta has prepared, and the sizes that it tells the planner."""
    leaf = answer.frame._jdf.queryExecution().optimizedPlan().collectLeaves().head()
    scan = leaf.relation().location().preparedScan()
    return [it.toString() for it in (scan.files().toList(), scan.total(), scan.scanned())]


@pytest.mark.parametrize("mapping", ["none", "name"])
def test_a_short_list_skips_the_files_that_delta_does(lake, mapping):
    lake.call(check_skipping, mapping)
