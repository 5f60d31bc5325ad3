"""Forms that build arrays, structs and maps from flat values, and give a flat value again."""

import re

from differential.values import KINDS

_ARRAY = "array({T}, {T}, {T})"
_FEW = "slice(array({T}, {T}, {=T}), 1, pmod({small}, 4))"
_STRUCT = "IF({boolean}, named_struct('a', {T}, 'b', array({string})), NULL)"
_MAP = "map_filter(map(0, {T}, 1, {T}, 2, {T}), (k, v) -> k <> {small})"

_ARRAYS = [
    *(f"{name}({_ARRAY})" for name in ("array_distinct", "array_compact", "reverse", "array_sort")),
    f"array_distinct(array_sort({_ARRAY}))",
    f"sort_array(array_distinct({_ARRAY}), false)",
    *(f"array_{name}({_ARRAY}, {_FEW})" for name in ("union", "intersect", "except")),
    *(f"array_{name}({_FEW}, {{T}})" for name in ("append", "prepend", "remove")),
    f"array_insert({_FEW}, nullif({{small}}, 0), {{T}})",
    f"concat({_FEW}, array_repeat({{T}}, {{small}}))",
    f"flatten(array({_FEW}, {_FEW}))",
    f"filter({_ARRAY}, (x, i) -> x {{compare}} {{T}} OR i = {{small}})",
    f"transform({_FEW}, x -> coalesce(x, {{T}}))",
    f"zip_with({_FEW}, {_FEW}, (x, y) -> coalesce(y, x))",
    f"sort_array({_ARRAY}, false)",
    f"map_values(transform_values({_MAP}, (k, v) -> IF(k = 1, {{T}}, v)))",
]

# By the kind of the result, which is T itself under "T".
_TEMPLATES = {
    "T": [
        *(f"get({array}, {{small}})" for array in _ARRAYS),
        *(f"array_{name}({_FEW})" for name in ("min", "max")),
        f"try_element_at({_MAP}, {{small}})",
        f"aggregate({_FEW}, get({_FEW}, 9), (all, x) -> coalesce(x, all))",
    ],
    "boolean": [
        f"({_FEW} {{compare}} {_FEW})",
        f"({_STRUCT} {{compare}} {_STRUCT})",
        f"array_contains({_FEW}, {{T}})",
        f"arrays_overlap({_FEW}, {_FEW})",
        *(f"{name}({_FEW}, x -> x {{compare}} {{T}})" for name in ("`exists`", "forall")),
    ],
    "int": [*(f"hash({array})" for array in _ARRAYS), f"size({_MAP})"],
    "bigint": [f"xxhash64({_STRUCT}, arrays_zip({_FEW}))", f"array_position({_ARRAY}, {{T}})"],
    "string": [f"CAST(struct({_FEW}, {_MAP}) AS STRING)"],
}


def templates(result: str) -> list[str]:
    """Those that give this kind. Binary values are not cast to strings, which must be UTF-8."""
    kinds = [kind for kind in KINDS if (result, kind) != ("string", "binary")]
    pairs = [(template, kind) for template in _TEMPLATES.get(result, []) for kind in kinds]
    pairs += [(template, result) for template in _TEMPLATES["T"]]
    return [_of_kind(template, kind) for template, kind in pairs]


def _of_kind(template: str, kind: str) -> str:
    """Several functions want the elements of their arguments to have exactly one type."""
    hole = r"try_cast({\1decimal} AS DECIMAL(24, 4))" if kind == "decimal" else rf"{{\1{kind}}}"
    return re.sub(r"\{(=?)T\}", hole, template)
