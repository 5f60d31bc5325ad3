"""Scans through S3A, from a real S3 server."""

import gzip

import pytest

import object_store
from benchmarks.store_scans import COLUMNS, parquet
from checks import assert_same, settings
from testkit import outcome
from testkit.process import spark_process

pytestmark = pytest.mark.skipif(
    not object_store.TOOLS.is_dir(),
    reason="`make test-integration` needs micromamba for the server",
)

UNCACHED = {**outcome.STRICT, "spark.ferro.fileCache": "false"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with object_store.running(tmp_path_factory.mktemp("store")) as store:
        for number in range(2):
            store.put(f"wide/{number}.parquet", parquet(number, 80_000, 4))
        for number in range(24):
            store.put(f"small/{number}.parquet", parquet(number, 100, 1))
        with spark_process(settings(**store.settings())) as spark:
            yield store, spark


@pytest.fixture
def store(served):
    store, _ = served
    store.latency, store.faults, store.most_waiting = 0.0, [], 0
    return store


def _create_view(spark, name, kind, schema):
    reader = spark.read.schema(schema) if schema else spark.read
    reader.load(f"s3a://{object_store.BUCKET}/{name}", kind).createOrReplaceTempView(name)


def _run(spark, sql, engine):
    result = outcome.run(spark, sql, engine)
    assert isinstance(result, outcome.Answer), result
    return outcome.Answer(result.schema, result.rows)


@pytest.fixture
def scan(served):
    store, spark = served

    def run(table, sql, engine, faults=(), kind="parquet", schema=None):
        """Gives the answer, and the bytes that each of its GETs asked for."""
        spark.call(_create_view, table, kind, schema)
        store.gets, store.faults = [], list(faults)
        return spark.call(_run, sql, engine), store.gets

    return run


@pytest.mark.parametrize(
    "columns",
    [COLUMNS, COLUMNS[::2], COLUMNS[::7], COLUMNS[:1], COLUMNS[10:30]],
    ids=["all", "every_second", "every_seventh", "narrow", "middle"],
)
def test_a_projection_asks_no_more_than_sparks(scan, columns):
    sql = f"SELECT sum(hash({', '.join(columns)})) FROM wide"
    expected, theirs = scan("wide", sql, outcome.SPARK)
    got, ours = scan("wide", sql, UNCACHED)
    assert_same(expected, got)
    assert len(ours) <= len(theirs)
    assert sum(ours) <= 1.2 * sum(theirs)


@pytest.mark.parametrize("table", ["wide", "small"])
def test_a_limit_reads_one_row_group(scan, table):
    sql = f"SELECT * FROM {table} LIMIT 5"
    _, theirs = scan(table, sql, outcome.SPARK)
    got, ours = scan(table, sql, UNCACHED)
    assert len(got.rows) == 5
    assert len(ours) <= 2 <= len(theirs)


def test_more_requests_wait_at_once_than_there_are_cores(scan, store):
    sql = "SELECT sum(c3) FROM small"
    expected, _ = scan("small", sql, outcome.SPARK)
    store.latency, store.most_waiting = 0.2, 0
    assert_same(expected, scan("small", sql, UNCACHED)[0])
    assert store.most_waiting >= 8


@pytest.mark.parametrize("fault", ["throttle", "drop"])
def test_hadoop_retries_what_fails(scan, store, fault):
    sql = f"SELECT sum(hash({', '.join(COLUMNS[::2])})) FROM wide"
    expected, _ = scan("wide", sql, outcome.SPARK)
    got, _ = scan("wide", sql, UNCACHED, faults=[fault, "", ""] * 4)
    assert_same(expected, got)
    assert not store.faults


def test_a_second_query_fetches_a_byte_of_each_split(scan):
    sql = "SELECT sum(hash(*)) FROM small"
    expected, _ = scan("small", sql, outcome.SPARK)
    scan("small", sql, outcome.STRICT)
    got, gets = scan("small", sql, outcome.STRICT)
    assert_same(expected, got)
    assert set(gets) == {1} and len(gets) == 24


def test_a_rewritten_object_is_read_anew(scan, store):
    for seed in (1, 2):
        store.put("changing/a.parquet", parquet(seed, 100, 1))
        sql = "SELECT sum(hash(*)) FROM changing"
        assert_same(
            *(scan("changing", sql, engine)[0] for engine in (outcome.SPARK, outcome.STRICT))
        )


@pytest.mark.parametrize(
    ("kind", "line"), [("csv", "{0},x{0}\n"), ("json", '{{"a":{0},"b":"x{0}"}}\n')]
)
def test_files_of_lines(scan, store, kind, line):
    text = "".join(map(line.format, range(5000))).encode()
    store.put(f"{kind}/plain.{kind}", text)
    store.put(f"{kind}/packed.{kind}.gz", gzip.compress(text))
    sql, schema = f"SELECT count(*), sum(hash(a, b)) FROM {kind}", "a INT, b STRING"
    engines = (outcome.SPARK, outcome.STRICT)
    assert_same(*(scan(kind, sql, engine, kind=kind, schema=schema)[0] for engine in engines))
