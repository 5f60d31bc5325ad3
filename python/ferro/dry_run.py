"""What Ferro would do with a job, while Spark runs it alone."""

from __future__ import annotations

import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ferro.builder import DRY_RUN, PLUGIN, is_dry, prepare
from ferro.errors import FerroError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_OTHER_JOBS = (
    "For a job that starts Spark in another way, give spark-submit "
    f'--jars "$(ferro jar)" --conf spark.plugins={PLUGIN} --conf {DRY_RUN}=true'
)


def dry_run_report(spark: SparkSession) -> str:
    """The report on the queries that have run so far. Spark prints it too, when it stops."""
    if is_dry(dict(spark.sparkContext.getConf().getAll())):
        jvm: Any = spark._jvm
        return str(jvm.io.ferro.dryrun.DryRun.report())
    raise FerroError("This is no dry run. Start Spark with ferro.enable(builder, dry_run=True).")


def run_job(script: Path, arguments: list[str]) -> None:
    """Runs a script as `python` would, with a dry run in each session that it builds."""
    if not script.is_file():
        raise FerroError(f"{script} is no file. `ferro dry-run` takes a Python script.")
    from pyspark.sql import SparkSession

    sparks_own = SparkSession.Builder.getOrCreate
    observed = False

    def get_or_create(builder: SparkSession.Builder) -> SparkSession:
        nonlocal observed
        try:
            prepare(builder.config(DRY_RUN, "true"))
        except FerroError as error:
            raise FerroError(f"{error} {_OTHER_JOBS}") from None
        observed = True
        return sparks_own(builder)

    SparkSession.Builder.getOrCreate = get_or_create  # type: ignore[method-assign,assignment]
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.resolve().parent))
    runpy.run_path(str(script), run_name="__main__")
    if not observed:
        raise FerroError(f"{script} built no SparkSession, so there is no report. {_OTHER_JOBS}")
