"""Parquet files of many kinds, read as Spark reads them."""

import os
from pathlib import Path

import pytest

from checks import assert_same
from sample_tables import TYPES
from testkit import outcome, session

OLD_TIMES = """
    SELECT CAST(s AS DATE) AS d, CAST(s AS TIMESTAMP) AS t
    FROM VALUES ('0001-01-01'), ('1000-03-01 12:00'), ('1582-10-04'), ('1899-12-31'),
      ('2020-01-01'), (NULL) AS v(s)"""


@pytest.fixture
def write(check, tmp_path):
    """Adds a file to the folder behind the view `written`, and returns the folder's files."""

    def write(sql, settings=None, schema=None, partition_by=None, **options):
        with session.configured(check.spark, settings or {}):
            writer = check.spark.sql(sql).coalesce(1).write.options(**options)
            writer.parquet(str(tmp_path), mode="append", partitionBy=partition_by)
        reader = check.spark.read.schema(schema) if schema else check.spark.read
        reader.option("mergeSchema", True).parquet(str(tmp_path)).createOrReplaceTempView("written")
        return sorted(tmp_path.rglob("*.parquet"))

    return write


@pytest.mark.parametrize(
    "settings",
    [
        *({"spark.sql.parquet.compression.codec": c} for c in ("none", "gzip", "zstd", "lz4")),
        {"spark.sql.parquet.compression.codec": "lz4_raw"},
        {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"},
        {"spark.sql.parquet.outputTimestampType": "TIMESTAMP_MILLIS"},
        {"spark.sql.parquet.writeLegacyFormat": "true"},
        {"parquet.enable.dictionary": "false"},
        {"parquet.writer.version": "v2"},
        {"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"},
        {"parquet.page.row.count.limit": "7", "parquet.page.size.row.check.min": "7"},
    ],
    ids=lambda settings: "-".join(f"{k.split('.')[-1]}={v}" for k, v in settings.items()),
)
def test_every_type_under_each_writer_setting(check, write, settings):
    write("SELECT * FROM every_type", settings)
    check.in_ferro("SELECT * FROM written")


def test_a_chunk_that_outgrows_its_dictionary(check, write):
    small = {"parquet.dictionary.page.size": "2000", "parquet.page.size": "1000"}
    write("SELECT IF(id < 2000, k, id) AS v, concat('v', v) AS s FROM facts", small)
    check.in_ferro("SELECT * FROM written")


def test_splits_read_each_row_group_once(check, write):
    write("SELECT * FROM facts", {"parquet.block.size": "8192"})
    check.in_ferro("SELECT * FROM written", {"spark.sql.files.maxPartitionBytes": "15000"})


@pytest.mark.parametrize("column", TYPES)
def test_skipping_row_groups_loses_no_row(check, write, column):
    tiny = {"parquet.block.size": "1", "parquet.page.size.row.check.min": "10"}
    settings = {**tiny, "parquet.page.size.row.check.max": "10"}
    write(f"SELECT id, {column} AS v FROM every_type ORDER BY v", settings)
    texts = f"SELECT {'hex' if column == 'a_binary' else 'string'}(v) FROM written WHERE v = v"
    values = [row[0] for row in check.spark.sql(texts).collect()]
    low, high = (TYPES[column].literal(values[len(values) * at // 4]) for at in (1, 3))
    tests = [f"v = {low}", f"v > {high}", f"v <= {low} OR v IS NULL", f"v <> {high}"]
    check.in_ferro(" UNION ALL ".join(f"SELECT id FROM written WHERE {test}" for test in tests))


def test_files_with_different_columns(check, write):
    write("SELECT id, k FROM facts WHERE id < 10")
    write("SELECT label, id FROM facts WHERE id > 7990")
    write("SELECT id FROM facts WHERE false")
    check.in_ferro("SELECT * FROM written")
    check.in_ferro("SELECT label FROM written WHERE k IS NULL")


def test_names_match_by_the_case_setting(check, write):
    write("SELECT id AS ID, k FROM facts WHERE id < 10", schema="id BIGINT, k INT")
    for sensitive in ("true", "false"):
        check.in_ferro("SELECT * FROM written", {"spark.sql.caseSensitive": sensitive})


def test_an_ambiguous_name_raises(check, write):
    write("SELECT 1 AS a, 2 AS A", {"spark.sql.caseSensitive": "true"}, schema="a INT")
    check.raises("FAILED_READ_FILE", "SELECT * FROM written")


@pytest.mark.parametrize(
    ("column", "wider"),
    [
        ("a_tinyint", "INT"),
        ("a_int", "BIGINT"),
        ("a_int", "DOUBLE"),
        ("a_int", "DECIMAL(12,0)"),
        ("a_float", "DOUBLE"),
        ("a_date", "TIMESTAMP_NTZ"),
        ("a_decimal7", "DECIMAL(20,4)"),
        ("a_decimal19", "DECIMAL(38,10)"),
        ("a_string", "BINARY"),
    ],
)
def test_a_column_is_read_as_a_wider_type(check, write, column, wider):
    write(f"SELECT {column} AS v FROM every_type", schema=f"v {wider}")
    check.in_ferro("SELECT * FROM written")


@pytest.mark.parametrize(
    ("column", "other"),
    [("a_bigint", "INT"), ("a_bigint", "DOUBLE"), ("a_int", "STRING"), ("a_decimal18", "DECIMAL")],
)
def test_a_type_mismatch_raises(check, write, column, other):
    write(f"SELECT {column} AS v FROM every_type", schema=f"v {other}")
    check.raises("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "SELECT * FROM written")


@pytest.mark.parametrize("timestamp_type", ["INT96", "TIMESTAMP_MICROS"])
def test_the_legacy_calendar_is_rebased_file_by_file(check, write, timestamp_type):
    for mode in ("LEGACY", "CORRECTED"):
        settings = {
            "spark.sql.parquet.datetimeRebaseModeInWrite": mode,
            "spark.sql.parquet.int96RebaseModeInWrite": mode,
            "spark.sql.parquet.outputTimestampType": timestamp_type,
            "spark.sql.session.timeZone": "America/Los_Angeles",
        }
        write(OLD_TIMES, settings)
    # Ferro's scan hands a file with such values to Spark's reader, which strict mode reports.
    assert not check.mixed("SELECT * FROM written").on_spark()
    assert not check.mixed("SELECT * FROM written WHERE d = DATE'1000-03-01'").on_spark()
    refusal = outcome.run(check.spark, "SELECT * FROM written", outcome.STRICT)
    assert refusal.is_refusal and "calendar" in refusal.message


def test_partition_values_are_unescaped(check, write):
    rows = "VALUES (1, 'a b/%c=', DATE'2020-02-29'), (2, NULL, NULL), (3, '#?', NULL) t(n, s, d)"
    write(f"SELECT * FROM {rows}", partition_by=["s", "d"])
    check.in_ferro("SELECT * FROM written")
    check.in_ferro("SELECT s, d FROM written")


def cut_in_half(data):
    return data[: len(data) // 2]


def overwrite_first_page(data):
    return data[:4] + b"\xff" * 64 + data[68:]


def overwrite_footer(data):
    return data[:-200] + b"\xff" * 192 + data[-8:]


@pytest.mark.parametrize("damage", [cut_in_half, overwrite_first_page, overwrite_footer])
def test_a_damaged_file_raises_or_is_ignored(check, write, damage):
    write("SELECT id, label FROM facts WHERE id < 10")
    file, _ = write("SELECT id, label FROM facts", schema="id BIGINT, label STRING")
    file.write_bytes(damage(file.read_bytes()))
    file.with_name(f".{file.name}.crc").unlink()
    check.raises("FAILED_READ_FILE", "SELECT * FROM written")
    ignoring = {"spark.sql.files.ignoreCorruptFiles": "true"}
    assert not check.mixed("SELECT * FROM written", ignoring).on_spark()


def test_a_changed_value_is_caught_by_hadoops_checksum_file(check, write):
    plain = {"spark.sql.parquet.compression.codec": "none", "parquet.enable.dictionary": "false"}
    (file,) = write("SELECT label FROM facts", plain)
    data = file.read_bytes()
    file.write_bytes(data[:2000] + data[2000:].replace(b"item 17", b"item 71", 1))
    check.raises("FAILED_READ_FILE", "SELECT * FROM written")


def test_files_on_another_hadoop_file_system(check, write, tmp_path):
    first, *_ = write("SELECT *, concat('a %', k % 2) AS part FROM facts", partition_by=["part"])
    mount = {f"fs.viewfs.mounttable.{tmp_path.name.replace('_', '')}.link./data": tmp_path.as_uri()}
    uri = f"viewfs://{tmp_path.name.replace('_', '')}/data"
    check.spark.read.options(**mount).parquet(uri).createOrReplaceTempView("mounted")
    check.in_ferro("SELECT * FROM mounted")
    first.unlink()
    check.raises("FAILED_READ_FILE.FILE_NOT_EXIST", "SELECT * FROM mounted")


def test_a_missing_file_raises_or_is_ignored(check, write):
    write("SELECT k FROM dims")
    write("SELECT k FROM dims")[0].unlink()
    check.raises("FAILED_READ_FILE.FILE_NOT_EXIST", "SELECT * FROM written")
    ignoring = {"spark.sql.files.ignoreMissingFiles": "true"}
    assert not check.mixed("SELECT * FROM written", ignoring).on_spark()


def test_a_rewritten_file_is_read_afresh(check, write):
    (old,) = write("SELECT k FROM dims")
    check.in_ferro("SELECT * FROM written")
    (new,) = set(write("SELECT k + 1 AS k FROM dims WHERE k < 50")) - {old}
    new.replace(old)
    old.with_name(f".{old.name}.crc").unlink()
    check.in_ferro(f"SELECT * FROM parquet.`{old}`")


OUTSIDE = os.environ.get("FERRO_TEST_PARQUET")
OUTSIDE_FILES = sorted(Path(OUTSIDE).resolve().glob("*.parquet")) if OUTSIDE else []


@pytest.mark.skipif(not OUTSIDE, reason="FERRO_TEST_PARQUET names no folder")
@pytest.mark.parametrize("path", OUTSIDE_FILES or [None], ids=lambda path: path and path.name)
def test_files_from_other_writers(check, path):
    assert path, f"{OUTSIDE} holds no Parquet file"
    sql = f"SELECT * FROM parquet.`{str(path).replace('`', '``')}`"
    expected = outcome.run(check.spark, sql, outcome.SPARK)
    got, fallback = outcome.run_on_ferro(check.spark, sql)
    assert_same(expected, got, ordered=True)
    if fallback:
        assert "repeats outside a list" in fallback or "ambiguous structure" in fallback
