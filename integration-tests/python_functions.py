"""Random Python functions of an int, a float, a string and a boolean, and rows for them."""

import math

PARAMETERS = "i, f, s, b"
SCHEMA = "i BIGINT, f DOUBLE, s STRING, b BOOLEAN"

VALUES = {
    int: [0, 1, -1, 2, 3, -7, 10, 63, 2**31, -(2**53) - 1, 2**62, -(2**63), 2**63 - 1],
    float: [0.0, -0.0, 0.5, 2.5, -1.5, 2.675, 3.0, -7.25, 1e-300, 1e300, math.inf, math.nan],
    str: [
        "",
        "a",
        " a b\t",
        "a,b,,c",
        "-12",
        "1.5e3",
        "ab'c\\",
        "Straße",
        "\u2003é😀",
        "aaa",
        "42",
    ],
    bool: [True, False],
}
VARIABLES = {int: "i", float: "f", str: "s", bool: "b"}

# In a form, {i}, {f}, {s} and {b} stand for an expression of that type, and {n} for any number.
FORMS = {
    int: [
        *(f"({{i}} {operator} {{i}})" for operator in ["+", "-", "*", "//", "%", "&", "|", "^"]),
        *(f"{name}({{n}})" for name in ["int", "round", "math.floor", "math.ceil", "math.trunc"]),
        *("(-{i})", "(~{i})", "abs({i})", "({i} ** 3)", "({i} >> {i})", "({i} << {i} % 70)"),
        *("({b} + {i})", "min({i}, {i}, {i})", "({i} or {i})", "int({s})", "len({s})"),
        *("{s}.find({s})", "{s}.count({s})"),
    ],
    float: [
        *(f"({{f}} {operator} {{n}})" for operator in ["+", "-", "*", "//", "%"]),
        *("({n} / {n})", "({n} % {f})", "(-{f})", "abs({f})", "max({f}, {f})", "round({f}, 2)"),
        *("float({n})", "float({s})", "math.sqrt({n})", "math.radians({n})", "({f} and {f})"),
    ],
    str: [
        *(f"{{s}}.{name}()" for name in ["upper", "lower", "strip", "lstrip", "rstrip"]),
        *("({s} + {s})", "{s}.strip({s})", "{s}.replace({s}, {s})", "{s}[{i}]", "{s}[{i}:{i}]"),
        *("{s}[-2:]", "{s}.split({s})[{i}]", "{s}.split(',')[-1]", "str({i})", "str({b})"),
        *("f'{{i}}:{{s}}'", "({s} or {s})", "max({s}, {s})"),
    ],
    bool: [
        *(f"({{n}} {relation} {{n}})" for relation in ["<", "<=", "==", "!=", ">", ">="]),
        *(f"{{s}}.{name}()" for name in ["isdigit", "isalpha", "isalnum", "isascii"]),
        *("({i} < {f} <= {i})", "({s} < {s})", "({s} == {i})", "({s} in {s})", "(not {n})"),
        *("({n} in (1, 2.5, None))", "(i is None)", "(s is not None)", "({b} and {b})"),
        *("({b} ^ {b})", "bool({s})", "{s}.startswith({s})", "{s}.endswith({s})"),
        *("math.isnan({n})", "math.isinf({n})", "math.isfinite({n})"),
    ],
}


class Operands(dict):
    """Gives another expression each time that a form asks."""

    def __init__(self, random, depth):
        self.random, self.depth = random, depth

    def __missing__(self, letter):
        kinds = {"n": [int, float], **{name: [kind] for kind, name in VARIABLES.items()}}
        return expression(self.random, self.random.choice(kinds[letter]), self.depth - 1)


def expression(random, kind, depth):
    if depth <= 0 or random.random() < 0.15:
        constant = random.choice(VALUES[kind][:9])
        return VARIABLES[kind] if random.random() < 0.7 else f"({constant!r})"
    own = f"{{{VARIABLES[kind]}}}"
    forms = [*FORMS[kind], f"({own} if {{b}} else {own})"]
    return random.choice(forms).format_map(Operands(random, depth))


def block(random, kind, depth):
    other = random.choice(list(VARIABLES))
    lines = [f"{VARIABLES[other]} = {expression(random, other, 1)}"] * random.randrange(2)
    if depth > 0 and random.random() < 0.6:
        inner = block(random, kind, depth - 1)
        if random.random() < 0.5:  # It goes on after the branch.
            inner[-1] = inner[-1].replace("return", f"{VARIABLES[kind]} =", 1)
        lines += [f"if {expression(random, bool, 1)}:", *(f"    {line}" for line in inner)]
    return [*lines, f"return {expression(random, kind, 2)}"]


def function(random, name, kind):
    return "\n    ".join([f"def {name}({PARAMETERS}):", *block(random, kind, 2)])


def rows(random, count):
    def draw(kind):
        return None if random.random() < 0.06 else random.choice(VALUES[kind])

    return [tuple(map(draw, VARIABLES)) for _ in range(count)]
