"""Random aggregate and window functions whose results do not depend on the order of rows."""

from differential import summaries
from differential.expressions import Expressions
from differential.syntax import Node, listed, optional, text
from differential.values import FLOATS, NUMBERS, random_type

Typed = tuple[Node, str]  # a call, which shrinking must keep whole, and the kind of its result


def aggregate(over: Expressions, ansi: bool, window: Node | None = None) -> Typed:
    """An exact aggregate. In a group it may have DISTINCT and FILTER."""
    random = over.random
    name = random.choice(["count", "sum", "sum", "avg", "min", "max"])
    argument = over.any(random.randint(0, 1))
    kind = argument.kind
    if name == "count":
        argument, kind = random.choice([argument, argument, text("1")]), "bigint"
    elif name in ("sum", "avg"):
        name, argument, kind = _total(over, name, ansi)
    distinct = optional("DISTINCT ") if window is None and random.random() < 0.15 else ""
    call = text(f"{name}(", distinct, argument, ")")
    if window is not None:
        call = text(call, " OVER ", window)
    elif random.random() < 0.2:
        call = text(call, optional(" FILTER (WHERE ", over.of("boolean", 1), ")"))
    if name in ("min", "max") and kind in FLOATS:
        call = text("(", call, " + 0F)")  # either zero may win a tie; adding zero drops the sign
    return call, kind


def moment(over: Expressions, window: Node | None = None) -> Typed:
    """A variance or standard deviation, whose last bits may differ."""
    name = over.random.choice(
        ["stddev_samp", "stddev_pop", "var_samp", "var_pop", "std", "stddev", "variance"]
    )
    suffix = "" if window is None else text(" OVER ", window)
    return text(f"{name}(", _quarters(over), ")", suffix), "double"


def in_group(over: Expressions, ansi: bool) -> Typed:
    """Any exact aggregate, also one that takes no window frame."""
    return summaries.exact(over) if over.random.random() < 0.25 else aggregate(over, ansi)


def inexact(over: Expressions, ansi: bool) -> Typed:
    """An aggregate whose last bits may differ."""
    if over.random.random() < 0.4:
        return moment(over)
    return summaries.approximate(over, ansi, _quarters(over), _quarters(over))


def _quarters(over: Expressions) -> Node:
    """Doubles that add up exactly in any order."""
    return text("(try_cast(", over.of(over.kind(NUMBERS), 0), " AS SMALLINT) / 4)")


def _total(over: Expressions, name: str, ansi: bool) -> tuple[str, Node, str]:
    random = over.random
    value = over.of(over.kind(NUMBERS), random.randint(0, 1))
    if value.kind == "decimal" and (name == "avg" or random.random() < 0.7):
        roomy = random_type(random, "decimal", max_precision=28)  # its sum cannot overflow
        return name, text("try_cast(", value, f" AS {roomy})"), "decimal"
    if value.kind in FLOATS or (name, value.kind) == ("avg", "bigint"):
        return name, _quarters(over), "double"
    if name == "avg":
        return name, value, "double"
    kind = "decimal" if value.kind == "decimal" else "bigint"
    if value.kind == "decimal" or (value.kind == "bigint" and ansi):
        # With one sign, a total overflows in every order or in none.
        name = "sum" if over.use_raising_forms and random.random() < 0.5 else "try_sum"
        value = text("CASE WHEN ", str(value), " > 0 THEN ", str(value), " END")
    return name, value, kind


def row_function(over: Expressions, ansi: bool, order: Node) -> Typed:
    """A window function for a total order."""
    random = over.random
    first, last = sorted(random.choices(range(-4, 5), k=2))
    lower = random.choice(["UNBOUNDED PRECEDING", _bound(first), _bound(first)])
    upper = random.choice(["UNBOUNDED FOLLOWING", _bound(last), _bound(last)])
    frame = text("(", order, f" ROWS BETWEEN {lower} AND {upper})")
    value = over.any(random.randint(0, 1))
    match random.randrange(7):
        case 0:
            name = random.choice(["row_number()", "row_number()", f"ntile({random.randint(1, 5)})"])
            return text(name, " OVER (", order, ")"), "int"
        case 1:
            name = random.choice(["lag", "lead"])
            has_default = value.kind != "decimal" and random.random() < 0.5
            default = [over.of(value.kind, 0)] if has_default else []
            arguments = listed([value, str(random.randint(-1, 3)), *default])
            return text(f"{name}(", arguments, ") OVER (", order, ")"), value.kind
        case 2:
            name = random.choice(["first", "last", "first_value", "last_value"])
            skip_nulls = random.choice(["true", "false"])
            return text(f"{name}(", value, f", {skip_nulls}) OVER ", frame), value.kind
        case 3:
            return summaries.skipping_nulls(over, order, frame)
        case _:
            return aggregate(over, ansi, frame)


def peer_function(over: Expressions, ansi: bool, order: Node, has_distance: bool) -> Typed:
    """A window function that treats tied rows alike."""
    random = over.random
    if random.random() < 0.4:
        name = random.choice(["rank", "dense_rank", "percent_rank", "cume_dist"])
        return text(f"{name}() OVER (", order, ")"), "int" if name[0] in "rd" else "double"
    first, last = sorted(random.choices(range(-3, 4) if has_distance else [0], k=2))
    lower = random.choice(["UNBOUNDED PRECEDING", _bound(first)])
    upper = random.choice(["UNBOUNDED FOLLOWING", _bound(last)])
    return aggregate(over, ansi, text("(", order, f" RANGE BETWEEN {lower} AND {upper})"))


def _bound(offset: int) -> str:
    if offset == 0:
        return "CURRENT ROW"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"
