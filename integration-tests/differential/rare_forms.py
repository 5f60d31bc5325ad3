"""Templates for functions that are seldom used, and for the further names of common ones."""

from differential.forms import APPROXIMATE, CHOICES, _add
from differential.values import FLOATS, INTEGERS, KINDS, NUMBERS

CHOICES["part"] = ["'year'", "'quarter'", "'month'", "'day'", "'doy'", "'week'"]
CHOICES["weekday"] = ["'Mon'", "'th'", "'sunday'"]
CHOICES["far_zone"] = ["'Asia/Kathmandu'", "'America/Sao_Paulo'", "'-09:30'"]
CHOICES["shift"] = ["<<", ">>", ">>>"]

_OF_ONE = ["tan", "cot", "sec", "csc", "asin", "acos", "atan", "sinh", "cosh", "tanh", "expm1"]
APPROXIMATE += [f"{name}({{double}})" for name in (*_OF_ONE, "log1p")]
APPROXIMATE += [f"{name}({{double}}, {{double}})" for name in ("power", "hypot", "log")]

# Numbers
_add("T", NUMBERS, "mod({T}, {T})", raises=True)
_add("T", NUMBERS, "positive({T})")
_add("T", ["int", "bigint"], "({T} {shift} {int})", "shiftrightunsigned({T}, {int})")
_add("int", INTEGERS, "bit_count({T})")
_add("bigint", FLOATS, "ceiling({T})")
_add("double", [], "rint({double})", "signum({double})", "degrees({double})", "radians({double})")

# Nulls and logic
_add("T", KINDS, "nvl({T}, ifnull({T}, {T}))", "nvl2({string}, {T}, {T})")
_add("T", ["int", "bigint", "double"], "nullifzero({T})", "zeroifnull({T})")
_add("boolean", KINDS, "(isnull({T}) == isnotnull({int}))", "(! equal_null({T}, {T}))")

# These two raise whatever the mode, so their conditions never hold.
_add("int", [], "IF(length({string}) < 0, raise_error('negative'), {int})")
_add("boolean", [], "(assert_true(nvl(length({string}), 0) >= 0) IS NULL)")

# Spark evaluates this one, within Ferro's operator.
_add("int", [], "length(format_string('%5.99s', {string}))")

# Formats and JSON
_add("string", [], "format_string('%-6s|%05d|%s', {string}, {int}, {boolean})")
_add("string", [], "printf('%9.2f %f %s', {double}, {float}, {bigint})")
_add("string", KINDS, "to_json(named_struct('a', {T}, 'b', array({T}), 'c', map('k', {T})))")
_VARIANT = "try_parse_json(to_json(named_struct('a', array({T}))))"
_add("string", KINDS, "to_json(parse_json(to_json(array({T}))))")
_add("boolean", KINDS, f"is_variant_null(variant_get({_VARIANT}, '$.a[0]'))")
for _kind in KINDS:
    _add(_kind, KINDS, f"try_variant_get({_VARIANT}, '$.a[0]', '{_kind}')")
_add("string", KINDS, "from_json(to_json(array({T})), 'array<string>')[0]")
for _kind in ("boolean", "tinyint", "int", "bigint", "float", "double", "date", "timestamp"):
    _add(_kind, KINDS, f"from_json(to_json(named_struct('a', {{T}})), 'a {_kind}').a")


# Casts
for _kind in ("tinyint", "smallint", "int", "bigint", "float", "double", "boolean"):
    _add(_kind, NUMBERS, f"{_kind}({{T}})", raises=True)
_add("decimal", [], "decimal({smallint})")
_add("binary", [], "binary(string({int}))")
_add("date", [], "date(timestamp({date}))", raises=True)

# Strings
_add("string", [], "btrim({string}, {string})", "chr({int})", "space({small})")
_add("int", [], "bit_length({string})", "position({string} IN {string})")
_add("boolean", [], "({string} ILIKE {like})")

# Dates and times
_add("date", [], "date_from_unix_date({smallint})", "next_day({date}, {weekday})")
_add("date", [], "make_date({smallint}, {small}, {tinyint})", raises=True)
_add("int", [], "date_part({part}, {date})", "datepart({part}, {timestamp})")
_add("int", [], "extract(DAYOFWEEK_ISO FROM {date})")
_add("int", [], "date_diff(dateadd({date}, {small}), {date})", "dayofmonth({date})")
_add("bigint", [], "unix_millis({timestamp})")
_add("double", [], "months_between({timestamp}, {timestamp})")
_add("timestamp", [], "timestamp_millis({int})", "timestamp_micros({int})")
_add("timestamp", [], "from_utc_timestamp({timestamp}, {far_zone})")
_add("timestamp", [], "to_utc_timestamp({timestamp}, {far_zone})")

# Maps and arrays
_MAP = "map_from_arrays(array(1, 2), array({string}, {string}))"
_add("string", [], f"element_at(map_concat({_MAP}, map(3, {{string}})), {{small}})")
_add(
    "string",
    [],
    f"array_join(map_keys(transform_keys({_MAP}, (k, v) -> concat_ws(':', k, v))), '/')",
)
_add("string", [], f"map_zip_with({_MAP}, map(2, {{string}}), (k, a, b) -> nvl(b, a))[2]")
_add("boolean", [], f"map_contains_key(map_from_entries(map_entries({_MAP})), {{small}})")
_add("int", [], "reduce(sequence(1, {small}), 0, (total, x) -> total + x)")
_add("int", [], "array_size(sequence(0, {small}))", "cardinality(array_repeat({int}, {small}))")

# These depend on where a row is, so only the SQL cases compare their values.
PLACED = [
    "rand(1) < 1 AND random() < 1 AND randn(2) < 99 AND length(uuid()) = 36",
    "monotonically_increasing_id() + spark_partition_id() >= 0",
    "input_file_name() LIKE '%.parquet'",
]

# Generators, with the kinds of their columns.
_ITEMS = "slice(array({string}, {string}, {string}), 1, pmod({small}, 4))"
_STRUCTS = f"transform({_ITEMS}, x -> struct(x, {{int}}))"
GENERATORS = [
    *((f"{name}({_ITEMS})", ["string"]) for name in ("explode", "explode_outer")),
    *((f"{name}({_ITEMS})", ["int", "string"]) for name in ("posexplode", "posexplode_outer")),
    *((f"{name}({_STRUCTS})", ["string", "int"]) for name in ("inline", "inline_outer")),
    ("json_tuple(to_json(struct({string} AS a, {double} AS b)), 'b', 'a')", ["string", "string"]),
    ("stack(2, {int}, {string}, {int})", ["int", "string"]),
]

# Aggregates whose results do not depend on the order of rows, with their kinds.
AGGREGATES = [
    *((f"{name}({{boolean}})", "boolean") for name in ("bool_and", "bool_or")),
    *((f"{name}({{boolean}})", "boolean") for name in ("every", "any", "some")),
    *((f"{name}({{smallint}})", "double") for name in ("mean", "try_avg")),
    ("percentile_approx({smallint}, 0.3)", "smallint"),
    ("approx_percentile({date}, 0.9)", "date"),
    ("count_if({boolean})", "bigint"),
]
