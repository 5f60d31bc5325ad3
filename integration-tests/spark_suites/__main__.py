"""Runs Spark's own Scala suites with the plugin on. A test that passes only without Ferro is a
fault, unless `plan_nodes.txt` says that it asserts nothing but Spark's own plan nodes."""

import argparse
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from spark_suites.runner import FERRO, WHOLE_SUITE, Test, run
from testkit import ROOT, session

HERE = Path(__file__).parent
PASSES = "pass"
SPARKS_OWN = "fail without Ferro too"
FAULTS = "faults"


def lines(name: str) -> list[str]:
    text = (HERE / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def listed_reason(test: Test) -> str | None:
    """The list has reasons, under each suites, and under each of those the names of tests."""
    reason = suite = ""
    for line in lines("plan_nodes.txt"):
        if not line.startswith(" "):
            reason = line
        elif not line.startswith("    "):
            suite = line.strip()
        elif test.suite.split(".")[-1] == suite and fnmatchcase(test.name, line.strip()):
            return reason
    return None


def judge(suite: str, settings: session.Settings) -> list[tuple[Test, str]]:
    tests = run(suite, settings)
    doubtful = [test.name for test in tests if test.failure and not listed_reason(test)]
    on_spark = run(suite, {}, doubtful) if doubtful else []
    fail_anyway = {test.name for test in on_spark if test.failure} - {WHOLE_SUITE}

    def verdict(test: Test) -> str:
        if test.failure is None:
            return PASSES
        return listed_reason(test) or (SPARKS_OWN if test.name in fail_anyway else FAULTS)

    verdicts = [(test, verdict(test)) for test in tests]
    counts = Counter(verdict for _, verdict in verdicts)
    print(f"{suite}: {counts[PASSES]} of {len(tests)} pass, {counts[FAULTS]} faults", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m spark_suites", description=__doc__)
    add = parser.add_argument
    add("--jobs", type=int, default=os.cpu_count() or 1, help="JVM processes")
    add("--suites", default="", metavar="REGEX", help="only the suites whose name has a match")
    add("--report", type=Path, default=ROOT / "dist" / "spark-suites.txt")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()
    suites = [suite for suite in lines("suites.txt") if re.search(args.suites, suite)]
    if not suites or args.jobs < 1:
        parser.error("there must be a suite that matches, and at least one job")

    counts: Counter[str] = Counter()
    args.report.parent.mkdir(parents=True, exist_ok=True)
    with args.report.open("w", buffering=1) as report, ThreadPoolExecutor(args.jobs) as pool:
        for verdicts in pool.map(lambda suite: judge(suite, FERRO | dict(args.conf)), suites):
            counts.update(verdict for _, verdict in verdicts)
            for test, verdict in verdicts:
                if test.failure:
                    report.write(f"== {test.suite} | {test.name} | {verdict}\n{test.failure}\n\n")
    for verdict, count in [*counts.most_common(), ("in all", counts.total())]:
        print(f"{count:6} {verdict}")
    print(f"Each failure is in {args.report}")
    return 1 if counts[FAULTS] else 0


if __name__ == "__main__":
    sys.exit(main())
