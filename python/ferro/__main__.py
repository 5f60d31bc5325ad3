"""Ferro runs unchanged Spark SQL on an NVIDIA GPU."""

import argparse
import sys
from pathlib import Path

from ferro import FerroError, __version__, benchmark, doctor, dry_run, jars, submit


def main() -> int:
    parser = argparse.ArgumentParser(prog="ferro", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    add("doctor", help="check Java, Spark, the NVIDIA driver and the GPU, and try a query")
    add("jar", help="print the path of the jar, for spark-submit")
    job = add("dry-run", help="run a job on plain Spark, and report what Ferro would run")
    job.add_argument("script", type=Path, help="a Python script that builds a SparkSession")
    job.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
    report = add("report", help="say where a job's time went, and how much of it Ferro can take")
    report.add_argument("event_log", help="an application's file or folder, as a path or a URL")
    add("serve", help="start a Spark Connect server with Ferro; takes spark-submit's options")
    add("tpcds", help="time TPC-DS on plain Spark and on Ferro; see `ferro tpcds --help`")

    try:
        if sys.argv[1:2] == ["tpcds"]:  # which has a parser of its own
            return benchmark.main(sys.argv[2:])
        if sys.argv[1:2] == ["serve"]:
            submit.serve(sys.argv[2:])
        args = parser.parse_args()
        if args.command == "report":
            return submit.report(args.event_log)
        if args.command == "doctor":
            return doctor.main()
        if args.command == "jar":
            print(jars.jar())
        else:
            dry_run.run_job(args.script, args.arguments)
    except FerroError as error:
        sys.exit(f"ferro: {error}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
