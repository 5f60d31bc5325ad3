"""JSON documents, sound and damaged, and paths into them."""

# ruff: noqa: SIM905

from random import Random

_NAMES = ["a", "a", "a", "b", "b", "é😀", "a b", r"\u0061", r"\ud83d", ""]
_LETTERS = [
    *"ab /é😀\t\n\x01\x7f\u2028",
    *r"\n \" \\ \/ \' \b \u0000 \u00e9 \ud83d\ude00 \u001F".split(),
]
_ODD_LETTERS = r"\ud83d \ude00 \ude00\ude00 \x \u12 \u00İ1 ' \"".split()
_SCALARS = """null null true false 0 -0 7 -12 1.0 1.50 -0.0 1e2 1E-7 2e23 0.1e+1 1e999 -1e999 1e-999
    12345678901234567890123 3.141592653589793238 9999999.5 12345678.9""".split()
_DAMAGE = [*b"{}[],:\"'\\ -+.e0a\0\xff\xc3"]
_STEPS = [".a", ".a", ".a", ".b", "['b']", "[0]", "[0]", "[1]", "[*]", "[*]", "[*]"]
_ODD_STEPS = [".é😀", "['a b']", ".a b", ". a", " .a", "[ 0]", "[-1]", ".*", "['*']", ".", "[", " "]


def document(random: Random) -> bytes:
    result = bytearray(_value(random, random.choice([0, 2, 3, 4, 4])).encode())
    if random.random() < 0.1:
        result += random.choice([" ", "x", ",", "]", " 1", "é", "—", "$", "😀"]).encode()
    if random.random() < 0.2:
        at = random.randint(0, len(result))
        result[at : at + random.choice([0, 1, 1, 99])] = random.choices(
            _DAMAGE, k=random.randrange(2)
        )
    return bytes(result)


def path(random: Random) -> str:
    steps = _STEPS + _ODD_STEPS * (random.random() < 0.2) + [f"[{2**32}]"] * (random.random() < 0.1)
    return "$" + "".join(random.choices(steps, k=random.choice([1, 1, 2, 2, 3, 3, 4])))


def _value(random: Random, depth: int) -> str:
    draw = random.random()
    if depth == 0 or draw < 0.15:
        letters = _LETTERS + _ODD_LETTERS * (random.random() < 0.05)
        string = _quoted(random, "".join(random.choices(letters, k=random.randrange(4))))
        return random.choice([string, random.choice(_SCALARS)])
    items = [_value(random, depth - 1) for _ in range(random.choice([0, 1, 1, 2, 2, 3]))]
    blank = random.choice(["", "", " ", "\r\n\t"])
    if draw < 0.6:
        return f"[{blank}{f'{blank},'.join(items)}]"
    fields = [f"{_quoted(random, random.choice(_NAMES))}{blank}:{blank}{item}" for item in items]
    return f"{{{f',{blank}'.join(fields)}{blank}}}"


def _quoted(random: Random, content: str) -> str:
    return f"'{content}'" if random.random() < 0.15 else f'"{content}"'
