"""Random queries that have one right answer.

An expression that can raise appears only where Spark evaluates it for every row, since with several
tasks nothing says which rows come first. `traps` has the queries in which Spark skips some.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from differential import aggregates, traps
from differential.aggregates import Typed
from differential.expressions import Expressions
from differential.forms import APPROXIMATE
from differential.rare_forms import AGGREGATES, GENERATORS, PLACED
from differential.syntax import QUERY, Node, listed, optional, text
from differential.tables import Table
from differential.values import FLOATS, NUMBERS

_JOINS = ["INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]
_JOIN_HINTS = ["BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL"]
_DIRECTIONS = ["", " DESC", " NULLS LAST", " DESC NULLS FIRST"]


@dataclass(frozen=True)
class Select:
    node: Node
    columns: dict[str, str]  # kinds, by name
    ordered: bool = False
    approximate: bool = False  # whether the last bits of floats may differ
    one_error: bool = False  # whether, with one task, it is certain which row raises
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """What follows FROM."""

    node: Node
    alias: str
    columns: list[Node]
    total_order: list[Node]  # rows that tie on these are identical


class Queries:
    def __init__(self, random: Random, tables: list[Table], ansi: bool) -> None:
        self._random = random
        self._large, *self._small = tables
        self._ansi = ansi
        self._numbers = itertools.count()

    def next(self) -> Select:
        self._numbers = itertools.count()
        shapes: dict[Callable[[], Select], int] = {
            self._expressions: 8,
            self._predicate: 2,
            self._trap: 5 if self._ansi else 0,
            lambda: self._aggregate(self._scan(self._large), outermost=True): 2,
            lambda: self._window(self._scan(self._large), outermost=True): 1,
            lambda: self._sort(self._scan(self._large)): 1,
            lambda: self._plan(self._random.choice([0, 0, 1, 1, 2])): 7,
        }
        return self._random.choices(list(shapes), list(shapes.values()))[0]()

    def _trap(self) -> Select:
        return Select(text(traps.trap(self._random)), {}, settings=traps.SETTINGS)

    def _expressions(self) -> Select:
        source = self._scan(self._large)
        over = self._over(source.columns, may_raise=self._chance(0.7))
        count = self._random.randint(1, 2) if self._ansi and over.use_raising_forms else 5
        items = _typed([over.any(self._random.randint(1, 3)) for _ in range(count)])
        if approximate := self._chance(0.05):
            items.append((over.fill(self._random.choice(APPROXIMATE), 1), "double"))
        # A few rows only, so that one with an error does not always hide the others' answers.
        few = f" WHERE {source.alias}.id % 9 = {self._random.randrange(9)}"
        where = optional(few) if self._ansi and self._chance(0.5) else ""
        select = self._select([*items, (source.total_order[0], "int")], source.node, where)
        return replace(select, approximate=approximate, one_error=True)

    def _predicate(self) -> Select:
        source = self._scan(self._large)
        condition = self._over(source.columns, may_raise=True).of("boolean", 3)
        items = _typed([source.total_order[0], self._random.choice(source.columns)])
        if self._chance(0.2):
            items.append((text(f"({self._random.choice(PLACED)})"), "boolean"))
        return self._select(items, source.node, " WHERE ", condition)

    def _plan(self, depth: int) -> Select:
        shapes: list[Callable[[Source], Select]] = [self._join] * 4 + [self._with_subquery] * 2
        shapes += [self._aggregate, self._aggregate]
        shapes += [self._window, self._window_limit, self._set_operation, self._sort, self._project]
        shapes += [self._generate, self._time_window]
        return self._random.choice(shapes)(self._source(depth))

    def _source(self, depth: int) -> Source:
        if depth > 0:
            return self._derived(self._plan(depth - 1))
        if self._chance(0.05):
            alias = self._name("r")
            column = text(f"{alias}.id", kind="bigint")
            bounds = self._random.choice(["7", "-2, 9, 3", "5, -3, -1, 3", "0"])
            return Source(text(f"range({bounds}) AS {alias}"), alias, [column], [column])
        table = self._scan(self._random.choice(self._small))
        return self._derived(self._project(table)) if self._chance(0.25) else table

    def _scan(self, table: Table) -> Source:
        alias = self._name("r")
        key = text(f"{alias}.id", kind="int")
        columns = [text(f"{alias}.{name}", kind=of.kind) for name, of in table.columns.items()]
        return Source(text(f"{table.name} AS {alias}"), alias, [key, *columns], [key])

    def _derived(self, select: Select) -> Source:
        alias = self._name("r")
        columns = [text(f"{alias}.{name}", kind=kind) for name, kind in select.columns.items()]
        # As text, the two zeros differ.
        zeros = [text(f"CAST({column} AS STRING)") for column in columns if column.kind in FLOATS]
        return Source(text("(", select.node, f") AS {alias}"), alias, columns, columns + zeros)

    def _project(self, source: Source) -> Select:
        over = self._over(source.columns)
        key = self._random.choice(source.columns)
        hints = ["REPARTITION(3)", f"REPARTITION(2, {key})", f"REPARTITION_BY_RANGE(3, {key})"]
        hints += ["COALESCE(1)", "REBALANCE"]
        hint = self._random.choice(hints) if self._chance(0.3) else None
        return self._select(self._items(over), source.node, self._where(over, 0.7), hint=hint)

    def _generate(self, source: Source) -> Select:
        template, kinds = self._random.choice(GENERATORS)
        over, alias = self._over(source.columns), self._name("r")
        made = [text(self._name("g"), kind=kind) for kind in kinds]
        view = text(" LATERAL VIEW ", over.fill(template, 0), f" {alias} AS ", listed(made))
        return self._select(self._items(over) + _typed(made), source.node, view)

    def _time_window(self, source: Source) -> Select:
        name, alias = self._random.choice(["window", "session_window"]), self._name("r")
        over = self._over(source.columns)
        window = over.fill(f"{name}(timestamp_seconds({{smallint}}), '90 seconds')", 0)
        keys = listed([self._random.choice(source.columns), window])
        counts = text(f"(SELECT {name}, count(*) AS n FROM ", source.node, " GROUP BY ", keys, ")")
        items = [(text(f"window_time({name})"), "timestamp"), (text("n"), "bigint")]
        return self._select(items, text(counts, f" AS {alias}"))

    def _join(self, left: Source) -> Select:
        right = self._source(0)
        kind = self._random.choice(_JOINS)
        both = self._over(left.columns + right.columns)
        conditions = [self._match(left, right) for _ in range(self._random.choice([0, 1, 1, 1, 2]))]
        if self._chance(0.3):
            conditions.append(self._match(left, right, self._random.choice(["<", ">=", "<>"])))
        if self._chance(0.25):
            conditions.append(both.of("boolean", 2))
        on = listed(conditions or ["true"], " AND ", droppable=True)
        hint = f"{self._random.choice(_JOIN_HINTS)}({self._random.choice([left, right]).alias})"
        over = self._over(left.columns) if kind in ("LEFT SEMI", "LEFT ANTI") else both
        joined = text(left.node, f" {kind} JOIN ", right.node, " ON ", on)
        where = self._where(over, 0.15)
        return self._select(self._items(over), joined, where, hint=hint)

    def _match(self, left: Source, right: Source, operator: str | None = None) -> Node:
        """Compares a column of each side, if any two are comparable."""
        pairs = list(itertools.product(left.columns, right.columns))
        alike = [(a, b) for a, b in pairs if a.kind == b.kind]
        numbers = [(a, b) for a, b in pairs if {a.kind, b.kind} <= set(NUMBERS) - {"decimal"}]
        choices = alike if alike and self._chance(0.85) else numbers or alike
        if not choices:
            return text("true")
        a, b = self._random.choice(choices)
        return text(a, f" {operator or self._random.choice(['=', '=', '=', '<=>'])} ", b)

    def _aggregate(self, source: Source, outermost: bool = False) -> Select:
        over = self._over(source.columns, may_raise=outermost and self._chance(0.3))
        count = min(len(source.columns), self._random.choice([0, 1, 1, 2, 3]))
        keys = self._random.sample(source.columns, count)
        calls = [aggregates.in_group(over, self._ansi) for _ in range(self._random.randint(1, 3))]
        if keys and self._chance(0.1):
            calls = []
        if keys and keys[0].kind not in FLOATS and self._chance(0.1):  # all rows agree on a key
            name = self._random.choice(["first", "last", "any_value"])
            calls.append((text(f"{name}({keys[0]})"), keys[0].kind))
            grouping = "{}"
        else:
            grouping = self._random.choice(["{}"] * 6 + ["ROLLUP({})", "CUBE({})"])
        if keys and grouping != "{}" and self._chance(0.5):
            calls.append((text(f"(grouping_id() + grouping({keys[0]}))"), "bigint"))
        if self._chance(0.15):
            template, kind = self._random.choice(AGGREGATES)
            calls.append((over.fill(template, 1), kind))
        if approximate := outermost and self._chance(0.2):
            calls.append(aggregates.inexact(over, self._ansi))
        group_by = " GROUP BY " + grouping.format(listed(keys)) if keys else ""
        where = self._where(self._over(source.columns), 0.2)
        select = self._select(_typed(keys) + calls, source.node, where, group_by)
        return replace(select, approximate=approximate)

    def _window(self, source: Source, outermost: bool = False) -> Select:
        over = self._over(source.columns)
        count = self._random.randint(1, 3)
        if self._chance(0.5):
            order = self._window_order(source, self._sort_keys(source) + source.total_order)
            calls = [aggregates.row_function(over, self._ansi, order) for _ in range(count)]
        else:
            key = self._random.choice(source.columns)
            has_distance = key.kind in ("tinyint", "smallint", "date")
            if has_distance and key.kind != "date":
                key = text(f"CAST({key} AS INT)")  # so that no frame's bound overflows
            order = self._window_order(source, [text(key, self._random.choice(_DIRECTIONS))])
            calls = [
                aggregates.peer_function(over, self._ansi, order, has_distance)
                for _ in range(count)
            ]
        if approximate := outermost and self._chance(0.15):
            calls.append(aggregates.moment(over, text("(", order, ")")))
        select = self._select(self._items(over, most=2) + calls, source.node)
        return replace(select, approximate=approximate)

    def _window_limit(self, source: Source) -> Select:
        name = self._random.choice(["rank", "dense_rank", "row_number"])
        keys = self._sort_keys(source) + (source.total_order if name == "row_number" else [])
        rank = text(f"{name}() OVER (", self._window_order(source, keys), ")")
        items = [*self._items(self._over(source.columns)), (rank, "int")]
        ranked = self._derived(self._select(items, source.node))
        top = optional(f" WHERE {ranked.columns[-1]} <= {self._random.randint(1, 3)}")
        return self._select(_typed(ranked.columns), ranked.node, top)

    def _window_order(self, source: Source, keys: list[Node]) -> Node:
        partition = f"PARTITION BY {self._random.choice(source.columns)} "
        return text(partition if self._chance(0.75) else "", "ORDER BY ", listed(keys))

    def _set_operation(self, left: Source) -> Select:
        right = self._source(0)
        first = self._select(self._items(self._over(left.columns), most=2), left.node)
        others = [self._over(right.columns).of(kind, 0) for kind in first.columns.values()]
        second = self._select(_typed(others), right.node)
        operator = self._random.choice(["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"])
        return Select(text(first.node, f" {operator} ", second.node, kind=QUERY), first.columns)

    def _sort(self, source: Source) -> Select:
        order = listed(self._sort_keys(source) + source.total_order)
        limit = optional(f" LIMIT {self._random.randint(1, 9)}") if self._chance(0.6) else ""
        offset = optional(f" OFFSET {self._random.randint(1, 4)}") if self._chance(0.25) else ""
        items = self._items(self._over(source.columns))
        select = self._select(items, source.node, " ORDER BY ", order, limit, offset)
        return replace(select, ordered=True)

    def _sort_keys(self, source: Source) -> list[Node]:
        columns = self._random.choices(source.columns, k=self._random.randint(1, 2))
        return [text(str(column), self._random.choice(_DIRECTIONS)) for column in columns]

    def _with_subquery(self, outer: Source) -> Select:
        inner = self._source(0)
        over, inside = self._over(outer.columns), self._over(inner.columns)
        correlated = text(" WHERE ", self._match(outer, inner, "="))
        where = correlated if self._chance(0.4) else self._where(inside, 0.5)
        negation = self._random.choice(["", "NOT "])
        kind = inside.kind([column.kind for column in outer.columns])
        match self._random.randrange(3):
            case 0:
                test = text(negation, "EXISTS (SELECT 1 FROM ", inner.node, where, ")")
            case 1:
                values = text("SELECT ", inside.of(kind, 0), " FROM ", inner.node, where)
                test = text(over.of(kind, 0), f" {negation}IN (", values, ")")
            case _:
                call, kind = aggregates.aggregate(inside, self._ansi)
                test = text(
                    over.of(kind, 0), " <= (SELECT ", call, " FROM ", inner.node, where, ")"
                )
        alternative = optional(" OR ", over.of("boolean", 1)) if self._chance(0.3) else ""
        return self._select(self._items(over), outer.node, " WHERE ", test, alternative)

    def _select(
        self, items: list[Typed], source: Node, *clauses: Node | str, hint: str | None = None
    ) -> Select:
        named = {self._name("v"): item for item in items}
        outputs = [text(node, f" AS {name}") for name, (node, _) in named.items()]
        head = text("SELECT ", optional(f"/*+ {hint} */ ") if hint else "")
        node = text(
            head, listed(outputs, droppable=True), "\n  FROM ", source, *clauses, kind=QUERY
        )
        return Select(node, {name: kind for name, (_, kind) in named.items()})

    def _items(self, over: Expressions, most: int = 4) -> list[Typed]:
        count = self._random.randint(min(2, most - 1), most)
        return _typed([over.any(self._random.choice([0, 0, 0, 1])) for _ in range(count)])

    def _where(self, over: Expressions, rate: float) -> Node | str:
        return optional(" WHERE ", over.of("boolean", 2)) if self._chance(rate) else ""

    def _over(self, columns: list[Node], may_raise: bool = False) -> Expressions:
        return Expressions(self._random, columns, may_raise or not self._ansi)

    def _chance(self, rate: float) -> bool:
        return self._random.random() < rate

    def _name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"


def _typed(nodes: list[Node]) -> list[Typed]:
    return [(node, node.kind) for node in nodes]
