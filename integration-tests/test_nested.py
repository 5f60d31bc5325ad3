"""Seeded random structs, arrays and maps, through every function and every operator."""

from random import Random

import pytest

from checks import NO_BROADCAST
from differential.values import FLOATS, INTEGERS, SqlType, random_value
from testkit import outcome, session

# A type is a flat `SqlType`, `[element]`, `(field, ...)` or `{key: value}`.
TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE = map(SqlType, [*INTEGERS, *FLOATS])
BOOLEAN, STRING, BINARY, DATE = map(SqlType, ["boolean", "string", "binary", "date"])
NARROW, WIDE = SqlType("decimal", 9, 2), SqlType("decimal", 38, 10)
ROWS = 70  # more than the host interprets together


def name_of(of):
    match of:
        case [*fields] if isinstance(of, tuple):
            return f"STRUCT<{', '.join(f'f{i}: {name_of(f)}' for i, f in enumerate(fields))}>"
        case [element]:
            return f"ARRAY<{name_of(element)}>"
        case dict():
            return "MAP<{}, {}>".format(*map(name_of, *of.items()))
    return str(of)


def constant(random, of):
    """Small values repeat, so that they are found, grouped and joined."""
    if random.random() < 0.12:
        return "NULL"
    count = random.choice([0, 1, 1, 2, 3, 5])
    match of:
        case [*fields] if isinstance(of, tuple):
            return f"struct({', '.join(constant(random, field) for field in fields)})"
        case [element]:
            return f"array({', '.join(constant(random, element) for _ in range(count))})"
        case dict():
            [(key, value)] = of.items()
            keys = dict.fromkeys(random_value(random, key, 0) for _ in range(count))
            return f"map({', '.join(f'{key.literal(k)}, {constant(random, value)}' for k in keys)})"
    if of in (FLOAT, DOUBLE) and random.random() < 0.5:
        return of.literal(random.choice(["0.0", "-0.0", "NaN"]))
    return of.literal(random_value(random, of, 0.2))


def create_table(check, folder, name, seed, **columns):
    """Each column picks its values from a constant, by `id`. Columns differ in their periods."""
    random = Random(seed)
    select = ["CAST(id AS INT) AS id"]
    for period, (column, of) in enumerate(columns.items(), 17):
        values = (f"CAST({constant(random, of)} AS {name_of(of)})" for _ in range(period))
        select.append(f"array({', '.join(values)})[id % {period}] AS {column}")
    rows = f"SELECT {', '.join(select)} FROM range(0, {ROWS}, 1, 1)"
    session.create_table(check.spark, name, rows, folder)


# Over arrays `a` and `b`, a value `x` of their element type, and a small integer `i`.
FUNCTIONS = """
    struct(x, a, i); array(x, get(a, 0)); size(a); get(a, i); try_element_at(a, nullif(i, 0))
    array_contains(a, x); array_position(a, x); array_remove(a, x); array_min(a); array_max(a)
    sort_array(a); sort_array(a, false); array_sort(a); sort_array(array_compact(a))
    array_distinct(concat(a, b, a)); array_union(a, b); array_intersect(a, b); array_except(a, b)
    arrays_overlap(a, b); arrays_zip(a, b).b; reverse(a); flatten(array(a, b))
    slice(a, nullif(i, 0), 2); array_insert(a, nullif(i, 0), x); array_append(a, x)
    array_prepend(a, x); array_repeat(x, i); sort_array(flatten(array_repeat(concat(a, b), 20)))
    transform(a, (e, n) -> struct(e, x, n + i)); filter(a, (e, n) -> e > x OR n = i)
    exists(a, e -> e = x); forall(a, e -> e <= x); zip_with(a, b, (p, q) -> least(p, q))
    transform(a, p -> filter(b, q -> q < p)); aggregate(a, x, (best, e) -> greatest(best, e))
    a = b; a < b; a <=> b; a IN (b, array(x)); greatest(a, b); struct(x, a) >= struct(get(b, 0), b)
    hash(i, a, struct(x, b)); xxhash64(a, x); CAST(struct(a, x) AS STRING)
    map_entries(m); map_keys(m); map_values(m); m[x]; map_contains_key(m, x); CAST(m AS STRING)
    map_entries(map_concat(m, map_from_entries(pairs)))
    map_entries(map_filter(m, (k, v) -> k = x OR v = i))
    map_entries(map_zip_with(m, map_from_entries(pairs), (k, l, r) -> l - r))
    map_values(transform_values(m, (k, v) -> k))
    map_entries(transform_keys(m, (k, v) -> coalesce(least(k, x), k)))
    map_entries(IF(x IS NULL, NULL, map(x, a, coalesce(get(a, 0), x), b)))
"""


@pytest.mark.parametrize("element", [DOUBLE, STRING, (FLOAT, WIDE, [BINARY], BOOLEAN)], ids=name_of)
def test_functions(check, tmp_path, element):
    create_table(check, tmp_path, "random_arrays", 1, a=[element], b=[element], x=element)
    functions = [f for line in FUNCTIONS.strip().splitlines() for f in line.split(";")]
    columns = ", ".join(f"{function} AS c{n}" for n, function in enumerate(functions))
    check.in_ferro(
        f"""SELECT id, {columns} FROM (
              SELECT *, id % 13 - 6 AS i, map_from_arrays(keys, transform(keys, (k, n) -> n)) AS m
              FROM (SELECT *, array_compact(a) AS keys,
                      transform(array_compact(b), e -> struct(e, -1)) AS pairs
                    FROM random_arrays)) ORDER BY id""",
        {"spark.sql.mapKeyDedupPolicy": "LAST_WIN"},
        ordered=True,
    )


# Over keys `k` and `j` of one type, and a `load` of any type.
OPERATORS = [
    "SELECT /*+ REPARTITION(5, k, id) */ id, load FROM t WHERE k >= j OR j IS NULL",
    "SELECT /*+ REPARTITION(3) */ * FROM (SELECT k, load FROM t UNION ALL SELECT j, load FROM t)",
    "SELECT k, count(*), count(DISTINCT j), hash(min(j)), hash(max(j)), max(id) FROM t GROUP BY k",
    "SELECT /*+ BROADCAST(r) */ l.id, r.id, r.load FROM t l LEFT JOIN t r ON l.k = r.j",
    "SELECT /*+ MERGE(r) */ l.load, r.id FROM t l FULL JOIN t r ON l.k <=> r.j AND l.j < r.k",
    "SELECT k FROM t EXCEPT ALL SELECT j FROM t WHERE id < 30",
    """SELECT id, rank() OVER (ORDER BY k DESC), lag(load) OVER (PARTITION BY k ORDER BY j, id),
         hash(max(j) OVER (PARTITION BY k ORDER BY j)) FROM t""",
]
SORTS = ["SELECT * FROM t ORDER BY k DESC NULLS FIRST, j, id", "FROM t ORDER BY j, id LIMIT 20"]


def test_operators(check, tmp_path):
    key, load = [(DOUBLE, [STRING], WIDE)], {STRING: ([[BIGINT]], {INT: NARROW}, DATE)}
    create_table(check, tmp_path, "random_keys", 2, k=key, j=key, load=load)
    settings = {**NO_BROADCAST, "spark.sql.adaptive.enabled": "false"}
    for query in [*OPERATORS, *SORTS]:
        check.in_ferro(f"WITH t AS (FROM random_keys) {query}", settings, ordered=query in SORTS)


def test_rows_land_in_sparks_partitions(check, tmp_path):
    create_table(check, tmp_path, "random_keys", 3, k=[(FLOAT, STRING)], m={STRING: [WIDE]})
    shuffled = "SELECT /*+ REPARTITION(7, k, m) */ * FROM random_keys"
    plan = check.mixed(f"SELECT id, spark_partition_id() FROM ({shuffled})")
    assert not plan.find("Exchange")


def test_the_widest_and_the_deepest(check):
    fields = ["CAST(id % 3 AS TINYINT)", "IF(id = 2, NULL, id * 1.5BD * 1e20BD)", "array(-id)"] * 50
    deepest = "array(struct(" * 8 + "CAST(id AS SMALLINT) % 4S" + "))" * 8
    check.in_ferro(
        f"""SELECT w, w.col149, d FROM (
              SELECT /*+ REBALANCE */ struct({", ".join(fields)}) AS w, {deepest} AS d
              FROM range(9))
            ORDER BY d, w DESC""",
        ordered=True,
    )


def test_show(check):
    sql = "SELECT map(id, array(struct(id / 2, NULL), NULL)), array(string(id)) FROM range(2)"

    def shown(mode):
        with session.configured(check.spark, mode):
            return check.spark.sql(sql)._show_string(truncate=False)

    assert shown(outcome.STRICT) == shown(outcome.SPARK)
