"""Times scans through S3A from a server on loopback, and counts what they ask of it."""

import argparse
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import object_store
from testkit import outcome, session

COLUMNS = [f"c{number}" for number in range(40)]
QUERIES = {
    "All columns": f"SELECT sum(hash({', '.join(COLUMNS)})) FROM wide",
    "Every second column": f"SELECT sum(hash({', '.join(COLUMNS[::2])})) FROM wide",
    "One column": "SELECT sum(c9) FROM wide",
    "`LIMIT 5`": "SELECT * FROM wide LIMIT 5",
}


def parquet(seed: int, rows: int, groups: int) -> bytes:
    """Its columns take from under 1 to 8 bytes a row."""
    random, out = np.random.default_rng(seed), io.BytesIO()
    columns = {
        name: random.integers(0, 1 << (2 + 3 * at % 60), rows) for at, name in enumerate(COLUMNS)
    }
    pq.write_table(pa.table(columns), out, row_group_size=rows // groups)
    return out.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.store_scans", description=__doc__)
    parser.add_argument("--files", type=int, default=16, help="each has 4 row groups and 11 MB")
    parser.add_argument("--latency", type=float, default=0.03, help="seconds for each request")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, object_store.running(Path(folder)) as store:
        for number in range(args.files):
            store.put(f"wide/{number}.parquet", parquet(number, 40_000, 4))
        spark = session.start({"spark.driver.memory": "4g", **session.plugin(), **store.settings()})
        spark.read.parquet(f"s3a://{object_store.BUCKET}/wide").createOrReplaceTempView("wide")
        store.latency = args.latency
        print(f"Ferro runs on: {session.device(spark)}. The third run of each, Spark's first:")
        for name, sql in QUERIES.items():
            cells = []
            for engine in (outcome.SPARK, {**outcome.STRICT, "spark.ferro.fileCache": "false"}):
                for _ in range(3):
                    store.gets, started = [], time.perf_counter()
                    result = outcome.run(spark, sql, engine)
                    if isinstance(result, outcome.Failure):
                        raise SystemExit(str(result))
                seconds, asked = time.perf_counter() - started, sum(store.gets) / 1e6
                cells.append(f"{seconds:.2f} s, {len(store.gets)} GETs, {asked:.1f} MB")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        spark.stop()


if __name__ == "__main__":
    main()
