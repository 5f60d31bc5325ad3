"""Random tables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from differential.values import KINDS, SqlType, quoted, random_type, random_value

Row = dict[str, str | None]


@dataclass(frozen=True)
class Table:
    """Besides `columns`, a table has a unique `id`."""

    name: str
    columns: dict[str, SqlType]
    rows: dict[int, Row]
    copies: int = 1  # of every row, to fill more than one warp and block

    def sql(self) -> str:
        rows = self.rows or {0: dict.fromkeys(self.columns)}
        values = ",\n  ".join(
            "(" + ", ".join([str(number), *(quoted(row[name]) for name in self.columns)]) + ")"
            for number, row in rows.items()
        )
        key = "id" if self.copies == 1 else "CAST(id + 100 * copy AS INT) AS id"
        select = [key, *(f"{of.from_text(name)} AS {name}" for name, of in self.columns.items())]
        names = ", ".join(["id", *self.columns])
        repeat = "" if self.copies == 1 else f", range({self.copies}) AS r(copy)"
        where = "" if self.rows else " WHERE false"
        return f"SELECT {', '.join(select)} FROM VALUES\n  {values} AS t({names}){repeat}{where}"

    def with_columns(self, names: set[str]) -> "Table":
        return replace(self, columns={n: of for n, of in self.columns.items() if n in names})

    def smaller(self) -> Iterator["Table"]:
        """Tables with fewer rows, the boldest cuts first."""
        if self.copies > 1:
            yield replace(self, copies=1)
        rows = list(self.rows.items())
        cut = len(rows) // 2
        while cut:
            for at in range(0, len(rows), cut):
                yield replace(self, rows=dict(rows[:at] + rows[at + cut :]))
            cut //= 2


def random_tables(random: Random) -> list[Table]:
    """A large table with every type, then small ones for joins."""
    large = _table(random, "t0", [*KINDS, "decimal", "decimal", "string", "string", "int"], 36)
    tables = [replace(large, copies=random.choice([1, 1, 1, 30]))]
    for name, rows in (("t1", 14), ("t2", random.choice([0, 1, 5, 9, 9, 12]))):
        tables.append(_table(random, name, ["int", "string", *random.choices(KINDS, k=9)], rows))
    return tables


def _table(random: Random, name: str, kinds: list[str], size: int) -> Table:
    columns = {f"c{number}": random_type(random, kind) for number, kind in enumerate(kinds)}
    rows: dict[int, Row] = {number: {} for number in range(size)}
    for column, of in columns.items():
        null_rate = random.choice([0, 0.1, 0.1, 0.2, 0.5])
        edge_rate = random.choice([0, 0.2, 0.5, 0.9])
        for row in rows.values():
            is_null = random.random() < null_rate
            row[column] = None if is_null else random_value(random, of, edge_rate)
    return Table(name, columns, rows)
