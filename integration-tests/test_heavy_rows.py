"""With all but the lightest rows taken for heavy, small tables test the ways of huge values."""

from pathlib import Path

import pytest

from checks import assert_same, settings
from differential.campaign import Campaign
from testkit import cases, outcome, session
from testkit.process import spark_process

CASES = ["nested_functions", "nested_legacy", "fold_out_of_memory", "text_json_schemas"]


def check_cases(spark, folder):
    for name in CASES:
        case = cases.parse(
            Path(__file__).with_name("cases").joinpath(f"{name}.sql").read_text("utf-8")
        )
        with session.configured(spark, {**case.settings, **session.ONE_SCAN_TASK}):
            for table, sql in case.tables.items():
                session.create_table(spark, table, sql, folder)
            for query in case.queries:
                expected = outcome.run(spark, query.sql, outcome.SPARK)
                assert_same(expected, outcome.run(spark, query.sql, outcome.FERRO), query.ordered)


def check_random_queries(spark):
    campaign = Campaign(seed=1, queries=50)
    campaign.run(spark)
    assert campaign.in_ferro and not campaign.failures, "\n".join(campaign.failures)


@pytest.mark.slow
def test_heavy_rows_give_the_same_answers(monkeypatch, tmp_path):
    monkeypatch.setenv("FERRO_TEST_FAULTS", "heavy-rows")
    with spark_process(settings()) as process:
        process.call(check_cases, tmp_path)
        process.call(check_random_queries)
