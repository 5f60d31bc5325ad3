"""Aggregates and window functions beyond sums and extremes, in forms with one right answer."""

from differential.expressions import Expressions
from differential.syntax import Node, text
from differential.values import FLOATS, INTEGERS, KINDS, NUMBERS

Typed = tuple[Node, str]

_ONE_VARIABLE = ["skewness", "kurtosis"]
_TWO_VARIABLES = """covar_pop covar_samp regr_count regr_avgx regr_avgy regr_sxx regr_syy
    regr_sxy regr_slope regr_intercept regr_r2"""


def exact(over: Expressions) -> Typed:
    """An aggregate for a group."""
    random = over.random
    value = over.of(over.kind([kind for kind in KINDS if kind not in [*FLOATS, "binary"]]), 0)
    match random.randrange(8):
        case 0:
            bits = over.of(over.kind(INTEGERS), 1)
            return text(random.choice(["bit_and(", "bit_or(", "bit_xor("]), bits, ")"), bits.kind
        case 1:  # rows that tie have the same value
            column = random.choice(over.columns)
            name, zero = random.choice(["min_by", "max_by"]), " + 0F" * (column.kind in FLOATS)
            return text(f"({name}({column}, {column}){zero})"), column.kind
        case 2:
            error = random.choice(["", ", 0.3", ", 0.1"])
            return text("approx_count_distinct(", over.any(1), f"{error})"), "bigint"
        case 3:
            name = random.choice(["collect_list", "array_agg", "collect_set"])
            return text(f"hash(sort_array({name}(", value, ")))"), "int"
        case 4:
            return text("mode(", value, ", true)"), value.kind
        case 5:
            words = str(over.of("string", 0))
            name = random.choice(["listagg", "string_agg"])
            return text(f"{name}({words}, '|') WITHIN GROUP (ORDER BY {words})"), "string"
        case _:
            number, share = over.of(over.kind(NUMBERS), 1), random.choice([0, 0.25, 0.3, 0.9, 1])
            before, after = random.choice(
                [
                    ("median(", ")"),
                    ("percentile(", f", {share})"),
                    (f"percentile_cont({share}) WITHIN GROUP (ORDER BY ", " DESC)"),
                    (f"percentile_disc({share}) WITHIN GROUP (ORDER BY ", ")"),
                ]
            )
            return text("(", before, number, after, " + 0D)"), "double"


def approximate(over: Expressions, ansi: bool, x: Node, y: Node) -> Typed:
    """A statistic, whose last bits may differ.

    Those of a result near 0 drown in the added 1000. Without spread a result is all rounding error,
    or for `corr` a division by zero.
    """
    name = over.random.choice(_ONE_VARIABLE + _TWO_VARIABLES.split() + ([] if ansi else ["corr"]))
    if name in _ONE_VARIABLE:
        call, spread = f"{name}({x})", f"var_pop({x})"
    else:
        call, spread = f"{name}({y}, {x})", f"least(regr_sxx({y}, {x}), regr_syy({y}, {x}))"
    return text(f"IF({spread} > 1e-6, 1000D + {call}, NULL)"), "double"


def skipping_nulls(over: Expressions, order: Node, frame: Node) -> Typed:
    """A window function for a total order."""
    random = over.random
    value, n = over.any(random.randint(0, 1)), random.randint(1, 3)
    if random.random() < 0.5:
        nulls = random.choice(["IGNORE", "RESPECT"])
        return text("nth_value(", value, f", {n}) {nulls} NULLS OVER ", frame), value.kind
    name = random.choice(["lag", "lead"])
    return text(f"{name}(", value, f", {n}) IGNORE NULLS OVER (", order, ")"), value.kind
