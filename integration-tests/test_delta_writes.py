"""Delta tables that Ferro writes, against those that Delta writes itself."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote, urlparse

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from pyspark.sql import functions as F

from checks import assert_same, on_spark, wait_until
from lake_tables import ENGINES, MANY_TYPES, execute, on_twins
from testkit import outcome, session
from written import is_ferros

ROWS = MANY_TYPES.replace("`a b`", "text")
MARKING = """'delta.columnMapping.mode' = 'id', 'delta.enableDeletionVectors' = true,
             'delta.enableRowTracking' = true"""


def folder_of(spark, table):
    return Path(urlparse(spark.sql(f"DESCRIBE DETAIL {table}").first().location).path)


def last_commit(spark, table, kind):
    lines = max((folder_of(spark, table) / "_delta_log").glob("*.json")).read_text().splitlines()
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def added_files(spark, table):
    folder = folder_of(spark, table)
    return [folder / unquote(add["path"]) for add in last_commit(spark, table, "add")]


def check_files(spark, partitions, settings):
    name = f"files{len(partitions)}"
    rows = f"""SELECT *, IF(flag, '', 'a/b%') AS key, timestamp_seconds(part * 1e8) AS since
               FROM ({ROWS.format(0, 3000)})"""
    with session.configured(spark, {"spark.sql.session.timeZone": "Asia/Kolkata", **settings}):
        tables = on_twins(spark, name, f"CREATE TABLE {{}} USING delta {partitions} AS {rows}")
    theirs, ours = (
        sorted((add["stats"], str(add["partitionValues"])) for add in last_commit(spark, it, "add"))
        for it in tables
    )
    assert ours == theirs and len(ours) > 2
    theirs, ours = (added_files(spark, it) for it in tables)
    assert all(map(is_ferros, ours)) and pq.read_schema(ours[0]).equals(pq.read_schema(theirs[0]))
    assert (pq.read_metadata(ours[0]).num_row_groups > 1) == bool(settings)
    found = DeltaTable(folder_of(spark, tables[1])).to_pyarrow_table(columns=["id"])
    assert sorted(found["id"].to_pylist()) == list(range(3000))


@pytest.mark.parametrize(
    ("partitions", "settings"),
    [
        ("PARTITIONED BY (key, since)", {}),
        ("", {"parquet.block.size": "20000", "spark.sql.files.maxRecordsPerFile": "750"}),
    ],
)
def test_files_and_their_statistics_are_deltas(lake, partitions, settings):
    lake.call(check_files, partitions, settings)


def check_changes(spark, name, properties):
    create = f"CREATE TABLE {{}} USING delta TBLPROPERTIES ({properties}) AS "
    merge = f"""MERGE INTO {{}} t USING ({ROWS.format(200, 400)}) s ON t.id = s.id
      WHEN MATCHED AND s.part = 0 THEN DELETE
      WHEN MATCHED AND s.odd > 150 THEN UPDATE SET part = 10 div s.part, nest = NULL
      WHEN NOT MATCHED AND s.flag THEN INSERT *
      WHEN NOT MATCHED BY SOURCE AND t.id < 9 THEN DELETE"""
    changes = [
        create + ROWS.format(0, 300),
        merge,
        "UPDATE {} SET part = part + 1 WHERE id % 9 = 0",
        "INSERT INTO {} REPLACE WHERE id < 20 " + ROWS.format(0, 15),
        "OPTIMIZE {}",
    ]
    for sql in changes:
        tables = on_twins(spark, name, sql)
        infos = [last_commit(spark, it, "commitInfo")[0]["operationMetrics"] for it in tables]
        theirs, ours = ({key: it[key] for key in it if "Rows" in key} for it in infos)
        assert ours == theirs and (ours or "OPTIMIZE" in sql)
        assert any(map(is_ferros, added_files(spark, tables[1])))
    feed = "SELECT id, part, _change_type, _commit_version FROM table_changes('{}', 0)"
    versions = (
        "SELECT id, _metadata.row_commit_version, id >= 300 OR _metadata.row_id < 300 FROM {}"
    )
    sql = feed if "ChangeDataFeed" in properties else versions
    assert_same(*(execute(spark, sql.format(it)) for it in tables))


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        ("copying", "'delta.enableChangeDataFeed' = true"),
        pytest.param("marking", MARKING, marks=pytest.mark.slow),
    ],
)
def test_changes_and_their_metrics_are_deltas(lake, name, properties):
    lake.call(check_changes, name, properties)


def check_commands_in_strict_mode(spark, vectors, folder):
    source = f"parquet.`{folder}`"  # which Delta stores before it merges
    spark.sql("SELECT id * 3 AS id, -id AS n FROM range(500)").write.parquet(str(folder))
    properties = f"TBLPROPERTIES ('delta.enableDeletionVectors' = {vectors})"
    theirs, ours = f"quiet_{vectors}_spark", f"quiet_{vectors}_ferro"
    for sql in [
        f"CREATE TABLE {{}} USING delta {properties} AS SELECT id, id AS n FROM range(1000)",
        f"""MERGE INTO {{}} t USING {source} s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
        "UPDATE {} SET n = 2 WHERE id % 7 = 0",
        "DELETE FROM {} WHERE id % 5 = 0",
    ]:
        assert_same(
            execute(spark, sql.format(theirs)), execute(spark, sql.format(ours), outcome.STRICT)
        )
    assert_same(*(execute(spark, f"SELECT * FROM {table}") for table in (theirs, ours)))
    users = f"UPDATE {ours} SET n = {on_spark('id')}"
    assert outcome.run(spark, users, outcome.STRICT).is_refusal


@pytest.mark.parametrize("vectors", ["false", "true"])
def test_deltas_own_functions_are_no_fallback(lake, vectors, tmp_path):
    lake.call(check_commands_in_strict_mode, vectors, tmp_path / "source")


def check_merges_tasks(spark):
    rows = "SELECT id, xxhash64(id, {}) AS n FROM range({})"
    on_twins(spark, "large", "CREATE TABLE {} USING delta AS " + rows.format(1, 600_000))
    merge = f"""MERGE INTO {{}} t USING ({rows.format(2, "0, 700000, 7")}) s ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    execute(spark, merge.format("large_spark"))
    execute(spark, merge.format("large_ferro"), outcome.DEFAULTS)
    tables = ["large_spark", "large_ferro"]
    assert_same(*(execute(spark, f"SELECT count(*), bit_xor(n) FROM {it}") for it in tables))
    theirs, ours = (added_files(spark, it) for it in tables)
    assert all(map(is_ferros, ours)) and len(ours) < len(theirs)


def test_a_merges_counters_do_not_keep_its_tasks_small(lake):
    lake.call(check_merges_tasks)


def check_constraints(spark):
    table = "constrained"
    java = session.jvm(spark).io.delta.tables.DeltaTable
    twice = java.columnBuilder("twice").dataType("LONG").generatedAlwaysAs("id * 2").build()
    builder = java.create().tableName(table).addColumn("id", "LONG").addColumn(twice)
    builder.addColumn("key", "STRING", False).partitionedBy(
        session.jvm(spark).PythonUtils.toSeq(["key"])
    ).execute()
    execute(spark, f"ALTER TABLE {table} ADD CONSTRAINT small CHECK (id < 900)")
    insert = f"INSERT INTO {table} ({{}}) SELECT {{}} FROM range(0, 500, 1, 1)"
    execute(spark, insert.format("id, key", "id, 'a'"), outcome.STRICT)
    assert all(map(is_ferros, added_files(spark, table)))
    for columns, values, condition in [
        ("id, key", "id * 2, 'b'", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"),
        ("id, key", "nullif(id, 77), 'b'", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"),
        ("id, key", "id, repeat('b', int(id % 400))", "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"),
        ("id, twice, key", "id, least(id * 2, 700), 'b'", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"),
    ]:
        theirs, ours = (
            outcome.run(spark, insert.format(columns, values), it) for it in ENGINES.values()
        )
        assert condition in str(ours), ours
        assert_same(theirs, ours)
    assert execute(spark, f"SELECT count(*), sum(twice - 2 * id) FROM {table}").rows == [[500, 0]]


def test_constraints_and_generated_columns(lake):
    lake.call(check_constraints)


def check_frames(spark, folder):
    """Partition columns in the middle, a sort of the user's, and appends by name."""
    rows = spark.range(0, 90, 1, 1).selectExpr("id", "string(id % 2) AS part", "-id AS n")
    appends = [
        (rows.sortWithinPartitions("n"), {}),
        (rows.select("N", "part").where("n = -7"), {"compression": "zstd"}),
        (rows.selectExpr("*", "named_struct('a', nullif(id, 3)) AS more"), {"mergeSchema": "true"}),
        (rows.where("id < 0"), {}),
    ]
    for frame, options in appends:
        found = []
        for side, engine in ENGINES.items():
            with session.configured(spark, engine):
                frame.write.save(f"{folder}/{side}", "delta", "append", "part", **options)
            table = f"delta.`{folder}/{side}`"
            files = added_files(spark, table)
            assert all(is_ferros(it) == (side == "ferro") for it in files)
            contents = sorted(str(pq.ParquetFile(it).read().to_pylist()) for it in files)
            found.append(
                (contents, sorted(add["stats"] for add in last_commit(spark, table, "add")))
            )
        assert found[0] == found[1]


def test_frames_of_other_shapes(lake, tmp_path):
    lake.call(check_frames, tmp_path)


def check_conflict(spark, folder):
    """Rows arrive while an overwrite, which has read the table, is writing."""
    table = f"delta.`{folder}/table`"
    execute(spark, f"CREATE TABLE {table} USING delta AS SELECT id FROM range(0, 5, 1, 1)")

    @F.udf("long")
    def held(number):
        (folder / "held").touch()
        while not (folder / "appended").exists():
            time.sleep(0.05)
        return number

    with session.configured(spark, outcome.DEFAULTS), ThreadPoolExecutor(1) as thread:
        writer = spark.range(7, 9, 1, 1).select(held("id").alias("id")).write
        overwrite = thread.submit(writer.save, f"{folder}/table", "delta", "overwrite")
        wait_until((folder / "held").exists)
        spark.sql(f"INSERT INTO {table} SELECT id FROM range(5, 6, 1, 1)")
        (folder / "appended").touch()
        assert "CONCURRENT_APPEND" in str(overwrite.exception())
    assert sorted(execute(spark, f"SELECT id FROM {table}").rows) == [[n] for n in range(6)]


def test_a_conflicting_commit_leaves_the_table(lake, tmp_path):
    lake.call(check_conflict, tmp_path)


def check_left_to_delta(spark):
    create = "CREATE TABLE shuffled USING delta AS SELECT id FROM range(9)"
    optimized = {"spark.databricks.delta.optimizeWrite.enabled": "true"}
    assert "optimized write" in str(outcome.run(spark, create, outcome.STRICT | optimized))
    execute(spark, create, outcome.DEFAULTS | optimized)
    assert not any(map(is_ferros, added_files(spark, "shuffled")))
    # Spark's writer takes over the plan that was made for Ferro's.
    concurrent = {"spark.sql.maxConcurrentOutputFileWriters": "2"}
    rows = "SELECT id, id % 2 AS part FROM range(0, 9, 1, 1)"
    with session.configured(spark, concurrent):
        tables = on_twins(
            spark, "left", f"CREATE TABLE {{}} USING delta PARTITIONED BY (part) AS {rows}"
        )
    theirs, ours = (sorted(add["stats"] for add in last_commit(spark, it, "add")) for it in tables)
    assert ours == theirs and not any(map(is_ferros, added_files(spark, tables[1])))


def test_what_is_left_to_deltas_writer(lake):
    lake.call(check_left_to_delta)
