"""The query texts, made to have one right answer."""

import re
from pathlib import Path

_TWO_PARTS = {14, 23, 24, 39}
NAMES = [f"q{n}{part}" for n in range(1, 100) for part in ("ab" if n in _TWO_PARTS else [""])]
_SUBSETS = {"all": NAMES, "fifth": [f"q{n}" for n in range(5, 100, 5)]}

_TOKEN = re.compile(r"'[^']*'|`[^`]*`|--.*|[();]|\border\s+by\b|\blimit\b", re.IGNORECASE)


def select(choice: str) -> list[str]:
    """Expands a list such as `q3,q20-q29` or `fifth`."""
    names: list[str] = []
    for item in choice.split(","):
        first, _, last = item.partition("-")
        if item in _SUBSETS:
            names += _SUBSETS[item]
        elif {first, last or first} <= set(NAMES):
            names += NAMES[NAMES.index(first) : NAMES.index(last or first) + 1]
        else:
            raise ValueError(f"{item!r} is no query (q3, q14a), range (q1-q9), `fifth` or `all`")
    if not names:
        raise ValueError(f"{choice!r} selects no query")
    return list(dict.fromkeys(names))


def load(folder: Path, names: list[str]) -> dict[str, str]:
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is no folder: leave out --query-dir to download them")
    texts = {name: (folder / f"{name}.sql").read_text() for name in names}
    # The generator follows a later version of the specification, which renamed this column.
    return {name: re.sub(r"\b(c_last_review_date)\b", r"\1_sk", sql) for name, sql in texts.items()}


def break_ties(sql: str, columns: int) -> str | None:
    """Extends the outermost ORDER BY with every output column. None if there is no such clause."""
    depth, ordered, end = 0, False, len(sql)
    for token in _TOKEN.finditer(sql):
        word = token[0].lower()
        depth += {"(": 1, ")": -1}.get(word, 0)
        if depth == 0 and word.startswith("order"):
            ordered = True
        elif depth == 0 and ordered and word in ("limit", ";"):
            end = token.start()
            break
    ordinals = "".join(f", {position}" for position in range(1, columns + 1))
    return f"{sql[:end]}\n{ordinals} {sql[end:]}" if ordered else None
