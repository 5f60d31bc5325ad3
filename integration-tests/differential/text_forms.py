"""Templates for regular expressions, JSON, digests, encodings and the rarer string functions."""

from differential.forms import CHOICES, _add

CHOICES["regex"] = ["'(a+)b?'", r"'^(\\d+)-'", "'(?i)(b|é)$'", r"'(\\W*)'", r"'\\b(.{2,}?)'"]
CHOICES["json_path"] = ["'$'", "'$[0]'", "'$[*]'", "'$[1].a'", "'$[*].a'"]
CHOICES["sha_bits"] = ["0", "224", "256", "384", "512", "1"]
CHOICES["charset"] = ["'UTF-8'", "'UTF-16'", "'UTF-16LE'"]

_JSON = """concat('["', {string}, '", ', chr(123), '"a": ', {int}, chr(125), ']')"""

# Regular expressions
_add("boolean", [], "({string} {not}RLIKE {regex})", "regexp_like({string}, {regex})")
_add("boolean", [], "regexp({string}, {regex})")
_add("int", [], "regexp_instr({string}, {regex})")
_add("string", [], "regexp_extract({string}, {regex})", "regexp_substr({string}, {regex})")
_add("string", [], "regexp_replace({string}, {regex}, '<$1>')")
_add("int", [], "regexp_count({string}, {regex})", "size(split({string}, {regex}, {small}))")
_add("string", [], "concat_ws('|', regexp_extract_all({string}, {regex}))")
_add("string", [], "concat_ws('|', split({string}, {regex}))", "split_part({string}, {string}, 2)")
_add("string", [], "str_to_map({string}, '#', 'b')['a']")

# JSON
_add("string", [], "get_json_object({string}, '$')", f"get_json_object({_JSON}, {{json_path}})")
_add("int", [], f"json_array_length({_JSON})")
_add("int", [], f"size(json_object_keys(get_json_object({_JSON}, '$[1]')))")

# Digests and encodings
_add(
    "string", ["string", "binary"], "md5({T})", "sha1({T})", "sha2({T}, {sha_bits})", "base64({T})"
)
_add("bigint", ["string", "binary"], "crc32({T})")
_add("string", [], "sha({string})")
_add("binary", [], "unbase64(base64({binary}))", "unhex({string})", "encode({string}, {charset})")
_add("binary", [], "to_binary({string}, 'utf-8')", "try_to_binary({string}, 'base64')")
_add("string", [], "decode({binary}, 'ISO-8859-1')")
_add("string", [], "url_encode({string})", "url_decode(url_encode({string}))")
_add("string", [], "try_url_decode({string})", "try_parse_url({string}, 'PATH')")
_add("string", [], "elt({small}, {string}, {string})", raises=True)
_add("string", [], "parse_url('//a/?k=' || {string}, 'QUERY', 'k')", raises=True)

# Synonyms
_add("string", [], "ucase({string})", "lcase({string})", "substr({string}, {small})", "char({int})")
_add("int", [], "len({string})", "char_length({string})", "character_length({string})")

# Words
_add("T", ["string", "binary"], "overlay({T}, {T}, {small}, {small})")
_add("binary", [], "lpad({binary}, {small}, {binary})", "rpad({binary}, {small})")
_add("string", [], "soundex({string})", "mask({string})", "quote({string})")
_add("string", [], "make_valid_utf8(string({binary}))", "try_validate_utf8(string({binary}))")
_add("string", [], "validate_utf8(make_valid_utf8({string}))")
_add("boolean", [], "is_valid_utf8(string({binary}))", "luhn_check({string})")
_add("int", [], "find_in_set({string}, {string})", "levenshtein({string}, {string})")
_add("int", [], "levenshtein({string}, {string}, {small})")
