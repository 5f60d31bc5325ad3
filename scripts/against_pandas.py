"""Times Ferro's string kernels and CSV reader against pandas on one thread, with the same data."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

ASCII_WORDS = "Boston Lisbon Oslo Cairo Station Harbour North Market Road ON the of Upper 12 408"
OTHER_WORDS = "Zürich ÉCOLE Москва 東京"
# So about one phrase in twenty is not ASCII.
OTHER_SHARE = 0.01

# As in `bench_text`, and the sum that it prints to show that it gave the same results.
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "lower": lambda lines: lines.str.lower(),
    "locate": lambda lines: lines.str.find("on "),
    "substring": lambda lines: lines.str.slice(4, 16),
}


def checksum(results: Any) -> int:
    if pd.api.types.is_integer_dtype(results):
        return int((results + 1).sum())
    return int(pc.sum(pc.binary_length(pa.array(results))).as_py())


def phrases(rows: int) -> Any:
    """Five random words each, about 28 bytes."""
    rng = np.random.default_rng(1)
    groups = {1 - OTHER_SHARE: ASCII_WORDS.split(), OTHER_SHARE: OTHER_WORDS.split()}
    words = pa.array([word for group in groups.values() for word in group])
    odds = [share / len(group) for share, group in groups.items() for _ in group]
    columns = [words.take(rng.choice(len(words), rows, p=odds)) for _ in range(5)]
    return pc.binary_join_element_wise(*columns, " ").to_pandas()


def timed(work: Callable[[], Any], passes: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(passes):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def report(name: str, pandas_seconds: float, ferro_seconds: float) -> None:
    times = f"pandas {pandas_seconds * 1e3:8.1f} ms   Ferro {ferro_seconds * 1e3:7.2f} ms"
    print(f"{name:<22} {times} {pandas_seconds / ferro_seconds:6.0f}x", flush=True)


def compare_strings(benchmarks: Path, lines: Any, folder: Path) -> None:
    file = folder / "lines.txt"
    file.write_text("\n".join(lines.tolist()), encoding="utf-8")
    output = subprocess.check_output([benchmarks / "bench_text", file], text=True)
    for name, seconds, total in map(str.split, output.splitlines()):
        for storage, dtype, passes in (("Arrow", "string[pyarrow]", 3), ("objects", object, 1)):
            pandas_seconds, results = timed(partial(FUNCTIONS[name], lines.astype(dtype)), passes)
            if checksum(results) != int(total):
                raise SystemExit(f"{name}: Ferro and pandas give different results")
            report(f"{name}, {storage}", pandas_seconds, float(seconds))


def compare_csv(benchmarks: Path, lines: Any, folder: Path) -> None:
    """Both read four typed columns from the page cache."""
    rows, file = len(lines), folder / "table.csv"
    rng = np.random.default_rng(2)
    counts, prices = rng.integers(0, 100_000, rows), rng.integers(0, 10**7, rows) / 100
    table = pa.table({"id": np.arange(rows), "count": counts, "price": prices, "place": lines})
    pyarrow.csv.write_csv(table, file)
    types = {"id": "int64", "count": "int32", "price": "float64", "place": "str"}
    pandas_seconds, _ = timed(partial(pd.read_csv, file, dtype=types), 1)
    for tasks, options in (("a task a core", []), ("one task", ["--threads=1"])):
        command = [str(benchmarks / "bench_csv"), str(file), "long,int,double,string", "--header"]
        output = subprocess.check_output([*command, "--passes=5", *options], text=True)
        passes = re.findall(rf"pass \d+: {rows} rows, (\S+) s", output)
        if len(passes) != 5:
            raise SystemExit(f"CSV: Ferro did not read {rows} rows:\n{output}")
        report(f"CSV, {tasks}", pandas_seconds, statistics.median(map(float, passes)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path, help="the folder of the bench_ programs")
    parser.add_argument("--rows", type=int, default=8 << 20)
    args = parser.parse_args()
    pa.set_cpu_count(1)
    print(f"{args.rows} rows, pandas {pd.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        lines = phrases(args.rows)
        compare_strings(args.benchmarks, lines, Path(folder))
        compare_csv(args.benchmarks, lines, Path(folder))


if __name__ == "__main__":
    main()
