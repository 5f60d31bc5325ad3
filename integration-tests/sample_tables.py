"""Tables that many tests read."""

from random import Random

from differential.tables import Table
from differential.values import KINDS, SqlType, random_value

TYPES = {f"a_{kind}": SqlType(kind) for kind in KINDS if kind != "decimal"} | {
    f"a_decimal{precision}": SqlType("decimal", precision, 2) for precision in (7, 18, 19, 38)
}


def _every_type():
    random = Random(0)

    def value(of):
        return None if random.random() < 0.15 else random_value(random, of, edge_rate=0.7)

    rows = {number: {name: value(of) for name, of in TYPES.items()} for number in range(100)}
    return Table("every_type", TYPES, rows).sql()


TABLES = {
    "every_type": _every_type(),
    # Four files. `k` refers to dims, and so does `skewed`, which is mostly 7.
    "facts": """
        SELECT id, CAST(nullif(id % 120, 3) AS INT) AS k,
               CAST(IF(id % 10 = 0, id % 97, 7) AS INT) AS skewed, nullif(id * 7919 % 1009, 5) AS n,
               CAST(id % 977 / 4 AS DECIMAL(9,2)) AS price, id % 64 / 8 AS weight,
               concat('item ', id * 31 % 501) AS label
        FROM range(0, 8000, 1, 4)""",
    "dims": """
        SELECT CAST(id AS INT) AS k, id % 10 AS region, concat('name ', id) AS name
        FROM range(100)""",
}
