"""A scan leaves out the row groups that hold none of a join's keys."""

from random import Random

import pytest

from checks import stage_totals
from testkit import outcome, session

ROWS = 20_000
KEYS = {
    "small": "int({} DIV 10)",
    "large": "({} DIV 10) * 5000000000",
    "day": "date_from_unix_date(int({} DIV 10))",
    "word": "string({} DIV 10)",
}


def keys_of(number):
    """Every seventh is null."""
    columns = (
        f"IF({number} % 7 = 0, NULL, {key.format(number)}) AS {name}" for name, key in KEYS.items()
    )
    return ", ".join(columns)


@pytest.fixture(scope="module")
def ordered(check, tmp_path_factory):
    """Ascending keys, from below zero, in row groups of a few hundred rows."""
    rows = f"SELECT id, {keys_of('id')} FROM range({-ROWS // 2}, {ROWS // 2}, 1, 2)"
    with session.configured(check.spark, {"parquet.block.size": "10000"}):
        session.create_table(check.spark, "ordered", rows, tmp_path_factory.mktemp("ordered"))


def joined(kind, key, numbers):
    few = f"SELECT {keys_of('n')} FROM (SELECT explode(array({', '.join(map(str, numbers))})) AS n)"
    return f"SELECT /*+ BROADCAST(few) */ * FROM ordered {kind} JOIN ({few}) few USING ({key})"


@pytest.mark.parametrize("seed", range(4))
def test_random_keys(check, ordered, seed):
    random = Random(seed)
    for kind in ["INNER", "LEFT SEMI", "LEFT", "LEFT ANTI"]:
        numbers = [random.randrange(-ROWS, ROWS) for _ in range(random.choice([1, 5, 40]))]
        check.in_ferro(joined(kind, random.choice(list(KEYS)), [0, *numbers]))


@pytest.mark.parametrize(
    ("key", "settings", "skips"),
    [
        ("small", {}, True),
        ("large", {}, True),
        ("day", {}, True),
        ("small", {"spark.sql.parquet.filterPushdown": "false"}, False),
    ],
)
def test_only_row_groups_with_a_key_are_read(check, ordered, key, settings, skips):
    sql = joined("INNER", key, [-9999, 7, 4321, 9999])
    check.in_ferro(sql, settings)
    _, read = stage_totals(
        check.spark,
        lambda: outcome.run(check.spark, sql, {**outcome.DEFAULTS, **settings}),
        "inputRecords",
    )
    assert 0 < read < ROWS / 4 if skips else read >= ROWS
