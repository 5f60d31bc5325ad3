"""Turns a function's statements and expressions into a program."""

import ast
import builtins
import inspect
import math
from collections import ChainMap
from functools import reduce
from types import FunctionType

from ferro.udfs import library, operators, source, text
from ferro.udfs.program import KINDS, Program, Uncompilable, Value

MOST_NESTED_CALLS = 8

_VARIES = object()  # In the place of a constant.


def compile_function(function: object) -> tuple[int, list[str], dict[str, str]]:
    """Its number of parameters, its steps, and the step for each type of its result."""
    if not isinstance(function, FunctionType):
        raise Uncompilable(f"it is a {type(function).__name__}, and no plain function")
    program, arity = Program(), function.__code__.co_argcount
    if arity == 0:
        raise Uncompilable("it has no parameters")
    arguments: list[Value] = [{k: f"{k.__name__}{at}" for k in KINDS} for at in range(arity)]
    try:
        result = _Call(program, function, depth=0).run(arguments)
    except RecursionError:
        raise Uncompilable("it is nested too deeply") from None
    return arity, list(program.steps), {kind.__name__: step for kind, step in result.items()}


class _Call:
    """Goes through both sides of every branch, and knows which rows are where."""

    def __init__(self, program: Program, function: FunctionType, depth: int) -> None:
        self.program, self.function, self.depth = program, function, depth
        self.locals: dict[str, Value] = {}
        self.returns: list[tuple[str, Value]] = []
        self.reached = "true"  # In the rows for which Python is known to get here.

    def run(self, arguments: list[Value]) -> Value:
        code = self.function.__code__
        takes_more = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
        if takes_more or code.co_kwonlyargcount or code.co_argcount != len(arguments):
            raise Uncompilable(f"{code.co_name} does not get one argument for each parameter")
        if self.depth > MOST_NESTED_CALLS:
            raise Uncompilable(f"its calls go over {MOST_NESTED_CALLS} deep")
        for name, value in zip(code.co_varnames, arguments, strict=False):
            self.assign(name, value)
        body = source.definition(self.function).body
        self.block([*body, ast.Return(None)] if isinstance(body, list) else [ast.Return(body)])
        return self.program.choose(*self.returns)

    def assign(self, name: str, value: Value) -> None:
        if name not in self.function.__code__.co_varnames:
            raise Uncompilable(f"it assigns {name}, which is not its own")
        self.locals[name] = value
        self.require(self.program.is_known(value))

    def require(self, condition: str) -> None:
        self.reached = self.program.step(f"{self.reached} AND {condition}")

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Return(value):
                    self.returns.append((self.reached, self.value(value or ast.Constant(None))))
                    self.reached = "false"
                case ast.Raise():
                    self.reached = "false"
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    self.assign(name, self.value(value))
                case ast.AugAssign(ast.Name(name), operator, value):
                    self.assign(name, self.value(ast.BinOp(ast.Name(name), operator, value)))
                case ast.Assert(test):
                    self.require(self.truth(test))
                case ast.If():
                    self.branch(statement)
                case ast.Pass() | ast.Expr(ast.Constant()):
                    pass
                case _:
                    raise _refusal(statement)

    def branch(self, statement: ast.If) -> None:
        test, reached, before, ends = self.truth(statement.test), self.reached, self.locals, []
        for condition, block in ((test, statement.body), (f"NOT {test}", statement.orelse)):
            self.reached, self.locals = reached, dict(before)
            self.require(condition)
            self.block(block)
            ends.append((self.reached, self.locals))
        (one, these), (other, those) = ends
        self.reached = self.program.step(f"{one} OR {other}")
        self.locals = {
            name: value
            if these.get(name) == those.get(name)
            else self.program.choose((one, these.get(name, {})), (other, those.get(name, {})))
            for name, value in (these | those).items()
        }

    def truth(self, node: ast.expr) -> str:
        return self.program.truth(self.value(node))

    def value(self, node: ast.expr) -> Value:
        program = self.program
        if (constant := self.constant(node)) is not _VARIES:
            return program.constant(constant)
        match node:
            case ast.Name(name):
                return self.locals.get(name, {})
            case ast.UnaryOp(sign, operand):
                return operators.unary(program, sign, self.value(operand))
            case ast.BinOp(left, ast.Pow(), right):
                exponent = self.constant(right)
                return operators.power(program, self.value(left), self.value(right), exponent)
            case ast.BinOp(left, operator, right):
                return operators.binary(program, operator, self.value(left), self.value(right))
            case ast.BoolOp(joint, operands):
                return self.joined(joint, [self.value(operand) for operand in operands])
            case ast.IfExp(test, body, orelse):
                return program.either(self.truth(test), self.value(body), self.value(orelse))
            case ast.Compare(left, relations, rights):
                tests = map(self.compare, [left, *rights], relations, rights)
                return self.joined(ast.And(), [{bool: program.step(test)} for test in tests])
            case ast.Subscript():
                return self.subscript(node)
            case ast.Call(callee, arguments, []):
                return self.call(callee, arguments)
            case ast.JoinedStr(parts):
                strings = (text.printed(program, self.value(part)) for part in parts)
                return reduce(self.concatenated, strings, program.constant(""))
            case ast.FormattedValue(inner, -1, None):
                return self.value(inner)
        raise _refusal(node)

    def constant(self, node: ast.expr) -> object:
        """The object that `node` stands for in every row, or `_VARIES`."""
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name not in self.function.__code__.co_varnames:
                return self.outer(name)
            case ast.Attribute(ast.Name() as module, name) if self.constant(module) is math:
                return getattr(math, name, _VARIES)
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(n))) if n < 64:
                return base**n
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return -number
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return [self.constant(item) for item in items]
        return _VARIES

    def outer(self, name: str) -> object:
        function = self.function
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        try:
            if name in cells:
                return cells[name].cell_contents
            return ChainMap(function.__globals__, vars(builtins))[name]
        except (KeyError, ValueError):
            raise Uncompilable(f"{name} is not defined") from None

    def joined(self, joint: ast.boolop, operands: list[Value]) -> Value:
        def join(rest: Value, first: Value) -> Value:
            sides = (rest, first) if isinstance(joint, ast.And) else (first, rest)
            return self.program.either(self.program.truth(first), *sides)

        return reduce(join, reversed(operands))

    def concatenated(self, left: Value, right: Value) -> Value:
        return operators.binary(self.program, ast.Add(), left, right)

    def compare(self, left: ast.expr, relation: ast.cmpop, right: ast.expr) -> str:
        program, value, constant = self.program, self.value(left), self.constant(right)
        match relation:
            case ast.Is() | ast.IsNot() if constant is None:
                test = operators.is_none(program, value)
            case ast.Is() | ast.IsNot():
                raise Uncompilable("it uses `is` with something other than None")
            case ast.In() | ast.NotIn() if type(constant) in (tuple, list, set, frozenset):
                test = self.is_among(value, list(constant))  # type: ignore[call-overload]
            case ast.In() | ast.NotIn():
                test = program.truth(text.method(program, "__contains__", self.value(right), value))
            case _:
                return operators.compare(program, relation, value, self.value(right))
        return f"NOT {test}" if isinstance(relation, ast.IsNot | ast.NotIn) else test

    def is_among(self, value: Value, items: list[object]) -> str:
        if any(item is _VARIES or (type(item) is float and math.isnan(item)) for item in items):
            raise Uncompilable("it searches a collection that holds NaN, or more than constants")
        constants = map(self.program.constant, items)
        tests = [operators.compare(self.program, ast.Eq(), value, item) for item in constants]
        known = self.program.is_known(value)
        return self.program.step(f"CASE WHEN {known} THEN {' OR '.join(tests) or 'false'} END")

    def subscript(self, node: ast.Subscript) -> Value:
        match node:
            case ast.Subscript(whole, ast.Slice(start, stop, None)):
                bounds = start or ast.Constant(0), stop or ast.Constant(2**31)
                return text.between(self.program, *map(self.value, (whole, *bounds)))
            case ast.Subscript(ast.Call(ast.Attribute(whole, "split"), [separator], []), index):
                return text.field(self.program, *map(self.value, (whole, separator, index)))
        return text.letter(self.program, self.value(node.value), self.value(node.slice))

    def call(self, callee: ast.expr, arguments: list[ast.expr]) -> Value:
        function, values = self.constant(callee), [self.value(argument) for argument in arguments]
        if isinstance(function, FunctionType):
            return _Call(self.program, function, self.depth + 1).run(values)
        if function is not _VARIES and arguments:
            return library.call(self.program, function, values, self.constant(arguments[-1]))
        if isinstance(callee, ast.Attribute):
            return text.method(self.program, callee.attr, self.value(callee.value), *values)
        raise _refusal(callee)


def _refusal(node: ast.stmt | ast.expr) -> Uncompilable:
    return Uncompilable(f"it uses `{ast.unparse(node).splitlines()[0][:60]}`")
