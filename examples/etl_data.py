"""The input of each ETL job. A row depends only on its number and on the number of rows."""

from pyspark.sql import SparkSession

START = 1_772_323_200  # 2026-03-01 in seconds
DAY = 86_400
ROWS_PER_FILE = 2_000_000


def clickstream(spark: SparkSession, rows: int, folder: str) -> None:
    """A visit has about eight clicks within 40 minutes, and a user about six visits in a week."""
    visit = _draw("visit", rows // 8 + 1)
    user = _draw("user", rows // 50 + 1, of=visit)
    seconds = f"{START} + {_draw('start', 7 * DAY, of=visit)} + {_draw('time', 2400)}"
    spark.sql(f"""
        SELECT id AS event_id, timestamp_seconds({seconds}) AS time,
               named_struct('id', {user},
                            'country', {_pick("US DE IN BR JP FR", of=user)}) AS user,
               named_struct('path', concat({_pick("/item/ /search/ /cart/")}, {_draw("page", 999)}),
                            'millis', {_draw("millis", 3000)}) AS page,
               named_struct('system', {_pick("Android iOS Linux Windows", of=visit)},
                            'is_bot', {_draw("bot", 50, of=user)} = 0) AS device,
               slice(array({_pick("organic campaign mail")}, {_pick("new known")}),
                     1, {_draw("tags", 3)}) AS tags
        FROM {_numbers(rows)}""").write.parquet(folder)


def deduplicate(spark: SparkSession, rows: int, folder: str) -> None:
    """About four changes to each order of 30 days."""
    order = _draw("order", rows // 4 + 1)
    ordered = f"{START} + {_draw('ordered', 30 * DAY, of=order)}"
    customer = _draw("customer", rows // 20 + 1, of=order)
    spark.sql(f"""
        SELECT id AS change_id, {order} AS order_id, timestamp_seconds({ordered}) AS ordered_at,
               timestamp_seconds({ordered} + {_draw("changed", 3 * DAY)}) AS changed_at,
               concat(' Buyer', {customer}, '@Example.com') AS email,
               {_pick("open paid packed sent delivered returned deleted")} AS status,
               CAST({_draw("items", 9)} + 1 AS INT) AS items,
               CAST({_draw("cents", 100_000)} * 0.01 AS DECIMAL(9,2)) AS amount
        FROM {_numbers(rows)}""").write.parquet(folder)


def logs(spark: SparkSession, rows: int, folder: str) -> None:
    """A day's requests, in the order of their times."""
    time = f"timestamp_seconds({START} + id * {DAY} DIV {rows})"
    address = f"'10.', {_draw('a', 16)}, '.', {_draw('b', 256)}, '.', {_draw('c', 256)}"
    path = f"' /api/v2/', {_pick('orders users items carts search')}, '/', {_draw('key', 99_999)}"
    spark.sql(f"""
        SELECT concat_ws(',', date_format({time}, 'dd/MMM/yyyy:HH:mm:ss'), concat({address}),
                         concat({_pick("GET GET GET POST PUT")}, {path}, ' HTTP/1.1'),
                         {_pick("200 200 200 200 201 304 404 503")},
                         string({_draw("millis", 2000)}),
                         concat({_pick("Firefox Chrome Safari curl")}, '/', {_draw("v", 140)}))
        FROM {_numbers(rows)}""").write.text(folder)


def _numbers(rows: int) -> str:
    return f"range(0, {rows}, 1, {rows // ROWS_PER_FILE + 2})"


def _draw(name: str, count: int, of: str = "id") -> str:
    """SQL for a number below `count`, which is the same wherever `name` and `of` are."""
    return f"pmod(xxhash64({of}, '{name}'), {count})"


def _pick(words: str, of: str = "id") -> str:
    """SQL for one of the words."""
    choices = words.split()
    branches = " ".join(f"WHEN {at} THEN '{word}'" for at, word in enumerate(choices))
    return f"CASE {_draw(words, len(choices), of)} {branches} END"
