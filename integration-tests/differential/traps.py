"""Random queries with values that fail, some of them where Spark does not look.

Each table is one task's rows in a known order, so Spark alone decides whether an error is met.
"""

from random import Random

# `{bad}` fails in some rows, and `{t}` and `{u}` are tables of `id`, a key `k`, a number `n` that
# may be null, and the text `s`.
_TRAPS = [
    "SELECT k, {first}({bad}) FROM {t} t GROUP BY k",
    "SELECT {pair}(n, {bad}) IS NULL FROM {t} t",
    "SELECT {pair}({bad}, n) IS NULL FROM {t} t",
    "SELECT k, {by}({bad}, id) FROM {t} t GROUP BY k",
    "SELECT count(n, {bad}) FROM {t} t",
    "SELECT {total}({bad}) FILTER (WHERE n IS NOT NULL) FROM {t} t",
    "SELECT count(n, {bad}), sum({bad}) FILTER (WHERE n IS NOT NULL) FROM {t} t",
    "SELECT k, CAST(max(s) AS INT) FROM {t} t GROUP BY k HAVING count(n) = count(*)",
    "SELECT id FROM {t} t ORDER BY {key}, {bad}, id LIMIT {few}",
    "SELECT id FROM {t} t SORT BY {key}, {bad}",
    "SELECT id FROM {t} t WHERE {bad} >= 0 ORDER BY id LIMIT {few}",
    "SELECT id, {bad} FROM {t} t LIMIT {few}",
    "SELECT v, e FROM (SELECT {bad} AS v, n FROM {t} t)"
    " LATERAL VIEW explode(IF(n > 0, array(n), array())) AS e",
    "SELECT id, lag({bad}, {few}) OVER (ORDER BY id) FROM {t} t",
    "SELECT /*+ {hint}(u) */ t.id, u.id FROM {t} t JOIN {u} u ON {bad} % 3 = u.k LIMIT {few}",
    "SELECT /*+ {hint}(u) */ t.id, u.id FROM {t} t JOIN {u} u ON t.k = u.k AND {test} LIMIT {few}",
    "SELECT /*+ {hint}(u) */ t.id FROM {t} t LEFT {exists} JOIN {u} u ON t.k = u.k AND {test}",
    "SELECT /*+ BROADCAST(u) */ t.id FROM {t} t LEFT {exists} JOIN {u} u ON {test} LIMIT {few}",
    "SELECT /*+ BROADCAST(u) */ v FROM (SELECT {bad} AS v, n FROM {t} t) t"
    " JOIN {u} u ON t.n = u.id",
    "SELECT v FROM (SELECT {bad} AS v FROM {t} t) TABLESAMPLE (30 PERCENT) REPEATABLE ({few})",
]
_CHOICES = {
    "bad": ["CAST(t.s AS INT)", "(60 DIV (length(t.s) - 3))"],
    "total": ["sum", "avg", "min", "count"],
    "first": ["first", "any_value", "last"],
    "pair": ["covar_pop", "corr", "regr_slope", "regr_intercept", "regr_r2", "regr_sxy"],
    "by": ["min_by", "max_by"],
    "key": ["id", "id DESC", "k"],
    "hint": ["BROADCAST", "MERGE", "SHUFFLE_HASH"],
    "exists": ["SEMI", "ANTI"],
    "test": ["CAST(u.s AS INT) + t.id > 2", "CAST(t.s AS INT) + u.id > 2"],
    "few": ["1", "2", "5"],
}
SETTINGS = {"spark.sql.shuffle.partitions": "1"}


def trap(random: Random) -> str:
    choices = {name: random.choice(values) for name, values in _CHOICES.items()}
    return random.choice(_TRAPS).format(t=_table(random), u=_table(random), **choices)


def _table(random: Random) -> str:
    rows = random.randint(6, 30)
    is_bad = f"id IN ({random.randrange(rows)}, {random.randrange(2 * rows)})"
    n = f"IF({is_bad if random.random() < 0.7 else 'id = 1'}, NULL, id % 4)"
    columns = f"id, id % 3 AS k, {n} AS n, IF({is_bad}, 'n/a', string(id % 5)) AS s"
    return f"(SELECT {columns} FROM range(0, {rows}, 1, 1))"
