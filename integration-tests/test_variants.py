"""Variants of random documents, and of damaged bytes."""

import json
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from checks import assert_same
from test_json import NUMBERS, TEXTS, TYPES, damaged
from testkit import outcome, session
from testkit.plan import odd_rows

pytestmark = pytest.mark.skipif(session.SPARK == "3.5", reason="Spark 3.5 has no variants")
with_colons = pytest.mark.skipif(session.SPARK == "4.0", reason="Spark 4.0 has no `v:path`")

NAMES = ["a", "b", "c", "", "é", "A b", "\uffee", "😀"]
SCALARS = [*NUMBERS.split(), "true", "false", "null", "0.00000001", "100.0", "-32769", "1.50"]
SCALARS += ["0." + "9" * 20, "9" * 38, "9" * 39, "0." + "0" * 37 + "1", "-9223372036854775808"]
SCALARS += [json.dumps(text) for text in [*TEXTS, "x" * 63, "x" * 64, "it's", "17", '"\\']]
SCALARS += ['"é😀"', r'"\'"', "'x'"]
NESTED = ["array<double>", "map<string, string>", "struct<a: int, b: array<variant>>"]


def document(random, depth):
    kind = random.randrange(4 if depth else 1)
    if kind == 0:
        return random.choice(SCALARS)
    if kind == 1:
        return (
            "[" + ", ".join(document(random, depth - 1) for _ in range(random.randrange(4))) + "]"
        )
    names = random.sample(NAMES[: random.choice([4, 6, 8])], random.randrange(5))
    members = [f"{json.dumps(name)}: {document(random, depth - 1)}" for name in names]
    return "{" + ",".join(members) + "}"


def large_documents(random):
    """Each passes a size at which the encoding, or the search for a field, changes."""
    for count in (31, 32, 255, 256, 257, 9000):
        names = random.sample(["a", *(f"k{number}" for number in range(count - 1))], count)
        yield json.dumps({name: [at, name] for at, name in enumerate(names)})
        yield json.dumps(list(range(count)))
    yield from ["[" * depth + "]" * depth for depth in (32, 33)]
    yield from ['{"a": 1, "b": 2, "a": 3}', "1 2", " [1] x", "", None]


@pytest.fixture(scope="module")
def documents(check, tmp_path_factory):
    random = Random(0)
    texts = [document(random, 3) for _ in range(400)]
    texts += [damaged(random, text) for text in texts[:100]]
    texts += [f'{{"a": {value}}}' for value in SCALARS] + [*large_documents(random)]
    path = tmp_path_factory.mktemp("variants") / "documents.parquet"
    pq.write_table(pa.table({"id": range(len(texts)), "j": texts}), path)
    check.spark.read.parquet(str(path)).createOrReplaceTempView("texts")
    return "(SELECT id, try_parse_json(j) AS v FROM texts)"


def encoded(check, sql, settings):
    """The rows by their first column, with each variant as its bytes."""

    def plain(value):
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return (bytes(value.value), bytes(value.metadata)) if hasattr(value, "metadata") else value

    with session.configured(check.spark, settings):
        return {row[0]: plain(row) for row in check.spark.sql(sql).collect()}


@pytest.mark.smoke
def test_the_bytes_are_sparks(check, documents):
    sql = f"SELECT id, v, variant_get(v, '$.a'), variant_get(v, '$[1]') FROM {documents}"
    assert encoded(check, sql, outcome.STRICT) == encoded(check, sql, outcome.SPARK)


@pytest.mark.parametrize("to", [*TYPES, "binary", *NESTED])
def test_casts(check, documents, to):
    parts = [f"try_variant_get(v, '{path}', '{to}')" for path in ("$.a", "$[0].b", '$["é"]')]
    shown = ", ".join(f"to_json(array({part}))" for part in [*parts, f"try_cast(v AS {to})"])
    check.in_ferro(f"SELECT id, {shown} FROM {documents}")


@with_colons
def test_only_odd_documents_visit_spark(check):
    rest = r', "x": [1.50, 2e3, "\\u00e9"], "o": {"t": true}}'
    text = f"""concat('{{"n": ', id, '{rest}', IF(id = 7, '?', ''))"""
    paths = (
        "v:n::int, v:x[0]::decimal(5, 1), v:x[1]::double, v:x[2]::string, to_json(v:o), v::string"
    )
    parsed = f"SELECT /*+ REPARTITION(2) */ parse_json({text}) AS v FROM range(500)"
    sql = f"SELECT {paths} FROM ({parsed})"
    got = outcome.run(check.spark, sql, outcome.STRICT)
    assert_same(outcome.run(check.spark, sql, outcome.SPARK), got)
    assert odd_rows(check.spark, got.plan()) == 1


@pytest.mark.smoke
def test_spark_and_pyarrow_read_the_variants_that_ferro_writes(check, documents, tmp_path):
    rows = f"SELECT id, v, array(v, NULL) AS vs, named_struct('v', v) AS s FROM {documents}"
    with session.configured(check.spark, outcome.STRICT):
        check.spark.sql(rows).write.parquet(str(tmp_path / "out"))
    stored = f"SELECT * FROM parquet.`{tmp_path / 'out'}`"
    assert encoded(check, stored, outcome.SPARK) == encoded(check, rows, outcome.SPARK)
    assert encoded(check, stored, outcome.STRICT) == encoded(check, rows, outcome.SPARK)
    assert pq.read_table(tmp_path / "out").num_rows == check.spark.sql(rows).count()


def test_a_write_that_asks_for_shredding_is_sparks(check, documents, tmp_path):
    conf = {**outcome.STRICT, "spark.sql.variant.writeShredding.enabled": "true"}
    with session.configured(check.spark, conf), pytest.raises(Exception, match="shredded"):
        check.spark.sql(f"SELECT * FROM {documents}").write.parquet(str(tmp_path / "out"))


def record(random):
    """Most have the same fields of the same types, so that Spark gives those columns."""
    fields = {
        "n": str(random.choice([0, -200, 70000, 2**40])),
        "d": random.choice(["1.50", "-0.125", "1234567890.1", "7"]),
        "s": json.dumps(random.choice(["", "é", "x" * 70, "12"])),
        "f": random.choice(["1e0", "-2.5e10"]),
        "b": random.choice(["true", "false"]),
        "o": random.choice(['{"x": 1, "y": [1, 2]}', '{"x": 2, "z": {"k": null}}', "{}"]),
        "l": random.choice(['[{"x": 1}, {"x": 2, "w": "q"}]', "[]", "[null]"]),
        f"rare{random.randrange(99)}": '[1, {"deep": "a"}]',
    }
    members = [f'"{name}": {value}' for name, value in fields.items() if random.random() < 0.8]
    return "{" + ", ".join(members) + "}" if random.random() < 0.95 else None


# Spark chooses a file's columns by so many rows.
SAMPLED_ROWS = 4096
MISFITS = ['{"n": "x", "d": 1e0, "o": 3, "l": [1, {"x": "y"}]}', "[1]", "null", '{"o": {"y": {}}}']


@pytest.fixture(scope="module")
def shredded(check, tmp_path_factory):
    random, tmp_path = Random(2), tmp_path_factory.mktemp("shredded")
    texts = [record(random) for _ in range(SAMPLED_ROWS)] + MISFITS
    table = pa.table({"id": range(len(texts)), "j": texts})
    pq.write_table(table, tmp_path / "texts")
    times = "'a', date_add(DATE'2020-01-01', int(id)), 'b', float(id / 8), 'c', unhex(id)"
    times += ", 't', timestamp_micros(id), 'u', timestamp_ntz'2021-03-14 02:30'"
    columns = ["id", "parse_json(j) AS v", f"to_variant_object(named_struct({times})) AS t"]
    columns += ["named_struct('v', parse_json(string(id))) AS s"]
    frame = check.spark.read.parquet(str(tmp_path / "texts")).coalesce(1)
    frame.selectExpr(*columns).write.parquet(str(tmp_path / "out"))
    assert "typed_value" in str(pq.read_schema(next((tmp_path / "out").glob("*.parquet"))))
    return f"parquet.`{tmp_path / 'out'}`"


@with_colons
@pytest.mark.smoke
def test_shredded_variants_are_put_together_as_in_spark(check, shredded):
    sql = f"SELECT * FROM {shredded}"
    assert encoded(check, sql, outcome.STRICT) == encoded(check, sql, outcome.SPARK)


@with_colons
def test_paths_that_are_pushed_into_a_scan(check, shredded):
    wanted = {"n": ["long"], "d": ["decimal(20, 3)", "string", "double"], "s": ["string", "int"]}
    wanted |= {"f": ["float"], "b": ["int"], "o": ["string", "struct<x: int, q: int>"]}
    wanted |= {"o.y": ["array<int>"], "l[1].w": ["string"], "rare7[1].deep": ["string"]}
    paths = [f"try_variant_get(v, '$.{at}', '{to}')" for at in wanted for to in wanted[at]]
    paths += ["t:a::timestamp", "t:b::double", "t:c::binary", "t:t::long", "t:u::date", "s.v::int"]
    check.in_ferro(f"SELECT id, to_json(v:l), {', '.join(paths)} FROM {shredded}")
    check.in_ferro(f"SELECT count(v) FROM {shredded}")
    failing = f"SELECT v:o::int FROM {shredded}"
    got, expected = (outcome.run(check.spark, failing, it) for it in (outcome.FERRO, outcome.SPARK))
    assert got.condition == expected.condition


@with_colons
def test_damaged_bytes_give_sparks_outcome(check, tmp_path):
    random = Random(1)
    sound = check.spark.sql(
        """SELECT parse_json('{"a": [1.5, "xy", {"b": 300}], "b": 1e0}')"""
    ).head()[0]
    conf = {
        "spark.sql.variant.pushVariantIntoScan": "false",
        "spark.sql.variant.allowReadingShredded": "false",
    }
    for number in range(25):
        parts = {"value": bytearray(sound.value), "metadata": bytearray(sound.metadata)}
        victim = parts[random.choice(["value", "value", "metadata"])]
        victim[random.randrange(len(victim))] ^= 1 << random.randrange(8)
        kind = pa.struct([pa.field(name, pa.binary(), nullable=False) for name in parts])
        path = tmp_path / f"{number}.parquet"
        pq.write_table(
            pa.table({"v": pa.array([{k: bytes(v) for k, v in parts.items()}], kind)}), path
        )
        check.spark.read.schema("v variant").parquet(str(path)).createOrReplaceTempView("broken")
        sql = "SELECT try_variant_get(v, '$.a[2].b', 'int'), to_json(v:a), v::string FROM broken"
        with session.configured(check.spark, conf):
            got = outcome.run(check.spark, sql, outcome.FERRO)
            assert_same(outcome.run(check.spark, sql, outcome.SPARK), got)
