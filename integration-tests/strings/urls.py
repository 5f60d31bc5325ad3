"""URLs, of which many are malformed."""

# ruff: noqa: SIM905

from random import Random

_SCHEMES = ["http://", "http://", "http://", "//", "a+1:", "1a:", "f:/", ""]
_USERS = ["", "", "", "", "u@", "u:p%20@", "@", "a@b@"]
_HOSTS = """a.org a.org. a-b 1a a.1 a_b -a.b a-.b a..b é.fr 1.2.3.4 1.2.3.256 1.2.3 99999999999.1
    [::] [::1] [1::] [1:2:3:4:5:6:7:8] [1:2:3:4::5:6:7:8] [1:2:3:4:5:6:1.2.3.4] [::f:1.2.3.4]
    [1::2::3] [::12345] [1:2] [::1%en_0] [::1%] [1.2.3.4] []""".split()
_PORTS = ["", "", "", ":", ":80", ":2147483647", ":2147483648", ":x"]
_PATHS = ["", "/", "/a/b;c", "/é%41@", "//"]
_QUERIES = ["", "?", "?k=1&kk=2", "?kk=[2]&k=", "?x&k=é/?&k=3"]
_DAMAGE = [*":/?#@[]%.-1a |\0\u00a0\u2003😀", ""]


def url(random: Random) -> bytes:
    parts = [_SCHEMES, _USERS, [*_HOSTS, "", ""], _PORTS, _PATHS, _QUERIES, ["", "", "#", "#a?"]]
    result = "".join(map(random.choice, parts))
    at = random.randint(0, len(result))
    damaged = result[:at] + random.choice(_DAMAGE) + result[at + random.choice([0, 1, 99]) :]
    return random.choice([result, damaged]).encode()
