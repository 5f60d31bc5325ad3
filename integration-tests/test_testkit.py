"""The comparisons that every other test trusts."""

import math

import pytest

from testkit import cases
from testkit.outcome import Answer, Failure, difference
from tpcds import queries


def answer(*rows):
    return Answer("schema", [list(row) for row in rows])


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (answer([0.0]), answer([-0.0])),
        (answer([1.0]), answer([1.00001])),
        (answer([math.nan]), answer([None])),
        (answer([[1, 2]]), answer([[1]])),
        (answer([1], [1], [2]), answer([1], [2], [2])),
        (answer([1]), answer([1], [1])),
        (answer([1]), Answer("another schema", [[1]])),
        (answer(), Failure("Exception", "CONDITION", "message")),
        (Failure("Exception", "CONDITION", "one"), Failure("Exception", "CONDITION", "another")),
    ],
)
def test_differences_are_found(expected, got):
    assert difference(expected, got)
    assert difference(got, expected)


def test_order_and_last_bits_count_only_on_request():
    expected, got = answer([0.3, 2], [math.nan, 1]), answer([math.nan, 1], [0.1 + 0.2, 2])
    assert not difference(expected, got)
    assert difference(expected, got, ordered=True)
    assert difference(expected, got, tolerance=0)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT 1;",
        "-- query\nSELECT 1",
        "-- query\nSELECT 1\n-- query\nSELECT 2;",
        "-- query: sorted\nSELECT 1;",
        "-- conf: key\n-- query\nSELECT 1;",
    ],
)
def test_a_malformed_case_is_refused(text):
    with pytest.raises(ValueError, match=r"line \d|semicolon"):
        cases.parse(text)


def test_only_the_outermost_order_gets_tie_breakers():
    inner = "SELECT ')', rank() OVER (ORDER BY a) FROM (SELECT * FROM t ORDER BY b LIMIT 1)"
    assert queries.break_ties(inner, 2) is None
    extended = queries.break_ties(f"{inner} ORDER BY c -- (note\nLIMIT 9", 2)
    assert " ".join(extended.split()) == f"{inner} ORDER BY c -- (note , 1, 2 LIMIT 9"
