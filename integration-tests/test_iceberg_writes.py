"""Iceberg tables that Ferro writes, against those that Iceberg writes itself."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from checks import assert_same
from lake_tables import MERGE_ON_READ, execute, read_by_pyiceberg
from testkit import outcome, session

ROWS = """SELECT id, int(id % 3) AS part,
  nullif(repeat(string(id % 11), 20), repeat('4', 20)) AS `a b`,
  CAST(id / 7 AS DECIMAL(9, 2)) AS small, CAST(-id AS DECIMAL(30, 4)) AS wide, id % 2 = 0 AS flag,
  IF(id % 50 = 7, double('nan'), nullif(id - 99.5D, 0.5D)) AS odd, float(id % 9) AS real,
  date_from_unix_date(int(id * 9 - 900)) AS day, timestamp_seconds(id * 999 - 99999) AS time,
  binary(string(id)) AS bytes, named_struct('x', id / 2, 'y', array(string(id), NULL)) AS nest,
  map(int(id), id / 4) AS lookup FROM range({}, {}, 1, 2)"""
STATISTICS = """SELECT record_count, string(partition), sort_order_id, spec_id,
  {} FROM {}.files"""
MAPS = ["value_counts", "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds"]
ENGINES = {"spark": outcome.SPARK, "ferro": outcome.DEFAULTS}
WITHOUT_AQE = {**outcome.DEFAULTS, "spark.sql.adaptive.enabled": "false"}


def on_both(spark, name, sql):
    """The statement about the table `{0}` leaves the same rows. Gives the two tables."""
    tables = [f"ice.db.{name}_{side}" for side in ENGINES]
    for table, engine in zip(tables, ENGINES.values(), strict=True):
        execute(spark, sql.format(table), engine)
    assert_same(*(execute(spark, f"SELECT * FROM {table}") for table in tables))
    return tables


def files_of(spark, table):
    paths = execute(spark, f"SELECT file_path FROM {table}.data_files").rows
    return [Path(path.removeprefix("file:")) for (path,) in paths]


def is_ferros(path):
    return pq.read_metadata(path).metadata.get(b"writer.model.name") == b"ferro"


def check_files(spark, name, partitions):
    create = f"CREATE TABLE {{}} USING iceberg PARTITIONED BY ({partitions}) AS "
    theirs, ours = on_both(spark, name, create + ROWS.format(0, 300))
    on_both(spark, name, "INSERT INTO {} " + ROWS.format(300, 320))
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
    _, ours = on_both(spark, name, create + ROWS.format(0, 3000))
    assert len(files_of(spark, ours)) > 3
    on_both(spark, name, "INSERT INTO {} REPLACE WHERE part = 1 " + ROWS.format(1, 2))
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    on_both(spark, name, "INSERT OVERWRITE {} " + ROWS.format(3, 4))
    spark.conf.unset("spark.sql.sources.partitionOverwriteMode")
    on_both(spark, name, "INSERT INTO {} " + ROWS.format(0, 0))
    on_both(spark, name, "CALL ice.system.rewrite_data_files('{}')")
    assert all(map(is_ferros, files_of(spark, ours)))


def test_overwrites_compaction_and_a_target_size(lake):
    lake.call(check_overwrites)


def check_merge(spark, name, properties):
    create = f"CREATE TABLE {{}} USING iceberg TBLPROPERTIES ({properties}) AS "
    theirs, ours = on_both(spark, name, create + ROWS.format(0, 300))
    merge = f"""MERGE INTO {{}} t USING ({ROWS.format(200, 400)}) s ON t.id = s.id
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
    assert all(map(is_ferros, files_of(spark, ours))) == (name == "copying")

    twice = "MERGE INTO {} t USING (SELECT 50 AS id FROM range(2)) s ON t.id = s.id"
    twice += " WHEN MATCHED THEN UPDATE SET part = 1"
    failures = [outcome.run(spark, twice.format(ours), it) for it in ENGINES.values()]
    assert failures[0].condition == "MERGE_CARDINALITY_VIOLATION"
    assert_same(*failures)


@pytest.mark.parametrize(
    ("name", "properties"), [("copying", "'format-version' = 2"), ("reading", MERGE_ON_READ)]
)
def test_the_row_logic_of_merge(lake, name, properties):
    lake.call(check_merge, name, properties)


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
