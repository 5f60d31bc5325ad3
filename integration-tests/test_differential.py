"""A brief run of the differential tester, and its shrinking."""

from dataclasses import replace

from differential.campaign import Campaign, trials
from differential.trial import Bench
from testkit import cases, outcome


def test_random_queries_agree(spark):
    campaign = Campaign(seed=0, queries=300, threads=2, max_failures=2)
    campaign.run(spark)
    assert not campaign.failures, "\n".join(campaign.failures)
    assert campaign.rejected <= 0.02 * campaign.queries, campaign
    assert campaign.in_ferro >= 0.8 * campaign.agreed, campaign.fallbacks.most_common(5)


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
