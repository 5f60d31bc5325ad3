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


@pytest.mark.smoke
def test_the_bytes_are_sparks(check, documents):
    sql = f"SELECT v, variant_get(v, '$.a'), variant_get(v, '$[1]') FROM {documents} ORDER BY id"

    def encoded(settings):
        with session.configured(check.spark, settings):
            rows = check.spark.sql(sql).collect()
        return [[v and (bytes(v.value), bytes(v.metadata)) for v in row] for row in rows]

    assert encoded(outcome.STRICT) == encoded(outcome.SPARK)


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


@with_colons
def test_sparks_reader_and_writer_exchange_variants_with_ferro(check, documents, tmp_path):
    typed = "named_struct('a', date_add(DATE'2020-01-01', int(id)), 'b', float(id / 7))"
    rows = f"SELECT id, v, array(v) AS vs, to_variant_object({typed}) AS t FROM {documents}"
    with session.configured(check.spark, outcome.FERRO):
        check.spark.sql(f"{rows} DISTRIBUTE BY id").write.parquet(str(tmp_path / "out"))
    shown = "SELECT id, to_json(v), to_json(vs), t:a::timestamp, t:b::double, to_json(t) FROM ({})"
    stored = f"SELECT /*+ REPARTITION(3) */ * FROM parquet.`{tmp_path / 'out'}`"
    expected = outcome.run(check.spark, shown.format(rows), outcome.SPARK)
    got = outcome.run(check.spark, shown.format(stored), outcome.FERRO)
    assert_same(expected, got)
    assert got.plan().find("GpuProject")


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
