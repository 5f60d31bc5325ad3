"""Iceberg tables that Ferro writes, against those that Iceberg writes itself."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from checks import assert_same
from lake_tables import ENGINES, MANY_TYPES, MERGE_ON_READ, execute, on_twins, read_by_pyiceberg
from testkit import outcome, session
from written import is_ferros

STATISTICS = """SELECT record_count, string(partition), sort_order_id, spec_id,
  {} FROM {}.files"""
MAPS = ["value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds"]
WITHOUT_AQE = {**outcome.DEFAULTS, "spark.sql.adaptive.enabled": "false"}


def on_both(spark, name, sql):
    return on_twins(spark, f"ice.db.{name}", sql)


def files_of(spark, table):
    paths = execute(spark, f"SELECT file_path FROM {table}.data_files").rows
    return [Path(path.removeprefix("file:")) for (path,) in paths]


def check_files(spark, name, partitions):
    create = f"CREATE TABLE {{}} USING iceberg PARTITIONED BY ({partitions}) AS "
    theirs, ours = on_both(spark, name, create + MANY_TYPES.format(0, 300))
    on_both(spark, name, "INSERT INTO {} " + MANY_TYPES.format(300, 320))
    maps = ", ".join(f"string(array_sort(map_entries({it})))" for it in MAPS)
    assert_same(*(execute(spark, STATISTICS.format(maps, table)) for table in (theirs, ours)))
    files = files_of(spark, ours)
    assert all(map(is_ferros, files))
    assert pq.read_schema(files[0]) == pq.read_schema(files_of(spark, theirs)[0])
    assert read_by_pyiceberg(spark, ours) == list(range(320))


@pytest.mark.parametrize(
    ("name", "partitions"),
    [("plain", "flag, truncate(2, `a b`)"), ("hidden", "days(time), bucket(2, wide)")],
)
def test_files_and_their_statistics_are_icebergs(lake, name, partitions):
    lake.call(check_files, name, partitions)


def check_overwrites(spark):
    name, small = "overwritten", "'write.target-file-size-bytes' = 20000"
    create = f"CREATE TABLE {{}} USING iceberg PARTITIONED BY (part) TBLPROPERTIES ({small}) AS "
    _, ours = on_both(spark, name, create + MANY_TYPES.format(0, 3000))
    assert len(files_of(spark, ours)) > 3
    on_both(spark, name, "INSERT INTO {} REPLACE WHERE part = 1 " + MANY_TYPES.format(1, 2))
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    on_both(spark, name, "INSERT OVERWRITE {} " + MANY_TYPES.format(3, 4))
    spark.conf.unset("spark.sql.sources.partitionOverwriteMode")
    on_both(spark, name, "INSERT INTO {} " + MANY_TYPES.format(0, 0))
    on_both(spark, name, "CALL ice.system.rewrite_data_files('{}')")
    assert all(map(is_ferros, files_of(spark, ours)))


def test_overwrites_compaction_and_a_target_size(lake):
    lake.call(check_overwrites)


def check_merge(spark, name, properties):
    create = f"CREATE TABLE {{}} USING iceberg TBLPROPERTIES ({properties}) AS "
    theirs, ours = on_both(spark, name, create + MANY_TYPES.format(0, 300))
    merge = f"""MERGE INTO {{}} t USING ({MANY_TYPES.format(200, 400)}) s ON t.id = s.id
      WHEN MATCHED AND s.part = 0 THEN DELETE
      WHEN MATCHED AND s.odd > 150 THEN UPDATE SET part = 10 div s.part, nest = NULL
      WHEN NOT MATCHED AND s.flag THEN INSERT *
      WHEN NOT MATCHED BY SOURCE AND t.id < 9 THEN DELETE
      WHEN NOT MATCHED BY SOURCE AND t.id < 30 THEN UPDATE SET real = -t.real"""
    assert "GpuMergeRows" in str(execute(spark, f"EXPLAIN {merge.format(ours)}", WITHOUT_AQE).rows)
    on_both(spark, name, merge)
    counts = (
        "SELECT string(array_sort(map_entries(map_filter(summary, (k, v) -> k LIKE '%rows%'))))"
    )
    summaries = [execute(spark, f"{counts} FROM {it}.snapshots") for it in (theirs, ours)]
    assert_same(*summaries)
    assert "copied" in str(summaries[1].rows)
    on_both(spark, name, "UPDATE {} SET part = part + 1 WHERE id % 9 = 0")
    on_both(spark, name, "DELETE FROM {} WHERE id % 7 = 0")
    assert all(map(is_ferros, files_of(spark, ours)))
    deleted = "SELECT sum(record_count) FROM {}.delete_files"
    assert_same(*(execute(spark, deleted.format(it)) for it in (theirs, ours)))

    twice = "MERGE INTO {} t USING (SELECT 50 AS id FROM range(2)) s ON t.id = s.id"
    twice += " WHEN MATCHED THEN UPDATE SET part = 1"
    failures = [outcome.run(spark, twice.format(ours), it) for it in ENGINES.values()]
    assert failures[0].condition == "MERGE_CARDINALITY_VIOLATION"
    assert_same(*failures)


@pytest.mark.parametrize(
    ("name", "properties"),
    [("copying", "'format-version' = 2"), ("reading", f"'format-version' = 2, {MERGE_ON_READ}")],
)
def test_the_row_logic_of_merge(lake, name, properties):
    lake.call(check_merge, name, properties)


def check_lineage(spark, name, properties):
    """One task writes the first file, so both tables number its rows alike."""
    rows = "SELECT id, int(id % 3) AS part FROM range({}, {}, 1, 1)"
    create = f"CREATE TABLE {{}} USING iceberg TBLPROPERTIES ('format-version' = 3{properties}) AS "
    merge = f"""MERGE INTO {{}} t USING ({rows.format(90, 130)}) s ON t.id = s.id
      WHEN MATCHED AND s.part = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET part = 7
      WHEN NOT MATCHED THEN INSERT *"""
    lineage = "SELECT id, IF(id < 100, _row_id, sign(_row_id - 99)), _last_updated_sequence_number"
    compact = "CALL ice.system.rewrite_data_files('{}', options => map('rewrite-all', 'true'))"
    for sql in (
        create + rows.format(0, 100),
        merge,
        "UPDATE {} SET part = 8 WHERE id % 9 = 0",
        compact,
    ):
        theirs, ours = on_both(spark, name, sql)
        expected = execute(spark, f"{lineage} FROM {theirs}")
        for engine in (outcome.SPARK, outcome.STRICT):
            assert_same(expected, execute(spark, f"{lineage} FROM {ours}", engine))
        assert all(map(is_ferros, files_of(spark, ours)))


@pytest.mark.parametrize(("name", "properties"), [("heirs", ""), ("vectors", f", {MERGE_ON_READ}")])
def test_rows_keep_their_lineage(lake, name, properties):
    lake.call(check_lineage, name, properties)


def check_failed_changes(spark):
    table, tiny = "ice.db.unchanged", "'write.target-file-size-bytes' = 200000"
    rows = "SELECT id FROM range(0, 600000, 1, 1)"
    execute(spark, f"CREATE TABLE {table} TBLPROPERTIES ({MERGE_ON_READ}, {tiny}) AS {rows}")
    one_task = "'write.update.distribution-mode' = 'none', 'read.split.open-file-cost' = 1"
    execute(spark, f"ALTER TABLE {table} SET TBLPROPERTIES ({one_task})")
    before = sorted(files_of(spark, table)[0].parent.iterdir())
    late = outcome.run(spark, f"UPDATE {table} SET id = 7 div (id - 599999)", outcome.STRICT)
    assert "DIVIDE_BY_ZERO" in str(late), late
    assert sorted(before[0].parent.iterdir()) == before


def test_merge_on_read_that_fails_leaves_no_file(lake):
    lake.call(check_failed_changes)


def check_failures(spark):
    table = "ice.db.failing"
    tiny = "'write.target-file-size-bytes' = 5000"
    execute(spark, f"CREATE TABLE {table} (id LONG) USING iceberg TBLPROPERTIES ({tiny})")
    execute(spark, f"INSERT INTO {table} SELECT * FROM range(0, 5, 1, 1)", outcome.STRICT)
    (first,) = files_of(spark, table)

    late = f"INSERT INTO {table} SELECT 7 div (id - 599999) FROM range(0, 600000, 1, 1)"
    assert "DIVIDE_BY_ZERO" in (failure := str(outcome.run(spark, late, outcome.STRICT))), failure
    assert list(first.parent.glob("*.parquet")) == [first]

    stale = execute(spark, f"SELECT snapshot_id FROM {table}.snapshots").rows[0][0]
    execute(spark, f"INSERT INTO {table} VALUES (9)")
    with session.configured(spark, outcome.STRICT), pytest.raises(Exception, match="conflicting"):
        options = {"isolation-level": "serializable", "validate-from-snapshot-id": str(stale)}
        spark.range(3).writeTo(table).options(**options).overwrite(F.lit(True))
    assert sorted(first.parent.glob("*.parquet")) == sorted(files_of(spark, table))
    assert read_by_pyiceberg(spark, table) == [0, 1, 2, 3, 4, 9]


def test_a_failed_task_or_a_conflict_leaves_no_trace(lake):
    lake.call(check_failures)
