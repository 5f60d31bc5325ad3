"""Judges each query, and writes the table, the JSON and the chart."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from testkit.outcome import Answer, difference
from tpcds.engine import Run


@dataclass(frozen=True)
class Result:
    query: str
    rows: int
    spark_seconds: float
    ferro_seconds: float | None  # None if the query failed
    spark_files: int
    ferro_files: int
    on_spark: list[str]
    problem: str | None

    @property
    def speedup(self) -> float | None:
        return self.spark_seconds / self.ferro_seconds if self.ferro_seconds else None

    @property
    def verdict(self) -> str:
        if self.problem:
            return "FAILED"
        return f"right; on Spark: {', '.join(self.on_spark)}" if self.on_spark else "right"


def judge(query: str, spark: Run, ferro: Run, *, strict: bool, count_files: bool) -> Result:
    assert isinstance(spark.outcome, Answer)
    problem = difference(spark.outcome, ferro.outcome, spark.ordered)
    if not problem and strict and ferro.on_spark:
        problem = f"strict mode left {', '.join(ferro.on_spark)} on Spark"
    if not problem and count_files and ferro.files_read > spark.files_read:
        problem = f"Ferro read {ferro.files_read} files, and Spark {spark.files_read}"
    return Result(
        query=query,
        rows=len(spark.outcome.rows),
        spark_seconds=spark.outcome.seconds,
        ferro_seconds=ferro.outcome.seconds if isinstance(ferro.outcome, Answer) else None,
        spark_files=spark.files_read,
        ferro_files=ferro.files_read,
        on_spark=ferro.on_spark,
        problem=problem,
    )


_COLUMNS = "| {:<5} | {:>6} | {:>8} | {:>8} | {:>8} | {:>13} | {} |"
HEADER = "\n".join(
    [
        _COLUMNS.format("Query", "Rows", "Spark, s", "Ferro, s", "Speed-up", "Files", "Answer"),
        _COLUMNS.format("-----", "-----:", *["-------:"] * 3, "------------:", "------"),
    ]
)


def table_row(result: Result) -> str:
    return _COLUMNS.format(
        result.query,
        result.rows,
        f"{result.spark_seconds:.2f}",
        f"{result.ferro_seconds:.2f}" if result.ferro_seconds else "",
        f"{result.speedup:.2f}x" if result.speedup else "",
        f"{result.spark_files} / {result.ferro_files}",
        result.verdict,
    )


@dataclass(frozen=True)
class Report:
    scale: float
    device: str
    spark_settings: dict[str, str]
    ferro_settings: dict[str, str]
    results: list[Result]

    @property
    def failures(self) -> int:
        return sum(result.problem is not None for result in self.results)

    def summary(self) -> str:
        right = [result for result in self.results if not result.problem]
        lines = [
            f"TPC-DS at scale {self.scale:g}. Device: {self.device}",
            f"{len(right)} right, {self.failures} failed, "
            f"{sum(not result.on_spark for result in right)} wholly in Ferro, "
            f"{sum(result.rows == 0 for result in self.results)} with an empty answer",
        ]
        if not self.failures:
            spark = sum(result.spark_seconds for result in right)
            ferro = sum(result.ferro_seconds or 0 for result in right)
            speedups = [result.speedup or 0 for result in right]
            lines.append(
                f"Spark {spark:.1f} s, Ferro {ferro:.1f} s: {spark / ferro:.2f}x in total, "
                f"geometric mean {statistics.geometric_mean(speedups):.2f}x, "
                f"worst {min(speedups):.2f}x"
            )
        return "\n".join(lines)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        table = "\n".join([HEADER, *map(table_row, self.results)])
        summary = self.summary().replace("\n", "\n\n")
        (folder / "results.md").write_text(f"{summary}\n\n{table}\n")
        (folder / "results.json").write_text(json.dumps(asdict(self), indent=1) + "\n")
        self._chart(folder / "chart.png")

    def _chart(self, path: Path) -> None:
        from matplotlib.figure import Figure  # slow to import, and the engines' processes need none

        places = range(len(self.results))
        figure = Figure(figsize=(max(7, 0.2 * len(places)), 4.5), layout="constrained")
        axes = figure.subplots()
        spark = [result.spark_seconds for result in self.results]
        ferro = [0 if result.problem else result.ferro_seconds or 0 for result in self.results]
        axes.bar([at - 0.2 for at in places], spark, 0.4, label="Spark", color="#9aa0a6")
        axes.bar([at + 0.2 for at in places], ferro, 0.4, label="Ferro", color="#c1440e")
        labels = [result.query + (" failed" if result.problem else "") for result in self.results]
        axes.set_xticks(places, labels, rotation=90, fontsize=8)
        axes.set(xlim=(-1, len(places)), ylabel="Seconds")
        device = self.device.partition(", pool")[0]
        axes.set_title(f"TPC-DS at scale {self.scale:g}, {device}", parse_math=False)
        axes.legend()
        figure.savefig(path, dpi=120)
