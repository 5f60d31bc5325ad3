"""Every query of every file in cases/, in the format that docs/testing.md describes."""

from functools import cache
from pathlib import Path

import pytest

import versions
from checks import assert_same
from testkit import cases, outcome, session
from testkit.outcome import Answer, Failure

CASES = {
    path.stem: cases.parse(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("cases").glob("*.sql"))
}


SMOKE = {
    "ansi_and_or_short_circuit",
    "join_outer_conditions",
    "unicode_case_substring",
    "window_interval_frames",
    "draws",
    "text_json_schemas",
    "version_differences",
    "version_differences_legacy",
}


@pytest.fixture(scope="module")
def session_for(spark, tmp_path_factory):
    @cache
    def create(name):
        own = session.fork(spark)
        for key, value in CASES[name].settings.items():
            own.conf.set(key, value)
        for table, sql in CASES[name].tables.items():
            session.create_table(own, table, sql, tmp_path_factory.mktemp(table))
        return own

    return create


@pytest.mark.parametrize(
    ("name", "query"),
    [
        pytest.param(
            name, query, id=f"{name}:{number}", marks=[pytest.mark.smoke] * (name in SMOKE)
        )
        for name, case in CASES.items()
        for number, query in enumerate(case.queries, 1)
    ],
)
def test_case(session_for, name, query):
    with versions.skip_if_spark_cannot():
        spark = session_for(name)
    print(query)
    with session.configured(spark, session.ONE_SCAN_TASK if query.error else {}):
        expected = outcome.run(spark, query.sql, outcome.SPARK)
        got, fallback = outcome.run_on_ferro(spark, query.sql)
        by_default = outcome.run(spark, query.sql, outcome.DEFAULTS)

    if not versions.IS_MAIN:  # The directives describe the main version.
        versions.assert_agree(query, expected, got, fallback)
        return

    if query.error:
        assert isinstance(expected, Failure), "plain Spark does not raise"
        assert f"{expected.condition or expected.exception}.".startswith(f"{query.error}.")
    else:
        assert isinstance(expected, Answer), expected
    assert_same(expected, got, query.ordered)
    assert_same(expected, by_default, query.ordered)

    if query.fallback:
        assert fallback, "the query is marked as a fallback, but it runs wholly in Ferro"
        assert query.fallback.lower() in fallback.lower()
    else:
        assert fallback is None, fallback
        assert isinstance(got, Failure) or not got.plan().on_spark()
