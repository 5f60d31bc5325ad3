"""SQL text as a tree that knows how to get smaller.

Shrinking touches only what is marked: a node with a kind may give way to a descendant of that kind,
a list may lose an item, and an optional part may go. All that makes a query's answer unique is left
unmarked, and so stays.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

QUERY = "query"  # the kind of a whole SELECT; other kinds are SQL types


@dataclass(frozen=True)
class Node:
    parts: tuple["Node | str", ...]
    kind: str = ""
    separator: str = ""
    droppable: bool = False  # whether each part may go, as long as one is left
    optional: bool = False

    def __str__(self) -> str:
        return self.separator.join(map(str, self.parts))

    def descendants(self) -> Iterator["Node"]:
        for part in self.parts:
            if isinstance(part, Node):
                yield part
                yield from part.descendants()

    def smaller(self) -> Iterator["Node"]:
        if self.optional:
            yield text()
        if self.kind and self.kind != QUERY:
            yield from (node for node in self.descendants() if node.kind == self.kind)
        if self.droppable and len(self.parts) > 1:
            for at in range(len(self.parts)):
                yield replace(self, parts=self.parts[:at] + self.parts[at + 1 :])
        for at, part in enumerate(self.parts):
            for variant in part.smaller() if isinstance(part, Node) else ():
                yield replace(self, parts=(*self.parts[:at], variant, *self.parts[at + 1 :]))


def text(*parts: Node | str, kind: str = "") -> Node:
    return Node(parts, kind)


def optional(*parts: Node | str) -> Node:
    return Node(parts, optional=True)


def listed(items: Iterable[Node | str], separator: str = ", ", droppable: bool = False) -> Node:
    return Node(tuple(items), separator=separator, droppable=droppable)
