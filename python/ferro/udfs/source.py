"""A function's syntax tree. Its file may have changed since, so the bytecode must agree."""

import ast
import dis
import linecache
from types import CodeType, FunctionType

from ferro.udfs.program import Uncompilable

Definition = ast.FunctionDef | ast.Lambda

# These depend on what surrounds a function.
_INCIDENTAL = {"COPY_FREE_VARS", "EXTENDED_ARG", "NOP", "PUSH_NULL"}


def definition(function: FunctionType) -> Definition:
    code = function.__code__
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    except SyntaxError:
        module = ast.Module([], [])
    for node in ast.walk(module):
        if not isinstance(node, Definition):
            continue
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if start == code.co_firstlineno and _outline(_compiled(node)) == _outline(code):
            return node
    raise Uncompilable(f"the source of {code.co_name} is missing, or has changed")


def _compiled(node: Definition) -> CodeType:
    if any(isinstance(part, ast.Nonlocal) for part in ast.walk(node)):
        raise Uncompilable("it uses nonlocal")
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    constants = compile(ast.Module([statement], []), "", "exec").co_consts
    return [constant for constant in constants if isinstance(constant, CodeType)][-1]


def _outline(code: CodeType) -> list[object]:
    """The instructions, whether a name is global or in a closure."""
    instructions = list(dis.get_instructions(code))
    kept = [it for it in instructions if it.opname not in _INCIDENTAL]

    def describe(it: dis.Instruction) -> object:
        if it.opcode in dis.hasjrel or it.opcode in dis.hasjabs:
            return it.opname, sum(other.offset < it.argval for other in kept)
        if it.opcode in dis.hasconst:
            return type(it.argval), it.argval
        return it.argval if it.opname.startswith("LOAD_") else (it.opname, it.argval)

    return [code.co_varnames, code.co_argcount, *map(describe, kept)]
