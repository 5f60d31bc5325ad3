"""Delta Lake and Iceberg, with their own libraries."""

import json
import os
from functools import partial
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from checks import AQE_ON_AND_OFF, NO_BROADCAST, Checker, assert_same, stage_totals
from examples import lakehouse
from lake_tables import MERGE_ON_READ, ROWS, create, execute, read_by_pyiceberg
from testkit import outcome, session

STEPS = 5 * int(os.environ.get("FERRO_FUZZ_ROUNDS", "1"))
TABLES = {
    "delta_vectors": (
        "delta",
        "'delta.enableDeletionVectors' = true, 'delta.columnMapping.mode' = 'name'",
    ),
    "delta_ids": ("delta", "'delta.columnMapping.mode' = 'id'"),
    "iceberg_2": ("iceberg", f"'format-version' = 2, {MERGE_ON_READ}"),
    "iceberg_3": ("iceberg", f"'format-version' = 3, {MERGE_ON_READ}"),
    "iceberg_copying": ("iceberg", "'format-version' = 2"),
}


def random_changes(random, kind):
    """Statements about the table `{}`. Each kind comes once before any comes again."""
    step = 0
    while True:
        step += 1
        source, rest = ROWS.format(random.randrange(600)), random.randrange(5)
        columns = "id, part, label, n, nest"
        compact = (
            "OPTIMIZE {}"
            if kind == "delta"
            else "CALL ice.system.rewrite_data_files('{}', options => map('rewrite-all', 'true'))"
        )
        changes = [
            [f"DELETE FROM {{}} WHERE id % 13 = {rest}"],
            [
                f"MERGE INTO {{}} t USING ({source}) s ON t.id = s.id"
                f" WHEN MATCHED AND s.n = {rest} THEN DELETE"
                " WHEN MATCHED THEN UPDATE SET label = s.label"
                f" WHEN NOT MATCHED THEN INSERT ({columns})"
                " VALUES (s.id, s.part, s.label, s.n, s.nest)"
            ],
            [
                f"ALTER TABLE {{}} RENAME COLUMN label TO old{step}",
                "ALTER TABLE {} ADD COLUMN label STRING",
            ],
            [f"UPDATE {{}} SET n = n + 1, label = 'step {step}' WHERE id % 9 = {rest}"],
            [compact],
        ]
        yield from random.sample(changes, len(changes))


def check_history(spark, name, seed, steps):
    kind, properties = TABLES[name]
    engines = {"spark": outcome.SPARK, "ferro": outcome.FERRO}
    tables = {side: create(spark, f"{name}_{side}", kind, properties) for side in engines}
    for _, change in zip(range(steps), random_changes(Random(seed), kind), strict=False):
        for side, engine in engines.items():
            for sql in change:
                execute(spark, sql.format(tables[side]), engine)
        expected = execute(spark, f"SELECT * FROM {tables['spark']}")
        for engine in (outcome.SPARK, outcome.STRICT):
            got = execute(spark, f"SELECT * FROM {tables['ferro']}", engine)
            assert_same(expected, got)
        assert got.plan().find("Gpu.*Scan")
    if kind == "iceberg":
        assert read_by_pyiceberg(spark, tables["ferro"]) == sorted(row[0] for row in expected.rows)
    Checker(spark).in_ferro(
        f"SELECT part, count(*), max(nest.y[0]) FROM {tables['ferro']} WHERE n > 2 GROUP BY 1"
    )


@pytest.mark.parametrize(("seed", "name"), list(enumerate(TABLES)))
def test_random_histories(lake, name, seed):
    if STEPS == 5 and name in ("delta_ids", "iceberg_copying"):
        pytest.skip("only with FERRO_FUZZ_ROUNDS")
    # Each of Delta's commits takes seconds.
    lake.call(check_history, name, seed, 2 if STEPS == 5 and name == "delta_vectors" else STEPS)


def check_delta(spark):
    features = ["enableDeletionVectors", "enableTypeWidening", "enableRowTracking"]
    properties = ", ".join(
        ["'delta.columnMapping.mode' = 'id'", *(f"'delta.{it}' = true" for it in features)]
    )
    table, check = create(spark, "features", "delta", properties), Checker(spark)
    execute(spark, f"DELETE FROM {table} WHERE id % 5 = 0")
    execute(spark, f"ALTER TABLE {table} ALTER COLUMN n TYPE BIGINT")
    execute(spark, f"ALTER TABLE {table} SET TBLPROPERTIES ('delta.enableChangeDataFeed' = true)")
    execute(spark, f"DELETE FROM {table} WHERE id % 7 = 0")
    small = {"spark.sql.files.maxPartitionBytes": "1000"}
    check.in_ferro(f"SELECT id, n, _metadata.row_index, _metadata.row_id FROM {table}", small)
    check.in_ferro(f"SELECT * FROM {table} VERSION AS OF 1 WHERE part = 1")
    for settings in AQE_ON_AND_OFF:
        plan = check.in_ferro(f"SELECT part, nest FROM {table} WHERE n > 2", settings)
        assert "is_row_deleted" in str(plan) and "file_block_start" not in str(plan)
    check.in_ferro(
        f"SELECT id FROM {table} WHERE _metadata.file_size > 0 AND _metadata.row_index > 3"
    )
    check.in_ferro(f"SELECT id, _metadata FROM {table} WHERE n = 2")
    # Delta's reader gets the same scan.
    by_rows = {"spark.sql.parquet.enableVectorizedReader": "false"}
    assert not check.mixed(f"SELECT id FROM {table} WHERE n > 2", by_rows).find("GpuScan")
    check.mixed(f"SELECT id, _change_type FROM table_changes('{table}', 4)")
    counting = {"spark.databricks.delta.deletionVectors.useMetadataRowIndex": "false"}
    assert not check.mixed(f"SELECT id FROM {table}", counting).find("GpuScan")


def test_deltas_features(lake):
    lake.call(check_delta)


def check_iceberg(spark):
    properties = (
        f"'format-version' = 3, {MERGE_ON_READ}, 'write.parquet.row-group-size-bytes' = 500"
    )
    table = create(spark, "features", "iceberg", properties, "part, bucket(2, id)")
    check = Checker(spark)
    first = execute(spark, f"SELECT snapshot_id FROM {table}.snapshots").rows[0][0]
    execute(spark, f"DELETE FROM {table} WHERE id % 5 = 0")
    execute(spark, f"ALTER TABLE {table} ALTER COLUMN n TYPE BIGINT")
    execute(spark, f"ALTER TABLE {table} ADD COLUMN nest.z INT")
    execute(spark, f"ALTER TABLE {table} REPLACE PARTITION FIELD bucket(2, id) WITH label")
    execute(
        spark, f"INSERT INTO {table} SELECT id + 500, part, label, n, nest FROM {table} WHERE n = 1"
    )
    check.in_ferro(f"SELECT _pos, *, _file, _spec_id, _partition FROM {table}")
    check.in_ferro(f"SELECT nest.z, nest.x FROM {table} WHERE part = 2 AND id > 100")
    check.in_ferro(f"SELECT count(*), sum(n) FROM {table} VERSION AS OF {first}")
    check.in_ferro(f"SELECT count(*) FROM {table}")
    check.in_ferro(f"SELECT * FROM {table} WHERE id < 0")
    check.in_ferro(
        f"SELECT t.id FROM {table} t JOIN range(9) d ON t.part = int(d.id) WHERE d.id % 5 = 1"
    )
    jvm = session.jvm(spark).org.apache.iceberg
    default = jvm.expressions.Expressions.lit("none")
    schema = jvm.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table).updateSchema()
    schema.addColumn("note", jvm.types.Types.StringType.get(), default).commit()
    execute(spark, f"REFRESH TABLE {table}")
    check.in_ferro(f"SELECT id, note FROM {table}")
    assert execute(spark, f"SELECT DISTINCT note FROM {table}").rows == [["none"]]
    # Iceberg's reader takes the files that have no field of this struct.
    assert check.mixed(f"SELECT id, nest.z FROM {table}").find("GpuBatchScan")
    for lineage in (
        "_row_id",
        "_last_updated_sequence_number",
        "_pos, _row_id, _last_updated_sequence_number",
    ):
        check.in_ferro(f"SELECT id, {lineage} FROM {table}")
        assert check.mixed(f"SELECT id, nest.z, {lineage} FROM {table}").find("GpuBatchScan")
    assert not check.mixed(f"SELECT id, _deleted FROM {table}").find("GpuBatchScan")

    one, other = (
        create(spark, name, "iceberg", "'format-version' = 2") for name in ("one", "other")
    )
    grouped = {"spark.sql.iceberg.planning.preserve-data-grouping": "true", **NO_BROADCAST}
    joined = f"SELECT a.id, b.id FROM {one} a JOIN {other} b ON a.part = b.part WHERE a.n + b.n = 0"
    assert not check.in_ferro(joined, grouped).find(".*Exchange")


def test_icebergs_features(lake):
    lake.call(check_iceberg)


def check_row_groups_are_skipped(spark):
    table, check = "ice.db.sorted", Checker(spark)
    properties = "'format-version' = 3, 'write.parquet.row-group-size-bytes' = 2000"
    rows = "SELECT int(id) AS id, format_string('%05d', id) AS name FROM range(0, 20000, 1, 1)"
    execute(spark, f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ({properties}) AS {rows}")
    execute(spark, f"ALTER TABLE {table} ALTER COLUMN id TYPE BIGINT")
    execute(spark, f"ALTER TABLE {table} ADD COLUMN later INT")
    for rest, skips in [
        ("WHERE id BETWEEN 9000 AND 9010", True),
        ("WHERE name IN ('00007', '19999') AND later IS NULL", True),
        ("JOIN (SELECT id * 9000 AS k FROM range(3)) ON id = k", True),
        ("WHERE id = 7 OR length(name) = 4", False),
        ("WHERE _row_id BETWEEN 70 AND 80", False),  # which the file lacks
    ]:
        sql = f"SELECT _pos, name FROM {table} {rest}"
        check.in_ferro(sql)
        answer, read = stage_totals(
            spark, partial(execute, spark, sql, outcome.DEFAULTS), "inputRecords"
        )
        assert answer.rows and (read < 5000) == skips, (sql, read)


def test_icebergs_row_groups_are_skipped(lake):
    lake.call(check_row_groups_are_skipped)


def check_scans_are_planned_once(spark):
    table, context = create(spark, "once", "iceberg", "'format-version' = 2"), spark.sparkContext
    sums = f"(SELECT label, sum(id) AS total FROM {table} GROUP BY label)"
    twice = f"SELECT * FROM {sums} a JOIN {sums} b USING (label)"
    assert Checker(spark).in_ferro(twice, NO_BROADCAST).find("ReusedExchange")

    execute(spark, "CREATE TABLE ice.db.parts USING iceberg AS SELECT int(id) AS k FROM range(9)")
    pruned = f"SELECT id FROM {table} JOIN ice.db.parts ON part = k WHERE k % 5 = 1"
    answer, read = stage_totals(
        spark, partial(execute, spark, pruned, outcome.STRICT), "inputRecords"
    )
    assert len(answer.rows) == 134 and read < 200
    assert answer.plan().find("GpuSubqueryBroadcast")

    def broadcasts_to_plan(engine):
        first = context._jsc.broadcast(0).id()
        with session.configured(spark, engine):
            spark.sql(twice)._jdf.queryExecution().executedPlan()
        return context._jsc.broadcast(0).id() - first

    assert broadcasts_to_plan(outcome.DEFAULTS) < broadcasts_to_plan(outcome.SPARK)


def test_an_iceberg_scan_is_planned_once_and_still_pruned_and_reused(lake):
    lake.call(check_scans_are_planned_once)


def check_file_io(spark):
    catalog = {
        "": "org.apache.iceberg.spark.SparkCatalog",
        ".catalog-impl": "org.apache.iceberg.inmemory.InMemoryCatalog",
    }
    for key, value in catalog.items():
        spark.conf.set(f"spark.sql.catalog.memory{key}", value)
    execute(spark, "CREATE NAMESPACE memory.db")
    execute(spark, f"CREATE TABLE memory.db.t TBLPROPERTIES ({MERGE_ON_READ}) AS {ROWS.format(1)}")
    execute(spark, "DELETE FROM memory.db.t WHERE id % 5 = 0")
    Checker(spark).in_ferro("SELECT * FROM memory.db.t")


def test_a_tables_own_file_io(lake):
    lake.call(check_file_io)


def check_example(spark, kind, folder):
    def order(number, version):
        placed = f"2024-05-0{number % 3 + 1}T10:00:00Z"
        fields = {"id": number, "customer": " Ann", "amount": version, "version": version}
        return json.dumps({**fields, "placed": placed})

    (folder / "raw").mkdir()
    with session.configured(spark, outcome.DEFAULTS):
        table = lakehouse.table_in(spark, kind, folder)
        for version, numbers in ((1, range(6)), (2, range(3, 9))):
            lines = [order(number, version) for number in numbers]
            (folder / "raw" / f"{version}.json").write_text("\n".join([*lines, "{broken"]))
            lakehouse.merge(spark, folder / "raw", table)
    Checker(spark).in_ferro(lakehouse.daily_summary(table), ordered=True)
    assert [row[1:] for row in execute(spark, lakehouse.daily_summary(table)).rows] == [
        [3, 1, "5.00"]
    ] * 3


@pytest.mark.parametrize("kind", ["delta", "iceberg"])
def test_the_example(lake, kind, tmp_path):
    lake.call(check_example, kind, tmp_path)


def check_delta_stream(spark, folder):
    source = create(spark, "source", "delta", "'delta.appendOnly' = true")
    wanted = "id % 2 = 0 AND label > '3'"
    with session.configured(spark, outcome.DEFAULTS):
        writer = spark.readStream.table(source).where(wanted).writeStream.trigger(availableNow=True)
        query = writer.start(str(folder / "out"), "delta", checkpointLocation=str(folder / "state"))
        query.awaitTermination()
    assert "GpuFileScan" in query._jsq.explainInternal(False)
    assert query._jsq.recentProgress()[0].numInputRows() == 400
    expected = execute(spark, f"SELECT * FROM {source} WHERE {wanted}")
    assert expected.rows and sorted(expected.rows) == sorted(
        execute(spark, f"SELECT * FROM delta.`{folder}/out`").rows
    )


def test_a_stream_from_delta_to_delta(lake, tmp_path):
    lake.call(check_delta_stream, tmp_path)


def check_outside_reader(spark, folder):
    table = f"delta.`{folder}`"
    execute(spark, f"CREATE TABLE {table} USING delta AS {ROWS.format(1)}", outcome.FERRO)
    for sql in next(c for c in random_changes(Random(0), "delta") if c[0].startswith("MERGE")):
        execute(spark, sql.format(table), outcome.FERRO)
    theirs = DeltaTable(folder).to_pyarrow_table(columns=["id", "label"]).to_pylist()
    ours = execute(spark, f"SELECT id, label FROM {table}", outcome.STRICT).rows
    assert sorted([*row.values()] for row in theirs) == sorted(ours)


def test_the_deltalake_package_reads_a_merged_table(lake, tmp_path):
    lake.call(check_outside_reader, tmp_path)


def check_equality_deletes(spark, folder):
    """Spark cannot write these, as Flink does. They hide only rows that were added before them."""
    table = "ice.db.upserts"
    execute(spark, f"CREATE TABLE {table} TBLPROPERTIES ({MERGE_ON_READ}) AS {ROWS.format(1)}")
    execute(spark, f"DELETE FROM {table} WHERE id % 5 = 0")
    field = pa.field("label", pa.string(), metadata={"PARQUET:field_id": "3"})
    pq.write_table(pa.table([["3", "7"]], pa.schema([field])), path := folder / "deletes.parquet")
    java = session.jvm(spark).org.apache.iceberg
    loaded = java.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table)
    ids = spark.sparkContext._gateway.new_array(session.jvm(spark).int, 1)
    ids[0] = 3
    file = java.FileMetadata.deleteFileBuilder(loaded.spec()).ofEqualityDeletes(ids)
    file = file.withPath(str(path)).withFileSizeInBytes(path.stat().st_size).withRecordCount(2)
    loaded.newRowDelta().addDeletes(file.build()).commit()
    execute(spark, f"REFRESH TABLE {table}")
    execute(spark, f"INSERT INTO {table} SELECT 999, 0, '3', 0, NULL")
    Checker(spark).in_ferro(f"SELECT id, n FROM {table}")
    left = execute(spark, f"SELECT id FROM {table} WHERE label IN ('3', '7')", outcome.STRICT)
    assert left.rows == [[999]]


def test_equality_deletes(lake, tmp_path):
    lake.call(check_equality_deletes, tmp_path)
