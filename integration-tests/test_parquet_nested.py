"""Structs, arrays and maps in Parquet files, read and written as Spark does."""

from random import Random

import pytest

from checks import assert_same
from sample_tables import TYPES
from testkit import outcome, session
from written import Writes

EVENTS = """
    SELECT id,
      IF(id % 5 = 0, NULL,
        named_struct('Name', nullif(label, 'item 0'), 'at', named_struct('k', k, 'n', n))) AS s,
      IF(id % 7 = 0, NULL,
        array_repeat(IF(k % 4 = 0, NULL, struct(price, label)), int(id % 4))) AS a,
      map(label, IF(k % 3 = 0, NULL, sequence(0, k % 5))) AS m
    FROM facts WHERE id < 300"""


@pytest.fixture
def writes(check, tmp_path):
    return Writes(check.spark, tmp_path)


@pytest.fixture
def events(check, tmp_path):
    """Has Spark add files to a folder, and makes the view `events` of it."""

    def add(sql, settings=None, schema=None):
        with session.configured(check.spark, settings or {}):
            check.spark.sql(sql).write.parquet(str(tmp_path), mode="append")
        reader = check.spark.read.schema(schema) if schema else check.spark.read
        reader.parquet(str(tmp_path)).createOrReplaceTempView("events")

    return add


def random_column(random, depth):
    """An expression over `every_type`, with nulls and empty containers at every level."""
    if depth == 0:
        return random.choice(list(TYPES))
    parts = [random_column(random, random.randrange(depth)) for _ in range(2)]
    count = f"pmod(hash(id, {random.randrange(99)}), 4)"
    match random.randrange(3):
        case 0:
            value = f"named_struct('x', {parts[0]}, 'y', {parts[1]})"
        case 1:
            value = f"array_repeat({parts[0]}, {count})"
        case _:
            value = f"IF({count} = 0, map(), map('one', {parts[0]}, string(id), NULL))"
    return random.choice(
        [value, f"IF(pmod(hash(id, {random.randrange(99)}), 5) = 0, NULL, {value})"]
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_schemas_are_written_and_read(check, writes, tmp_path, seed):
    random = Random(seed)
    columns = [f"{random_column(random, random.randint(1, 4))} AS c{at}" for at in range(12)]
    every_leaf = (
        f"array(struct(*)) AS structs, struct({', '.join(f'array({c})' for c in TYPES)}) AS arrays"
    )
    session.create_table(
        check.spark,
        "shapes",
        f"SELECT {', '.join(columns)}, {every_leaf} FROM every_type",
        tmp_path,
    )
    check.in_ferro("SELECT * FROM shapes")
    writes.agree("SELECT * FROM shapes")
    assert_same(writes.read(writes.expected), writes.read(writes.got, outcome.STRICT))


def test_parts_that_cannot_be_null_are_written_as_required(writes):
    rows = """
        SELECT array(id, -id) AS a, struct(id, array(struct(id)) AS inner) AS s, map(id, id) AS m
        FROM range(0, 50, 1, 1)"""
    assert writes.run(rows, ferro=outcome.FERRO) == [None, None]
    writes.compare()


def test_files_of_each_kind_in_one_scan(check, events):
    events(EVENTS, {"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"})
    events(EVENTS, {"spark.sql.parquet.writeLegacyFormat": "true"})
    events(EVENTS, {"parquet.page.row.count.limit": "7", "parquet.page.size.row.check.min": "7"})
    check.in_ferro("SELECT * FROM events", session.ONE_SCAN_TASK)
    check.in_ferro("SELECT * FROM events WHERE s IS NULL AND a IS NOT NULL AND id > 250")


def test_only_the_wanted_fields_are_read(check, events):
    # A field of the wrong type is an error only if it is read.
    events(
        EVENTS, schema="s STRUCT<name: INT, at: STRUCT<N: BIGINT>>, a ARRAY<STRUCT<label: STRING>>"
    )
    assert not check.mixed("SELECT s.at, a FROM events").find("(?!Gpu).*Scan")
    check.raises("FAILED_READ_FILE", "SELECT s FROM events")


def test_fields_that_a_file_lacks(check, events):
    schema = """s STRUCT<new: INT, at: STRUCT<new: ARRAY<INT>>>, a ARRAY<STRUCT<new: STRING>>,
        m MAP<STRING, ARRAY<BIGINT>>"""
    events("SELECT id FROM facts WHERE id < 5")
    events(EVENTS, schema=schema)
    check.in_ferro("SELECT * FROM events", session.ONE_SCAN_TASK)
    legacy = {"spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing": "true"}
    assert not check.mixed("SELECT * FROM events", legacy).on_spark()
