"""A brief run of the differential tester, and its shrinking."""

import os
from dataclasses import replace
from random import Random

import versions
from differential import traps
from differential.campaign import Campaign, trials
from differential.queries import Select
from differential.syntax import text
from differential.trial import Bench, Trial
from testkit import cases, outcome, session


def test_random_queries_agree(spark):
    campaign = Campaign(seed=0, queries=300, threads=2, max_failures=2)
    campaign.run(spark)
    assert not campaign.failures, "\n".join(campaign.failures)
    # An older Spark lacks some of the functions.
    share = 0.02 if versions.IS_MAIN else 0.25 if session.SPARK == "3.5" else 0.2
    assert campaign.rejected <= share * campaign.queries, campaign
    assert campaign.in_ferro >= 0.8 * campaign.agreed, campaign.fallbacks.most_common(5)


def test_failing_values_count_only_where_spark_looks(spark, tmp_path):
    bench, random = Bench(spark, tmp_path), Random(0)
    queries = [
        traps.trap(random) for _ in range(60 * int(os.environ.get("FERRO_FUZZ_ROUNDS", "1")))
    ]
    verdicts = [bench.run(Trial(traps.SETTINGS, [], Select(text(sql), {}))) for sql in queries]
    wrong = [
        f"{sql}\n{it.difference}"
        for sql, it in zip(queries, verdicts, strict=True)
        if it.difference
    ]
    assert not wrong, "\n\n".join(wrong)
    hidden = [it for it in verdicts if it.error is None and it.fallback is None]
    assert len(hidden) > len(queries) / 5


class RowLosingBench(Bench):
    """Stands for an engine that loses the rows of a left join."""

    def run(self, trial):
        verdict = super().run(trial)
        if verdict and "LEFT JOIN" in str(trial.select.node):
            empty = replace(verdict.spark, rows=[])
            return replace(verdict, difference=outcome.difference(verdict.spark, empty))
        return verdict


def test_a_difference_shrinks_to_a_small_case(spark, tmp_path):
    bench = RowLosingBench(spark, tmp_path)
    joins = (trial for trial in trials(1, 0) if "LEFT JOIN" in str(trial.select.node))
    trial, verdict = next((t, v) for t in joins if (v := bench.run(t)) and v.difference)
    small, verdict = bench.shrink(trial, verdict, attempts=100)
    assert verdict.difference
    assert len(str(small.select.node)) < len(str(trial.select.node))
    assert all(len(table.rows) <= 1 for table in small.tables)
    assert cases.parse(str(small.case())) == small.case()
