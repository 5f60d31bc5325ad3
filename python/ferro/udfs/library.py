"""The built-in functions, and those of `math`, that can be compiled."""

import ast
import math
import string
from collections.abc import Callable
from functools import partial

from ferro.udfs import operators, text
from ferro.udfs.program import Program, Uncompilable, Value, literal

_INFINITY = literal(math.inf)
_MOST_PLACES = 22  # Up to here, a power of ten is a float.


def _of_floats(kind: type, sql: str, program: Program, *arguments: Value) -> Value:
    numbers = [program.real(argument) for argument in arguments]
    if not all(numbers):
        return {}
    result = sql.format(*(number[float] for number in numbers))
    return program.value([(kind, program.finite(result) if kind is float else result)])


def _whole(rounding: str, program: Program, value: Value) -> Value:
    rounded = f"CASE WHEN abs({{0}}) < 9e18D THEN CAST({rounding}({{0}}) AS BIGINT) END"
    return _by_type(program, value, int, {int: "{0}", float: rounded})


def _by_type(program: Program, value: Value, to: type | None, forms: dict[type, str]) -> Value:
    cases = program.promoted(value).items()
    return program.value((to or k, forms[k].format(sql)) for k, sql in cases if k in forms)


def _parsed(program: Program, value: Value, to: type, sql_type: str, letters: str) -> Value:
    """Spark and Python read the same numbers from these letters."""
    is_plain = text.consists_of("{0}", "+-" + string.digits + letters)
    parsed = f"CASE WHEN {is_plain} THEN try_cast({{0}} AS {sql_type}) END"
    return _by_type(program, value, to, {str: parsed})


def _int(program: Program, value: Value) -> Value:
    number, parsed = _whole("", program, value), _parsed(program, value, int, "BIGINT", "")
    return program.value([*number.items(), *parsed.items()])


def _float(program: Program, value: Value) -> Value:
    parsed = _parsed(program, value, float, "DOUBLE", ".eE")
    return program.value([*program.real(value).items(), *parsed.items()])


def _abs(program: Program, value: Value) -> Value:
    whole = "IF({0} < 0L, try_subtract(0L, {0}), {0})"
    return _by_type(program, value, None, {int: whole, float: "abs({0})"})


def _extreme(beats: ast.cmpop, program: Program, best: Value, other: Value) -> Value:
    return program.either(operators.compare(program, beats, other, best), other, best)


def _round_to(program: Program, value: Value, places: object) -> Value:
    """Python takes the floats so near to a tie that the scaling could have moved them across."""
    if not isinstance(places, int) or not 0 <= places <= _MOST_PLACES:
        raise Uncompilable(f"it rounds to places that are no constant from 0 to {_MOST_PLACES}")
    scale = literal(float(10**places))
    scaled = f"({{0}} * {scale})"
    is_clear = (
        f"abs({scaled}) < 1e14D AND 0.5D - abs({scaled} - rint({scaled})) > abs({scaled}) / 1e15D"
    )
    rounded = f"CASE WHEN {is_clear} THEN rint({scaled}) / {scale} END"
    return _by_type(program, value, None, {int: "{0}", float: rounded})


_SAME_NAME = ("sqrt", "exp", "expm1", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan")

# By the function and its number of arguments.
_FUNCTIONS: dict[tuple[object, int], Callable[..., Value]] = {
    (abs, 1): _abs,
    (bool, 1): lambda program, value: {bool: program.step(program.truth(value))},
    (float, 1): _float,
    (int, 1): _int,
    (len, 1): lambda program, value: text.method(program, "__len__", value),
    (max, 2): partial(_extreme, ast.Gt()),
    (min, 2): partial(_extreme, ast.Lt()),
    (round, 1): partial(_whole, "rint"),
    (str, 1): text.printed,
    (math.ceil, 1): partial(_whole, "ceil"),
    (math.floor, 1): partial(_whole, "floor"),
    (math.trunc, 1): partial(_whole, ""),
    (math.isnan, 1): partial(_of_floats, bool, f"{{}} = {literal(math.nan)}"),
    (math.isinf, 1): partial(_of_floats, bool, f"abs({{}}) = {_INFINITY}"),
    (math.isfinite, 1): partial(_of_floats, bool, f"abs({{}}) < {_INFINITY}"),
    (math.fabs, 1): partial(_of_floats, float, "abs({})"),
    (math.degrees, 1): partial(_of_floats, float, f"{{}} * {literal(180 / math.pi)}"),
    (math.radians, 1): partial(_of_floats, float, f"{{}} * {literal(math.pi / 180)}"),
    (math.log, 1): partial(_of_floats, float, "ln({})"),
    (math.log, 2): partial(_of_floats, float, "ln({}) / ln({})"),
    (math.pow, 2): partial(_of_floats, float, "pow({}, {})"),
    (math.hypot, 2): partial(_of_floats, float, "hypot({}, {})"),
    # Spark drops the sign of a zero.
    (math.atan2, 2): partial(_of_floats, float, "CASE WHEN {0} != 0D THEN atan2({0}, {1}) END"),
    **{
        (getattr(math, name), 1): partial(_of_floats, float, f"{name}({{}})")
        for name in (*_SAME_NAME, "sinh", "cosh", "tanh")
    },
}


def call(program: Program, function: object, arguments: list[Value], last: object) -> Value:
    """`last` is the last argument, if that is the same in every row."""
    if function is round and len(arguments) == 2:
        return _round_to(program, arguments[0], last)
    if (function is min or function is max) and len(arguments) > 2:
        arguments = [call(program, function, arguments[:-1], None), arguments[-1]]
    for (known, count), rule in _FUNCTIONS.items():
        if known is function and count == len(arguments):
            return rule(program, *arguments)
    name = getattr(function, "__name__", type(function).__name__)
    raise Uncompilable(f"it calls {name} with {len(arguments)} arguments")
