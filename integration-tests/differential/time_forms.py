"""Templates for patterns, constructors of times, and the rarer functions of numbers."""

from differential.forms import APPROXIMATE, CHOICES, _add
from differential.values import INTEGERS, TIMES

_BOTH_WAYS = ["'yyyy-MM-dd'", "'yyyy-MM-dd[ HH:mm:ss]'", "'yyyyMMddHH'", "'d MMM yy, h:mm a'"]
CHOICES["pattern"] = _BOTH_WAYS
CHOICES["zoned_pattern"] = [*_BOTH_WAYS, "'dd/MMM/yyyy:HH:mm:ss Z'", "'yyyy-DDD k.SSS XXX'"]
CHOICES["printed_pattern"] = [*CHOICES["zoned_pattern"], "'EEEE, MMMM d, y'", "'QQQ xxxxx VV'"]
CHOICES["zone"] = ["'UTC'", "'Europe/London'", "'Australia/Lord_Howe'", "'-03:30'"]
CHOICES["base"] = ["2", "10", "16", "36", "-10", "1"]

APPROXIMATE += [f"{name}({{double}})" for name in ("asinh", "acosh", "atanh")]

# Patterns
for _name in ("date_format", "to_char", "to_varchar"):
    _add("string", TIMES, f"{_name}({{T}}, {{printed_pattern}})")
_add("string", [], "from_unixtime({int})", "from_unixtime({int}, {printed_pattern})")
for _kind, _name, _pattern in [
    ("timestamp", "to_timestamp", "zoned_pattern"),
    ("timestamp", "to_timestamp_ltz", "zoned_pattern"),
    ("timestamp_ntz", "to_timestamp_ntz", "pattern"),
    ("date", "to_date", "pattern"),
    ("bigint", "unix_timestamp", "zoned_pattern"),
    ("bigint", "to_unix_timestamp", "zoned_pattern"),
]:
    _text = f"from_unixtime({{int}}, {{{_pattern}}})"
    _add(_kind, [], f"{_name}({_text}, {{{_pattern}}})", raises=True)
_add("timestamp", [], "try_to_timestamp({string}, {zoned_pattern})")
_add("date", [], "try_to_date({string}, {pattern})")

# Constructors and names
_PARTS = "{smallint}, {small}, {small}, {small}, {small}, {tinyint}"
for _kind, _suffix in [("timestamp", ""), ("timestamp", "_ltz"), ("timestamp_ntz", "_ntz")]:
    _add(_kind, [], f"make_timestamp{_suffix}({_PARTS})", raises=True)
    _add(_kind, [], f"try_make_timestamp{_suffix}({_PARTS})")
_add("timestamp_ntz", [], "convert_timezone({zone}, {zone}, {timestamp_ntz})")
_add("timestamp", [], "({timestamp} + make_dt_interval({small}, {small}, {tinyint}) * 1.5)")
_add("date", [], "({date} + make_ym_interval({small}, {small}) / 2e0)")
_add("date", [], "dateadd({date}, {small})")
_add("string", [], "dayname({date})", "monthname({date})")
_add("int", [], "dayofmonth({date})", "date_diff({date}, {date})")
_add("int", TIMES, "date_part('year', {T})", "datepart('doy', {T})")

# Numbers
_add("string", INTEGERS, "bin({T})")
_add("string", ["string", "bigint"], "conv({T}, {base}, {base})", raises=True)
_add("tinyint", INTEGERS, "bit_get({T}, {int} & 7)", "getbit({T}, 3)")
_add("T", ["int", "bigint"], "({T} << {int})", "({T} >> {int})", "({T} >>> {int})")
_add("bigint", [], "factorial({small})", "width_bucket({double}, {double}, {double}, {small})")
_add("bigint", [], "ceiling({double})")
_add("double", [], "signum({double})")
