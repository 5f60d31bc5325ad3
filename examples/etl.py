"""Runs three ETL jobs on plain Spark and then wholly in Ferro, and compares outputs and times."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from testkit import engines, session  # isort: skip

from examples import etl_engine
from examples.etl_engine import JOBS, Run
from testkit.process import SparkError, SparkProcess, spark_process
from tpcds.data import create_once

ENGINES = ["spark", "ferro"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m examples.etl", description=__doc__)
    add = parser.add_argument
    add("--rows", type=int, default=1_000_000, help="of each job's input (default: 1000000)")
    add("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS), help="(default: all)")
    add("--engines", nargs="+", choices=ENGINES, default=ENGINES, help="(default: both)")
    add("--repeat", type=int, default=1, help="runs of each job in one JVM; the last one counts")
    add("--metrics", action="store_true", help="print the times of Ferro's operators")
    add("--data", type=Path, help="keep the inputs in this folder, and reuse those that it has")
    engines.add_options(parser)
    args = parser.parse_args()
    if min(args.rows, args.repeat, args.cores) < 1:
        parser.error("--rows, --repeat and --cores must be positive")
    return args


def settings(args: argparse.Namespace, engine: str) -> dict[str, str]:
    own = {"spark.sql.session.timeZone": "UTC", "spark.sql.shuffle.partitions": str(4 * args.cores)}
    if engine == "spark":
        return engines.spark_settings(args, own)
    return engines.ferro_settings(args, own, strict=True)


def generate(args: argparse.Namespace, inputs: dict[str, Path]) -> None:
    """In a JVM of its own, so that neither engine starts warm."""
    if all(folder.exists() for folder in inputs.values()):
        return
    with spark_process(settings(args, "ferro" if "ferro" in args.engines else "spark")) as spark:
        for job, folder in inputs.items():
            _generate_once(spark, job, args.rows, folder)


def _generate_once(spark: SparkProcess, job: str, rows: int, folder: Path) -> None:
    create_once(folder, lambda draft: spark.call(etl_engine.generate, job, rows, draft))


def run_jobs(
    args: argparse.Namespace, engine: str, inputs: dict[str, Path], target: Path
) -> dict[str, Run | None]:
    """A job that fails gives None."""
    runs: dict[str, Run | None] = {}
    with spark_process(settings(args, engine)) as spark:
        if engine == "ferro":
            print(f"Ferro runs on: {spark.call(session.device)}", flush=True)
        for job in [job for job in inputs for _ in range(args.repeat)]:
            shutil.rmtree(target, ignore_errors=True)
            try:
                runs[job] = run = spark.call(etl_engine.run, job, inputs[job], target)
            except SparkError as error:
                runs[job] = None
                print(f"{engine}: {job} failed: {error}", flush=True)
                continue
            print(f"{engine}: {job}, {run.seconds:.2f} s, {run.checksum}", flush=True)
            for name, times in run.operators if args.metrics and engine == "ferro" else []:
                print(f"    {name:32}", ", ".join(f"{key} {value}" for key, value in times.items()))
    return runs


def compare(on_spark: dict[str, Run | None], in_ferro: dict[str, Run | None]) -> bool:
    """Prints a table, and says whether all outputs are equal."""
    print("\n| Job | Spark | Ferro | Ratio | Output |\n|---|---:|---:|---:|---|")
    all_equal = True
    for job, spark in on_spark.items():
        if spark and (ferro := in_ferro[job]):
            equal = spark.checksum == ferro.checksum
            times = f"{spark.seconds:.2f} s | {ferro.seconds:.2f} s"
            ratio = spark.seconds / ferro.seconds
            print(f"| {job} | {times} | {ratio:.1f} | {'equal' if equal else 'DIFFERENT'} |")
            all_equal &= equal
        else:
            print(f"| {job} | | | | FAILED |")
    return all_equal


def main(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ferro-etl-") as scratch:
        data = (args.data or Path(scratch)).resolve()
        inputs = {job: data / f"{job}-{args.rows}" for job in args.jobs}
        generate(args, inputs)
        target = Path(scratch, "output")
        runs = [run_jobs(args, name, inputs, target) for name in ENGINES if name in args.engines]
    all_equal = len(runs) == 1 or compare(*runs)
    return 0 if all_equal and all(all(of_engine.values()) for of_engine in runs) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(parse_arguments()))
    except (ValueError, FileNotFoundError, SparkError) as error:
        sys.exit(f"examples.etl: {error}")
