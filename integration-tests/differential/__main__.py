"""Runs random queries on plain Spark and on Ferro, and prints a small case for each difference."""

import argparse
import math
import sys

from differential.campaign import Campaign
from testkit import session


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0)
    add("--queries", type=int, default=1000)
    add("--threads", type=int, default=1, help="they share a JVM, and do not change the queries")
    add("--seconds", type=float, default=math.inf, help="start no query after this long")
    add("--max-failures", type=int, default=10, help="stop after so many differences")
    add("--shrink", type=int, default=150, help="the most runs to spend on shrinking a difference")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    campaign = Campaign(
        args.seed, args.queries, args.threads, args.seconds, args.max_failures, args.shrink
    )
    size = {
        "spark.master": f"local[{2 * args.threads}]",
        "spark.driver.memory": f"{2 + args.threads // 2}g",
    }
    spark = session.start({**session.TINY_DATA, **session.plugin(), **size, **dict(args.conf)})
    print(f"Ferro runs on: {session.device(spark)}", flush=True)
    campaign.run(spark)
    spark.stop()
    for reason, count in campaign.fallbacks.most_common(10):
        print(f"{count} fell back: {reason}")
    print(campaign)
    return 1 if campaign.failures or not campaign.agreed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"differential: {error}")
