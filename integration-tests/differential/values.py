"""SQL types and their values, ordinary and extreme. A value is text that casts to its type."""

import re
from dataclasses import dataclass
from decimal import Decimal
from random import Random

INTEGERS = ["tinyint", "smallint", "int", "bigint"]
FLOATS = ["float", "double"]
NUMBERS = [*INTEGERS, *FLOATS, "decimal"]
TIMES = ["date", "timestamp", "timestamp_ntz"]
KINDS = ["boolean", *NUMBERS, "string", "binary", *TIMES]

_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
_FLOAT_EDGES = """NaN Infinity -Infinity 0.0 -0.0 0.5 -2.5 0.1 1.005 2.675 9999999 1e7 0.001 9e-4
    127.9 -128.9 32768 2147483647.5 -2147483649 9.223372036854775807e18 16777217 1e23 1.4e-45
    3.4028235e38 4.9e-324 1.7976931348623157e308 -1e38"""
_DAY_EDGES = """0001-01-01 0999-12-31 1582-10-04 1582-10-15 1899-12-31 1900-02-28 1969-12-31
    1970-01-01 2000-02-29 2020-12-31 2021-01-03 2021-03-14 2021-11-07 2024-01-31 2038-01-19
    2100-03-01 9999-12-30"""
_CLOCK_EDGES = "00:00:00 23:59:59.999999 00:00:00.000001 02:30:00 01:30:00 09:30:00.5 10:00:00.12"
_WORDS = ["", "a", "b", "ab", "abc", "Ab", "ba", "a b", "aab"]
_TEXT_EDGES = [
    *[" ", "  a  ", "\ta\n", "a\0b", "%", "a_b", "a\\b", "it's", "a,b,,c", "é", "Straße", "İı"],
    *["ΟΔΟΣ", "日本語", "a😀b", "e\u0301", "\uffff", "abcdefgh", "abcdefghi", "ab" * 40, "true"],
    *[" No ", "t", " 42 ", "+7", "-0", "1.", ".5", "1e2", "1e", "1.5d", "0x1p3", "nan", "-inf"],
    *["128", "2147483648", "-9223372036854775808", "9" * 39, "2021", "2021-3", "2021-02-29"],
    *["2021-3-14 2:30", "2021-11-07T01:30:00Z", "2000-01-01 00:00:00.1234567+05:30", "2020-1-1 x"],
]
_BYTES = ["", "61", "6162", "62", "00"]
_BYTE_EDGES = ["ff", "80", "7f", "6100", "c3a9", "c3", "0102030405060708ff", "fe" * 37]


@dataclass(frozen=True)
class SqlType:
    kind: str
    precision: int = 0
    scale: int = 0

    def __str__(self) -> str:
        if self.kind == "decimal":
            return f"DECIMAL({self.precision},{self.scale})"
        return self.kind.upper()

    def from_text(self, sql: str) -> str:
        """Converts an expression that gives one of this type's values as text."""
        return f"unhex({sql})" if self.kind == "binary" else f"CAST({sql} AS {self})"

    def literal(self, value: str | None) -> str:
        if value is None:
            return f"CAST(NULL AS {self})"
        if self.kind in ("boolean", "int"):
            return value
        return quoted(value) if self.kind == "string" else self.from_text(quoted(value))


def quoted(value: str | None) -> str:
    if value is None:
        return "NULL"
    return "'" + re.sub(r"[\0-\x1f'\\\uffff]", lambda m: f"\\u{ord(m[0]):04x}", value) + "'"


def random_type(random: Random, kind: str, max_precision: int = 38) -> SqlType:
    if kind != "decimal":
        return SqlType(kind)
    precision = min(max_precision, random.choice([1, 5, 7, 9, 10, 15, 17, 18, 19, 20, 28, 37, 38]))
    scale = random.choice([0, 2, 2, precision // 2, random.randint(0, precision), precision])
    return SqlType(kind, precision, min(scale, precision))


def random_value(random: Random, of: SqlType, edge_rate: float) -> str:
    """Ordinary values come from small sets, so that keys repeat and joins match."""
    edge = random.random() < edge_rate
    match of.kind:
        case "boolean":
            return random.choice(["true", "false"])
        case "float" | "double":
            if edge and random.random() < 0.3:
                return repr(random.uniform(-1, 1) * 10 ** random.randint(-12, 22))
            return random.choice(_FLOAT_EDGES.split()) if edge else str(random.randint(-6, 10) / 2)
        case "decimal":
            return _decimal(random, of, edge)
        case "string":
            if edge and random.random() < 0.3:
                other = random_type(random, random.choice([*NUMBERS, *TIMES]))
                return random_value(random, other, 0.7)
            return random.choice(_TEXT_EDGES if edge else _WORDS)
        case "binary":
            return random.choice(_BYTE_EDGES if edge else _BYTES)
        case "date":
            ordinary = f"2020-0{random.randint(2, 3)}-2{random.randint(7, 9)}"
            return random.choice(_DAY_EDGES.split()) if edge else ordinary
        case "timestamp" | "timestamp_ntz":
            day = random_value(random, SqlType("date"), edge_rate)
            return f"{day} {random.choice(_CLOCK_EDGES.split()) if edge else '12:00:00'}"
        case _:
            return str(_integer(random, _BITS[of.kind]) if edge else random.randint(-2, 5))


def _integer(random: Random, bits: int) -> int:
    top = 2 ** (bits - 1)
    power = 2 ** random.randrange(bits - 1)
    return random.choice([-top, 1 - top, top - 1, power, -power, random.randrange(-top, top)])


def _decimal(random: Random, of: SqlType, edge: bool) -> str:
    largest = 10**of.precision - 1
    power = 10 ** random.randrange(of.precision)
    edges = [largest, 1, power, 5 * power, 5 * power - 1, 2**63, random.randint(0, largest)]
    ordinary = random.randint(0, 8) * 10**of.scale // 2
    unscaled = min(largest, random.choice(edges) if edge else ordinary) * random.choice([1, 1, -1])
    return f"{Decimal(f'{unscaled}e-{of.scale}'):f}"
