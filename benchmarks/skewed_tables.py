"""Large random tables, whose columns have hot keys, few or many groups, and long strings."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from pyspark.sql import DataFrame, SparkSession

from differential.tables import Table, random_tables
from differential.values import SqlType

# A table is written in parts, so that it comes in so many sizes, each twice the one before.
SIZES = 6
_FEWEST_ROWS = 3000

# Each gives a number from `h`, which is a hash of the row.
_SPREADS = [
    "{h} % 7",
    "{h} % 5000",
    "{h} % ({rows} DIV 4 + 1)",
    "IF({h} % 10 < 7, 1, {h} DIV 10 % 100000)",
]
# Each gives text from that number, `n`.
_TEXTS = [
    "concat('k', {n})",
    "concat('https://shop.example/catalogue/items/', {n}, '?from=a b')",
    "repeat(concat('word ', {n}, ', '), IF(id % 100000 = 7, 100000, 1 + id % 3))",
]


@dataclass(frozen=True)
class SkewedTable:
    shape: Table  # its name and its columns
    columns: list[str]  # of `id`
    rows: int

    def write(self, spark: SparkSession, folder: Path) -> None:
        ends = [min(self.rows, max(self.rows >> it, _FEWEST_ROWS)) for it in reversed(range(SIZES))]
        for start, end, part in zip([0, *ends], ends, self._parts(folder), strict=False):
            spark.range(start, end).selectExpr(*self.columns).write.parquet(part)

    def read(self, spark: SparkSession, folder: Path) -> list[DataFrame]:
        """The table in each size."""
        return [spark.read.parquet(*self._parts(folder)[: size + 1]) for size in range(SIZES)]

    def _parts(self, folder: Path) -> list[str]:
        return [str(folder / f"{self.shape.name}-{size}") for size in range(SIZES)]


def skewed_tables(random: Random, rows: int) -> list[SkewedTable]:
    """The tables of the differential tester: one with so many rows, and two smaller ones."""
    sizes = [rows, rows // 4, random.choice([100, 3000, rows // 100])]
    return [
        _table(random, shape, size)
        for shape, size in zip(random_tables(random), sizes, strict=True)
    ]


def _table(random: Random, shape: Table, rows: int) -> SkewedTable:
    columns = ["CAST(id AS INT) AS id"]
    for name, of in shape.columns.items():
        spread = random.choice(_SPREADS).format(h=f"abs(xxhash64(id, '{name}') DIV 2)", rows=rows)
        is_null = f"pmod(hash(id, '{name}'), 100) < {random.choice([0, 0, 1, 30])}"
        columns.append(f"IF({is_null}, NULL, {_value(random, of, f'({spread})')}) AS {name}")
    return SkewedTable(shape, columns, rows)


def _value(random: Random, of: SqlType, n: str) -> str:
    match of.kind:
        case "boolean":
            return f"{n} % 2 = 1"
        case "string" | "binary":
            return f"CAST({random.choice(_TEXTS).format(n=n)} AS {of})"
        case "date":
            return f"date_from_unix_date(CAST({n} % 40000 AS INT))"
        case "timestamp" | "timestamp_ntz":
            return f"CAST(timestamp_seconds(1600000000 + 37 * {n}) AS {of})"
        case "decimal":
            return f"CAST({n} % {10 ** min(of.precision, 9)} / {10**of.scale}D AS {of})"
        case _:
            return f"CAST({n} AS {of})"
