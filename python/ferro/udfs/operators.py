"""Python's operators. A pair of types that has no rule here gives an unknown value."""

import ast
from collections.abc import Iterator
from itertools import product
from types import NoneType

from ferro.udfs.program import KINDS, Program, Uncompilable, Value

# SQL's remainder has the dividend's sign, and Python's the divisor's.
_REST = "({0} % {1})"
_DIFFERS = {
    kind: f"({_REST} != 0{suffix} AND ({_REST} < 0{suffix}) != ({{1}} < 0{suffix}))"
    for kind, suffix in ((int, "L"), (float, "D"))
}
_QUOTIENT = f"rint(({{0}} - {_REST}) / {{1}} - CAST({_DIFFERS[float]} AS DOUBLE))"

_BINARY: dict[type, dict[type, str]] = {
    ast.Add: {int: "try_add({}, {})", float: "{} + {}", str: "concat({}, {})"},
    ast.Sub: {int: "try_subtract({}, {})", float: "{} - {}"},
    ast.Mult: {int: "try_multiply({}, {})", float: "{} * {}"},
    ast.Div: {float: "{} / {}"},
    ast.FloorDiv: {
        int: f"CASE WHEN {{0}} > {-(2**63)}L"
        f" THEN {{0}} div {{1}} - CAST({_DIFFERS[int]} AS BIGINT) END",
        float: f"CASE WHEN {_QUOTIENT} = 0D THEN 0D * signum({{0}} / {{1}})"
        f" WHEN abs({_QUOTIENT}) < 1e15D THEN {_QUOTIENT} END",
    },
    ast.Mod: {
        int: f"IF({_DIFFERS[int]}, {_REST} + {{1}}, {_REST})",
        float: f"CASE WHEN {_DIFFERS[float]} THEN {_REST} + {{1}}"
        f" WHEN {_REST} = 0D THEN 0D * signum({{1}}) ELSE {_REST} END",
    },
    ast.LShift: {
        int: "CASE WHEN {1} >= 0L AND {1} < 63L"
        " THEN try_multiply({0}, shiftleft(1L, CAST({1} AS INT))) END"
    },
    ast.RShift: {
        int: "CASE WHEN {1} >= 0L AND {1} < 64L THEN shiftright({0}, CAST({1} AS INT)) END"
    },
}
_BITWISE: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_UNARY: dict[type, dict[type, str]] = {
    ast.UAdd: {int: "{}", float: "{}"},
    ast.USub: {int: "try_subtract(0L, {})", float: "-{}"},
    ast.Invert: {int: "~{}"},
}
_ORDERS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "="}
_LARGEST_EXPONENT = 8


def unary(program: Program, operator: ast.unaryop, operand: Value) -> Value:
    if isinstance(operator, ast.Not):
        return program.value([(bool, f"NOT {program.truth(operand)}")])
    rules = _UNARY[type(operator)]
    numbers = program.promoted(operand).items()
    return program.value((kind, rules[kind].format(sql)) for kind, sql in numbers if kind in rules)


def binary(program: Program, operator: ast.operator, left: Value, right: Value) -> Value:
    if symbol := _BITWISE.get(type(operator)):
        forms: dict[type, str] = {
            int: f"{{}} {symbol} {{}}",
            bool: f"CAST(CAST({{}} AS INT) {symbol} CAST({{}} AS INT) AS BOOLEAN)",
        }
        shared = (kind for kind in forms if kind in left and kind in right)
        return program.value((kind, forms[kind].format(left[kind], right[kind])) for kind in shared)
    if (rules := _BINARY.get(type(operator))) is None:
        raise Uncompilable(f"it uses the operator {type(operator).__name__}")
    if isinstance(operator, ast.Div):
        left, right = program.real(left), program.real(right)
    pairs = _pairs(program, left, right)
    return program.value((kind, rules[kind].format(a, b)) for kind, a, b in pairs if kind in rules)


def power(program: Program, base: Value, exponent: Value, constant: object) -> Value:
    """`constant` is the exponent, if that is the same in every row."""
    cases: list[tuple[type, str]] = []
    for kind, a, b in _pairs(program, base, exponent):
        if kind is float:
            cases.append(
                (float, program.finite(f"{a} * {a}" if constant == 2 else f"pow({a}, {b})"))
            )
        elif kind is int and isinstance(constant, int) and 0 < constant <= _LARGEST_EXPONENT:
            cases.append((int, "try_multiply(" * (constant - 1) + a + f", {a})" * (constant - 1)))
    return program.value(cases)


def compare(program: Program, operator: ast.cmpop, left: Value, right: Value) -> str:
    if isinstance(operator, ast.NotEq):
        return program.step(f"NOT {compare(program, ast.Eq(), left, right)}")
    symbol, cases = _ORDERS[type(operator)], []
    for kind, a, b in _pairs(program, left, right):
        if kind is float:  # Spark's NaN equals itself, and is greater than any number.
            cases.append(f"({a} {symbol} {b}) > (isnan({a}) OR isnan({b}))")
        elif kind is not NoneType or symbol == "=":
            cases.append(f"{a} {symbol} {b}")
    if symbol == "=":
        for kinds in ((int, float, bool), (str,), (NoneType,)):
            these = program.is_known({k: left[k] for k in kinds if k in left})
            others = program.is_known({k: right[k] for k in KINDS if k in right and k not in kinds})
            cases.append(f"CASE WHEN {these} AND {others} THEN false END")
    return program.boolean(cases)


def is_none(program: Program, value: Value) -> str:
    return program.boolean(
        sql if kind is NoneType else f"CASE WHEN {sql} IS NOT NULL THEN false END"
        for kind, sql in value.items()
    )


def _pairs(program: Program, left: Value, right: Value) -> Iterator[tuple[type, str, str]]:
    """Each way in which the two can be of one type, once an `int` beside a `float` is one too."""
    left, right = program.promoted(left), program.promoted(right)
    for (one, a), (other, b) in product(left.items(), right.items()):
        if one is other:
            yield one, a, b
        elif (one, other) == (int, float):
            yield float, program.as_float(a), b
        elif (one, other) == (float, int):
            yield float, a, program.as_float(b)
