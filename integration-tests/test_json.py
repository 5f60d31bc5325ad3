"""Random documents, sound and damaged, read by random schemas."""

import json
from random import Random

import pytest

import versions
from checks import with_stages
from testkit import outcome, session
from testkit.plan import odd_rows

FLAT = "boolean tinyint smallint int bigint float double decimal(7,2) decimal(30,9) string date"
TYPES = [*FLAT.split(), "timestamp", "timestamp_ntz"]
NAMES = ["a", "b", "é", "A b"]
NUMBERS = (
    "0 -0 1 -7 127 128 255 70000 2147483648 9223372036854775808 1.0 -0.0 2.675 1e2 1E-50 1e400"
)
TEXTS = ["", "x", "é😀\n", "\ud800", "12.345", "1,000", "NaN", "true", "2021-02-28", "2021-02-30"]
TEXTS += [
    "2021-03-14T02:30:00",
    "0001-01-01 00:00:00.1234567Z",
    "2021-3-4",
    "2020-01-01T10:00:00+25:00",
]


def random_type(random, depth):
    """As SQL, and as a function that draws a value which mostly fits it."""
    kind = random.choice(["struct", "struct", "array", "map"]) if depth else random.choice(TYPES)
    if not depth:
        return kind, lambda: flat_value(random, kind)
    names = random.sample(NAMES, 3)
    parts = [random_type(random, random.randrange(depth)) for _ in names]

    def draw():
        if kind == "array":
            return "[" + ", ".join(parts[0][1]() for _ in range(random.randrange(4))) + "]"
        members = [
            json.dumps(names[at], ensure_ascii=random.random() < 0.5)
            + f" :{parts[at if kind == 'struct' else 0][1]()}"
            for at in random.sample(range(3), random.randrange(4))
        ]
        return "{" + ",\n".join(members) + "}"

    fields = ", ".join(f"`{name}`: {sql}" for name, (sql, _) in zip(names, parts, strict=True))
    inside = {"struct": fields, "array": parts[0][0], "map": f"string, {parts[0][0]}"}[kind]
    return f"{kind}<{inside}>", draw


def flat_value(random, kind):
    texts, numbers = [json.dumps(text) for text in TEXTS], NUMBERS.split()
    if kind == "timestamp_ntz":  # Spark fails on text that is none
        return json.dumps(
            random.choice(["2021-03-14T02:30:00", "1500-02-28 23:59:59.5", "2021-3-4"])
        )
    if random.random() < 0.15 and (versions.IS_MAIN or kind not in ("float", "double")):
        return random.choice([*texts, *numbers, "null", "null", "true", "[1.50, {}]"])
    if kind == "boolean":
        return random.choice(["true", "false"])
    return random.choice(texts if kind[:4] in ("stri", "date", "time") else numbers)


def damaged(random, text):
    at = random.randrange(len(text))
    return text[:at] + random.choice(["", *"'\",:]}\\\t0e"]) + text[at + random.randrange(2) :]


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.smoke), *range(1, 4)])
def test_random_documents(check, tmp_path, seed):
    random = Random(seed)
    schemas = [random_type(random, random.randint(1, 3)) for _ in range(8)]
    schemas += [
        (f"array<{kind}>", lambda kind=kind: f"[{flat_value(random, kind)}]") for kind in TYPES
    ]
    damages = [0 if "ntz" in sql else 0.2 for sql, _ in schemas]
    rows = []
    for number, (_, draw) in enumerate(schemas):
        texts = [
            damaged(random, draw()) if random.random() < damages[number] else draw()
            for _ in range(60)
        ]
        rows += [f"({number}, X'{text.encode().hex()}')" for text in texts]
    table = f"SELECT n, string(j) AS j FROM VALUES {', '.join(rows)} AS t(n, j)"
    session.create_table(check.spark, "documents", table, tmp_path)
    zone = {"spark.sql.session.timeZone": random.choice(["UTC", "America/Los_Angeles"])}
    for number, (sql, _) in enumerate(schemas):
        read = f"SELECT j, from_json(j, '{sql}') AS v FROM documents WHERE n = {number}"
        check.in_ferro(f"SELECT j, to_json(v), string(v) FROM ({read})", zone)
    check.in_ferro("SELECT j, json_tuple(j, 'a', 'é', 'A b') FROM documents")


def test_few_documents_get_every_core_as_all_may_be_odd(spark, tmp_path):
    own = session.fork(spark)
    rows = "SELECT to_json(named_struct('a', id / 7, 'b', md5(string(id)))) AS j FROM range(60000)"
    session.create_table(own, "misfits", rows, tmp_path)

    def most_tasks(column):
        sql = f"SELECT max({column}) FROM misfits"
        got, stages = with_stages(own, lambda: outcome.run(own, sql, outcome.STRICT))
        assert got.rows == outcome.run(own, sql, outcome.SPARK).rows
        return max(stage.numTasks() for stage in stages)

    assert most_tasks("length(j)") == 1
    assert most_tasks("from_json(j, 'b string').b") == 2


def test_a_field_of_another_kind_is_null_without_a_visit_to_spark(check, tmp_path):
    clear = ["true", "1.5", "-2e3", '[1, "]"]', '{"a": 1}']
    values = [*clear, *NUMBERS.split(), *map(json.dumps, [*TEXTS, "-INF", "Infinity", "7"])]
    values += ["'NaN'", '"\\u004eaN"']
    documents = [f'{{"a": {value}, "z": 1}}'.encode().hex() for value in values]
    rows = ", ".join(f"({at}, X'{text}')" for at, text in enumerate(documents))
    table = f"SELECT n, string(j) AS j FROM VALUES {rows} AS t(n, j)"
    session.create_table(check.spark, "kinds", table, tmp_path)
    for kind in [kind for kind in TYPES if "ntz" not in kind]:
        for more in ("", ", _corrupt_record string"):
            check.in_ferro(f"SELECT j, from_json(j, 'a {kind}, z int{more}') FROM kinds")
    reads = ", ".join(f"from_json(j, 'a {kind}, z int')" for kind in TYPES)
    plan = check.in_ferro(f"SELECT {reads} FROM kinds WHERE n < {len(clear)}")
    assert odd_rows(check.spark, plan) == 0
    check.raises(
        "MALFORMED_RECORD",
        "SELECT from_json(j, 'a int', map('mode', 'FAILFAST')) FROM kinds WHERE n = 0",
    )
