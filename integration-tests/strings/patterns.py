"""Java regular expressions, and texts that they have a chance to match."""

# ruff: noqa: SIM905

from random import Random

_ATOMS = [
    *"aaabbbc.. 1é😀",
    *r"\d \w \s \S \W \D \n \r \. \x61 \u00e9 \x{1F600} \012 \h \v \Qa.\E A ] }".split(),
    *r"[ab] [^a] [a-c] [^\s] [\w&&[^b]] [a[1]] []a] [é😀] [^😀] \p{L} \P{Ll} [\n\r]".split(),
]
_ANCHORS = r"^ $ \b \B \A \z \Z".split()
_QUANTIFIERS = "? * * + + {2} {0,2} {1,3} {2,} {0} {1}".split()
_OPENINGS = "( ( ( ( (?: (?: (?i: (?s: (?-i:".split()
_FLAGS = "(?i) (?m) (?m) (?s) (?d) (?md) (?u)".split()
_DAMAGE = [*"()[]{}|*+?\\^$-&,:<=!>0QE", "(?<n>", "(?x)", "\\1", "\\R", "\\G", "\0"]
_PIECES = [*"aaaabbbcA 1_.\n\ré😀\u0301\u0085\u2028\U0001d400\U000e0100", "\r\n", "ab", "abc"]
_BAD_BYTES = [b"\x80", b"\xc3", b"\xf0\x9f", b"\xed\xa0\x80", b"\xff", b"\xef\xbf"]


def pattern(random: Random) -> str:
    """One in five is damaged, and so may be malformed or beyond what Ferro supports."""
    result = _choice(random, depth=2)
    if random.random() < 0.2:
        at = random.randint(0, len(result))
        result = result[:at] + random.choice(_DAMAGE) + result[at + random.randint(0, 1) :]
    return result


def text(random: Random) -> bytes:
    size = random.choice([1, 2, 3, 5, 8, 12])
    pieces = [piece.encode() for piece in random.choice([_PIECES, _PIECES, ["a", "b"]])]
    return b"".join(random.choices(pieces + _BAD_BYTES * (random.random() < 0.15), k=size))


def _choice(random: Random, depth: int) -> str:
    options = range(random.choice([1, 1, 1, 2, 3]))
    sizes = [random.choice([0, 1, 1, 1, 2, 2, 2, 3, 3, 4]) for _ in options]
    return "|".join("".join(_item(random, depth) for _ in range(size)) for size in sizes)


def _item(random: Random, depth: int) -> str:
    draw = random.random()
    if draw < 0.12:
        return random.choice(_ANCHORS)
    if draw < 0.17:
        return random.choice(_FLAGS)
    if draw < 0.23:
        options = ["".join(random.choices(_ATOMS, k=size)) for size in (1, 1, 2)] + _ANCHORS[:2]
        body = "|".join(random.sample(options, random.randint(1, 2)))
        return f"(?{random.choice(['=', '!', '<=', '<!'])}{body})"
    is_group = draw < 0.5 and depth > 0
    atom = f"{random.choice(_OPENINGS)}{_choice(random, depth - 1)})" if is_group else None
    quantifier = random.choice(_QUANTIFIERS) + random.choice(["", "", "", "?", "" if atom else "+"])
    return (atom or random.choice(_ATOMS)) + quantifier * (random.random() < 0.45)
