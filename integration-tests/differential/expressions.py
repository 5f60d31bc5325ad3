"""Random typed expressions over a set of columns."""

import re
from dataclasses import dataclass
from random import Random

from differential import text_forms, time_forms  # noqa: F401 (they add to the forms)
from differential.forms import CHOICES, FORMS
from differential.syntax import Node, text
from differential.values import KINDS, random_type, random_value


@dataclass(frozen=True)
class Expressions:
    random: Random
    columns: list[Node]
    use_raising_forms: bool

    def kind(self, among: list[str] = KINDS) -> str:
        """One of `among`, and if possible one that a column has."""
        present = [column.kind for column in self.columns if column.kind in among]
        return self.random.choice(present or among)

    def any(self, depth: int) -> Node:
        return self.of(self.kind(), depth)

    def of(self, kind: str, depth: int) -> Node:
        """An expression that is up to `depth` operations deep."""
        if depth <= 0:
            return self._leaf(kind)
        weight = 3 if self.use_raising_forms else 0
        form = self.random.choices(FORMS[kind], [weight if f.raises else 1 for f in FORMS[kind]])[0]
        fitting = [template for template in form.templates if self._has_columns_for(template)]
        return text(self.fill(self.random.choice(fitting or form.templates), depth - 1), kind=kind)

    def fill(self, template: str, depth: int) -> Node:
        pieces = re.split(r"\{(.*?)\}", template)  # text and holes, in turn
        return text(*(self._hole(p, depth) if at % 2 else p for at, p in enumerate(pieces)))

    def literal(self, kind: str) -> Node:
        of = random_type(self.random, kind)
        value = None if self.random.random() < 0.03 else random_value(self.random, of, 0.3)
        return text(of.literal(value), kind=kind)

    def _has_columns_for(self, template: str) -> bool:
        wanted = set(re.findall(r"\{(.*?)\}", template)) & set(KINDS)
        return wanted <= {column.kind for column in self.columns}

    def _leaf(self, kind: str) -> Node:
        columns = [column for column in self.columns if column.kind == kind]
        if columns and self.random.random() < 0.85:
            return self.random.choice(columns)
        return self.literal(kind)

    def _hole(self, name: str, depth: int) -> Node | str:
        if name in CHOICES:
            return self.random.choice(CHOICES[name])
        if name == "decimal_type":
            return str(random_type(self.random, "decimal"))
        if name == "small":
            constant = str(self.random.randint(-3, 8))
            return self.random.choice([text(constant), text("(", self._leaf("int"), " % 7)")])
        if name.startswith("="):
            return self.literal(name[1:])
        return self.of(name, self.random.randint(0, depth))
