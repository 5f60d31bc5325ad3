"""The options and settings of a benchmark that runs plain Spark and Ferro side by side."""

import argparse
import os
from pathlib import Path

from testkit import session


def add_options(parser: argparse.ArgumentParser, jar: Path = session.JAR) -> None:
    add = parser.add_argument
    for option, engines in (("--conf", "both engines"), ("--ferro-conf", "Ferro only")):
        add(option, action="append", default=[], metavar="KEY=VALUE", help=f"for {engines}")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="(default: all)")
    add("--memory", default=f"{_memory_gib() // 2}g", help="Java heap (default: half the memory)")
    add("--jar", type=Path, default=jar)


def spark_settings(args: argparse.Namespace, own: session.Settings) -> dict[str, str]:
    """`own` are the benchmark's, which the user's override."""
    return {
        "spark.master": f"local[{args.cores}]",
        "spark.driver.memory": args.memory,
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:ReservedCodeCacheSize=512m",
        **own,
        **dict(map(session.parse_setting, args.conf)),
    }


def ferro_settings(args: argparse.Namespace, own: session.Settings, strict: bool) -> dict[str, str]:
    return {
        **spark_settings(args, own),
        **session.plugin(args.jar.resolve()),
        "spark.ferro.strict": str(strict).lower(),
        "spark.ferro.fileCache": "false",  # no query may profit from the one before
        **dict(map(session.parse_setting, args.ferro_conf)),
    }


def _memory_gib() -> int:
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and limit.read_text().strip().isdigit():
        size = min(size, int(limit.read_text()))
    return max(2, size >> 30)
