"""Python's values as SQL.

A program is a list of steps. Each is a SQL expression, without ANSI, that never fails. It reads
earlier steps (`step7`) and the arguments (`int0`, `float0`, ..., `NoneType0` for the first).

A `Value` has an expression for each type that it may have. In a row, the one for its actual type
is not null. If all are null, the value is unknown: Python would raise an exception, say, or make
an integer of over 64 bits. Whatever is computed from an unknown value is unknown too, and Python
itself takes each row whose result is. Once the plugin knows the types of the arguments, the steps
for all other types fold away.
"""

from collections import defaultdict
from collections.abc import Iterable
from types import NoneType

Value = dict[type, str]

KINDS = (int, float, str, bool, NoneType)
MOST_STEPS = 5000


class Uncompilable(Exception):
    """The whole function runs in Python, for the reason that this gives."""


def literal(constant: object) -> str:
    """No text of the user's is ever parsed as SQL."""
    match constant:
        case None:
            return "true"
        case bool():
            return str(constant).lower()
        case int() if -(2**63) <= constant < 2**63:
            return f"CAST('{constant}' AS BIGINT)"
        case float():
            return f"CAST('{constant!r}' AS DOUBLE)"
        case str() if not any("\ud800" <= letter <= "\udfff" for letter in constant):
            return f"CAST(X'{constant.encode().hex()}' AS STRING)"
    raise Uncompilable(f"one of its constants is no {type(constant).__name__} that Spark holds")


class Program:
    def __init__(self) -> None:
        self.steps: dict[str, str] = {}  # Their names, by their SQL.

    def step(self, sql: str) -> str:
        if len(self.steps) >= MOST_STEPS:
            raise Uncompilable("it is too long")
        return self.steps.setdefault(sql, f"step{len(self.steps)}")

    def constant(self, constant: object) -> Value:
        if type(constant) not in KINDS:
            raise Uncompilable(f"it uses a {type(constant).__name__}")
        return {type(constant): self.step(literal(constant))}

    def value(self, cases: Iterable[tuple[type, str]]) -> Value:
        """Of cases that exclude each other."""
        by_kind = defaultdict(list)
        for kind, sql in cases:
            by_kind[kind].append(sql)
        return {
            kind: self.step(sqls[0] if len(sqls) == 1 else f"coalesce({', '.join(sqls)})")
            for kind, sqls in by_kind.items()
        }

    def choose(self, *branches: tuple[str, Value]) -> Value:
        """The value beside the first condition that is true."""
        kinds = dict.fromkeys(kind for _, value in branches for kind in value)

        def case(kind: type) -> str:
            whens = (f"WHEN {test} THEN {value[kind]}" for test, value in branches if kind in value)
            return f"CASE {' '.join(whens)} END"

        return self.value((kind, case(kind)) for kind in kinds)

    def either(self, test: str, if_true: Value, if_false: Value) -> Value:
        return self.choose((test, if_true), (f"NOT {test}", if_false))

    def is_known(self, value: Value) -> str:
        return self.step(" OR ".join(f"{sql} IS NOT NULL" for sql in value.values()) or "false")

    def boolean(self, cases: Iterable[str]) -> str:
        """Of cases that exclude each other. It is null if there are none."""
        return self.value((bool, sql) for sql in cases).get(bool, "CAST(NULL AS BOOLEAN)")

    def truth(self, value: Value) -> str:
        tests = {int: "{} != 0L", float: "{} != 0D", str: "{} != ''", bool: "{}"}
        return self.boolean(tests.get(kind, "NOT {}").format(sql) for kind, sql in value.items())

    def promoted(self, value: Value) -> Value:
        """With a `bool` as the `int` that it also is."""
        return self.value(
            (int, f"CAST({sql} AS BIGINT)") if kind is bool else (kind, sql)
            for kind, sql in value.items()
        )

    def as_float(self, whole: str) -> str:
        """Only an integer that a float holds exactly, as Python compares the two exactly."""
        fits = f"{whole} >= -{2**53}L AND {whole} <= {2**53}L"
        return self.step(f"CASE WHEN {fits} THEN CAST({whole} AS DOUBLE) END")

    def real(self, value: Value) -> Value:
        """Any number as a `float`."""
        return self.value(
            (float, self.as_float(sql) if kind is int else sql)
            for kind, sql in self.promoted(value).items()
            if kind in (int, float)
        )

    def finite(self, sql: str) -> str:
        """Where a function's result is infinite or NaN, Python mostly raises an exception."""
        result = self.step(sql)
        return f"CASE WHEN abs({result}) < {literal(float('inf'))} THEN {result} END"
