"""Parquet files that Ferro writes, compared with Spark's."""

import pyarrow.parquet as pq
import pytest

from checks import assert_same
from testkit import outcome, session
from written import Writes, contents, files, is_ferros

TIMESTAMPS = "spark.sql.parquet.outputTimestampType"
REBASE_MODES = [f"spark.sql.parquet.{kind}RebaseModeInWrite" for kind in ("datetime", "int96")]

# Runs of every length, nulls among them, and columns with few and with many distinct values.
MANY_PAGES = """
    SELECT id, IF(id % 7 = 0, NULL, id % 2 = 0) AS flag, CAST(sqrt(id) AS INT) AS runs,
      IF(id DIV 3000 % 2 = 0, NULL, id % 5) AS gaps, 1 AS constant, CAST(NULL AS STRING) AS nothing,
      concat('item ', id * 31 % 501) AS few, concat('item ', id) AS many,
      timestamp_seconds(id % 300) AS time, CAST(id % 50 AS DECIMAL(30,2)) AS wide,
      CAST(id % 100 AS DOUBLE) AS real
    FROM range(0, 21000, 1, 1)"""


@pytest.fixture
def writes(check, tmp_path):
    return Writes(check.spark, tmp_path)


@pytest.mark.parametrize(
    ("compression", "timestamps"),
    [
        ("snappy", "INT96"),
        ("none", "TIMESTAMP_MICROS"),
        ("zstd", "TIMESTAMP_MILLIS"),
        ("gzip", "INT96"),
        ("lz4_raw", "INT96"),
    ],
)
def test_every_type(writes, compression, timestamps):
    writes.agree("SELECT * FROM every_type", {TIMESTAMPS: timestamps}, compression=compression)
    assert_same(writes.read(writes.expected), writes.read(writes.got, outcome.STRICT))


def test_files_are_about_as_small_as_sparks(writes):
    (ours,) = writes.agree(MANY_PAGES)
    assert ours.stat().st_size < 1.05 * files(writes.expected)[0].stat().st_size
    group = pq.read_metadata(ours).row_group(0)
    chunks = map(group.column, range(group.num_columns))
    with_dictionary = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    assert with_dictionary == {"runs", "gaps", "constant", "few", "time", "real"}


def test_small_row_groups_pages_and_dictionaries(check, writes):
    sizes = {"block.size": 400_000, "page.size": 2000, "dictionary.page.size": 1000}
    options = {f"parquet.{name}": str(size) for name, size in sizes.items()}
    (ours,) = writes.agree(MANY_PAGES, same_groups=False, **options)
    assert pq.read_metadata(ours).num_row_groups > 4
    # Spark skips pages by their indexes, and Ferro row groups by their statistics.
    some = f"SELECT * FROM parquet.`{ours}` WHERE many = 'item 12345' OR id BETWEEN 7 AND 900"
    assert len(outcome.run(check.spark, some, outcome.SPARK).rows) == 895
    check.in_ferro(some)


def test_long_arrays_are_cut_into_pages_between_rows(writes):
    writes.agree("SELECT id, sequence(id, id + id % 5 * 8000) AS numbers FROM range(0, 12, 1, 1)")
    assert_same(writes.read(writes.expected), writes.read(writes.got, outcome.STRICT))


def test_statistics_of_awkward_values(writes):
    rows = """
        SELECT id % 4 AS part, real, CAST(real AS FLOAT) AS single, text,
          CAST(text AS BINARY) AS raw, CAST(id - 5 AS DECIMAL(21,1)) AS wide
        FROM (
          SELECT id,
            CASE WHEN id < 2 THEN -0.0D WHEN id = 2 THEN double('NaN') WHEN id % 4 = 0 THEN 0D
              WHEN id % 4 = 1 THEN -0.0D WHEN id % 4 = 2 THEN -id END AS real,
            CASE id % 4 WHEN 0 THEN repeat('é', 100 + id) WHEN 1 THEN repeat('x', 3000 * id)
              WHEN 2 THEN IF(id = 2, '', 'ü') ELSE IF(id = 3, 'z', '€') END AS text
          FROM range(0, 12, 1, 1))"""
    writes.agree(rows, partitionBy="part")


def test_partitions_and_full_files(writes):
    rows = """
        SELECT id, CASE id % 4 WHEN 0 THEN 'a b/%c=#' WHEN 1 THEN '' WHEN 2 THEN 'x' END AS text,
          IF(id % 3 = 0, NULL, timestamp_seconds(0)) AS time, -id AS other
        FROM range(0, 80, 1, 2)"""
    zone = {"spark.sql.session.timeZone": "Asia/Kolkata"}
    writes.agree(rows, zone, partitionBy=["text", "time"], maxRecordsPerFile="6")


@pytest.mark.parametrize("partition_by", [None, "part"])
def test_files_that_span_batches(writes, partition_by):
    rows = "SELECT id, id DIV 400 AS part FROM range(0, 1000, 1, 1)"
    small = {"parquet.block.size": "1500", "maxRecordsPerFile": "300"}
    writes.agree(rows, same_groups=False, partitionBy=partition_by, **small)


@pytest.mark.parametrize(
    ("rows", "partition_by"),
    [("range(0)", None), ("range(0, 9, 1, 3) WHERE id = 8", None), ("range(0)", "k")],
)
def test_empty_results_and_tasks(writes, rows, partition_by):
    writes.agree(f"SELECT id, id AS k FROM {rows}", partitionBy=partition_by)


def test_tables_with_static_and_dynamic_overwrite(check, writes, aqe):
    select = "SELECT max(n) AS n, k % 3 AS part FROM facts {} GROUP BY k SORT BY part, n"
    modes = {"static": "WHERE k % 3 < 2", "dynamic": "WHERE k % 3 = 1 AND id < 500"}
    counts = []
    for folder, engine in ((writes.expected, outcome.SPARK), (writes.got, outcome.STRICT)):
        statements = [
            f"CREATE TABLE t USING parquet PARTITIONED BY (part) LOCATION '{folder}/t'"
            f" AS {select.format('')}",
            f"INSERT OVERWRITE t {select.format(modes['static'])}",
            "SET spark.sql.sources.partitionOverwriteMode=dynamic",
            f"ALTER TABLE t ADD PARTITION (part = 7) LOCATION '{folder}/elsewhere'",
            "INSERT INTO t PARTITION (part = 7) VALUES (1), (NULL)",
            f"INSERT OVERWRITE t {select.format(modes['dynamic'])}",
            "RESET spark.sql.sources.partitionOverwriteMode",
        ]
        with session.configured(check.spark, {**aqe, **engine}):
            for statement in statements:
                check.spark.sql(statement)
        counts.append(outcome.run(check.spark, "SELECT * FROM t", outcome.SPARK))
        check.spark.sql("DROP TABLE t")
    assert_same(*counts)
    assert {row[1] for row in counts[1].rows} == {0, 1, 7}
    assert all(map(is_ferros, files(writes.got)))


def test_the_plan_and_its_metrics(check, writes):
    check.spark.sql(f"CREATE TABLE m (id BIGINT) USING parquet LOCATION '{writes.got}'")
    plan = outcome.run(
        check.spark, "INSERT INTO m FROM range(0, 7, 1, 2) SELECT id", outcome.STRICT
    )
    check.spark.sql("DROP TABLE m")
    command = plan.frame._jdf.queryExecution().executedPlan().commandPhysicalPlan()
    assert "GpuWriteFiles" in command.toString()
    metrics = command.metrics()
    assert [metrics.apply(name).value() for name in ("numOutputRows", "numFiles")] == [7, 2]
    size = sum(file.stat().st_size for file in files(writes.got))
    assert metrics.apply("numOutputBytes").value() == size


@pytest.mark.parametrize("overwrite", ["static", "dynamic"])
def test_a_failing_task_leaves_nothing(writes, overwrite):
    # The rows are in order already, so files are open and finished when the last row fails.
    rows = "SELECT 1 / (id - {}) AS v, id DIV 400000 AS part FROM range(0, 600000, 1, 1)"
    arguments = {"mode": "overwrite", "partitionOverwriteMode": overwrite}
    partition_by = "part" if overwrite == "dynamic" else None
    expected, got = writes.run(rows.format(599999), partitionBy=partition_by, **arguments)
    assert expected.condition == ("DIVIDE_BY_ZERO" if session.SPARK >= "4" else "TASK_WRITE_FAILED")
    assert (got.exception, got.condition) == (expected.exception, expected.condition)
    assert got.message.partition(" to file:")[0] == expected.message.partition(" to file:")[0]
    assert not files(writes.got)
    assert not contents(writes.got)


@pytest.mark.smoke
@pytest.mark.parametrize("row", [50, 70], ids=["first_of_its_task", "later"])
def test_a_row_that_fails_gives_sparks_error(writes, row):
    expected, got = writes.run(f"SELECT 1 / (id - {row}) AS v FROM range(0, 100, 1, 2)")
    assert got.condition == expected.condition


@pytest.mark.parametrize(
    ("value", "timestamps"),
    [
        ("date_add(DATE'1582-10-15', CAST({} AS INT))", "INT96"),
        ("timestamp_micros(-2208988800000000 + {})", "INT96"),
        ("timestamp_micros(-2208988800000000 + {})", "TIMESTAMP_MILLIS"),
    ],
)
def test_ancient_values_raise_if_asked_to(writes, value, timestamps):
    settings = {TIMESTAMPS: timestamps, **dict.fromkeys(REBASE_MODES, "EXCEPTION")}
    rows = f"SELECT {value} AS v FROM range(0, 3, 1, 1)"
    failures = writes.run(rows.format("-id"), settings)
    assert [failure.condition for failure in failures] == ["TASK_WRITE_FAILED"] * 2
    assert not contents(writes.got)
    writes.agree(rows.format("id"), settings, mode="overwrite")


@pytest.mark.parametrize(
    ("settings", "arguments", "reason"),
    [
        ({"spark.sql.parquet.writeLegacyFormat": "true"}, {}, "legacy format"),
        (dict.fromkeys(REBASE_MODES, "LEGACY"), {}, "legacy calendar"),
        ({"spark.sql.maxConcurrentOutputFileWriters": "2"}, {"partitionBy": "id"}, "Concurrent"),
        ({}, {"partitionBy": "real"}, "by a float"),
        ({}, {"compression": "lz4"}, "LZ4"),
        ({}, {"parquet.bloom.filter.enabled#id": "true"}, "parquet.bloom.filter.enabled#id"),
        ({"parquet.writer.version": "v2"}, {}, "parquet.writer.version"),
    ],
)
def test_what_spark_writes_itself(writes, settings, arguments, reason):
    rows = (
        "SELECT id, double(id) AS real, date_from_unix_date(int(id)) AS day FROM range(0, 1, 1, 1)"
    )
    _, refusal = writes.run(rows, settings, **arguments)
    assert refusal.is_refusal and reason in refusal.message
    assert writes.run(rows, settings, outcome.FERRO, mode="overwrite", **arguments) == [None, None]
    assert not any(map(is_ferros, files(writes.got)))
    assert_same(writes.read(writes.expected), writes.read(writes.got))
