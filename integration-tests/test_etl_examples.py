"""The ETL jobs of examples/, on little data."""

import shutil

import pytest

from examples import etl_engine
from testkit import outcome, session

# Their work is the driver's, or that of the operator which they wrap.
WIRING = {"AdaptiveSparkPlan", "AQEShuffleRead", "Execute InsertIntoHadoopFsRelationCommand"}


@pytest.mark.parametrize("job", etl_engine.JOBS)
def test_a_job_runs_wholly_in_ferro_and_writes_what_spark_does(spark, tmp_path, job):
    etl_engine.generate(spark, job, 3000, tmp_path)
    with session.configured(spark, outcome.SPARK):
        expected = etl_engine.run(spark, job, tmp_path, tmp_path / "spark")
    # Ferro finds an earlier run's output, which it must replace.
    shutil.copytree(tmp_path / "spark", tmp_path / "ferro")
    with session.configured(spark, outcome.STRICT):
        got = etl_engine.run(spark, job, tmp_path, tmp_path / "ferro")

    assert got.checksum == expected.checksum
    assert int(got.checksum.split()[0]) > 100
    assert {name for name, _ in got.operators if not name.startswith("Gpu")} <= WIRING
    assert any("time" in times for _, times in got.operators)
