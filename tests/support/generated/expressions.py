"""CEL expressions over every library function, and edge values for the fields of `o` that they read."""

import random

words = str.split

QUANTITIES = [
    *words("0 1 -1 +1 1.0 1.5 .5 5. 100m 1000m 0.1 0.3 300m 1k 1K 1Ki 1024 1Mi 1024Ki 1Gi 1024Mi 0.25Gi 1.5Gi"),
    *words("8Ei 9Ei"),
    *words("1e3 1E3 1e-3 1e-10 1e18 1e19 1e40 1n 0.1n 1u 1E 10E 007 9223372036854775807 9223372036854775808"),
    *[
        "999999999999999999",
        "Ki",
        "Ei",
        "m",
        ".",
        "+",
        "1KiB",
        "1ki",
        "1e",
        "1e+",
        "1m1",
        "1.2.3",
        "--1",
        "1_000",
        "\u0661",
    ],
    *["", " 1", "1 ", "1 Gi"],
]
URLS = [
    *words("https://example.com HTTPS://Example.com:443/a/b?x=1&y=2&x=3#top /path /a%20b/c%2Fd //host/p relative"),
    *words("https://user:pw@host:80/ https://[::1]:8080/ https://[::1 https://host:port/ https://host:/ http://"),
    *words("*"),
    *words("mailto:a@b.c?subject=x :nothing 1a://b https://h/%zz https://h/é https://h/?a=%zz&b=1;c&d&=e&f=a+b"),
    *words("https://h#frag https://h/#%zz https://h%41/ https://a@b@c/ https://h?q https://h/a[b]{c} file:///etc"),
    *["", "https://exa mple.com", "https://h/a b", "https://h/\n", " https://h", "https://u s@h/"],
]
ADDRESSES = [
    *words("0.0.0.0 127.0.0.1 10.1.2.3 169.254.1.1 224.0.0.1 224.0.1.1 255.255.255.255 240.0.0.1 010.0.0.1 1.2.3"),
    *words("256.0.0.1 :: ::1 fe80::1 ff02::1 ff12::1 ff05::1 2001:db8::1 2001:DB8::1 2001:db8:0:0:0:0:0:1"),
    *words("fc00::1"),
    *[
        "fe80::1%eth0",
        "::ffff:1.2.3.4",
        "::ffff:102:304",
        "::1.2.3.4",
        "1:0:0:2:0:0:0:3",
        "1:2:3:4:5:6:7::",
        ":::",
        "10.0.0.1/8",
        "\u0661.1.1.1",
    ],
    *["", " 1.1.1.1"],
]
RANGES = [
    *words("10.0.0.0/8 10.1.2.3/8 10.1.0.0/16 0.0.0.0/0 10.1.2.3/32 10.0.0.0/33 10.0.0.0/08 10.0.0.0/ 10.0.0.0"),
    *words("10.0.0.0/255.0.0.0 ::/0 2001:db8::/32 2001:DB8::1/64 ::1/128 ::1/129 ::ffff:1.2.3.0/120 fe80::%a/64"),
    *words("/8"),
]
VERSIONS = [
    *words("1.0.0 1.2.3 1.10.0 0.0.0 1.0.0-alpha 1.0.0-alpha.1 1.0.0-1 1.0.0-01 1.0.0-beta.11 1.0.0-beta.2"),
    *words("1.0.0+b"),
    *words("1.0.0-a+b.01 v1.0.0 1 1.2 v01.02.03 01.0.0 1.0-rc 1.0.0- 1.0.0+ 1.0.0.0 1.0.00-x a.b.c 1..1"),
    *words("1.0.0-a_b"),
    *["", " 1.0.0", "18446744073709551615.0.0", "18446744073709551616.0.0"],
]
NAMES = [
    *words("a A a-b a- -a ab- 1a a.b a..b a_b example.com/Name /a a/ a/b/c Ex.com/a é YQ== YQ= YWJj 2024-02-29"),
    *words("2023-02-29 2024-1-1 2024-01-01T10:00:00Z 2024-01-01t10:00:00.5+01:00 2024-01-01T24:00:00Z /p"),
    *words("http://a:b"),
    *["123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000"],
    *["", "a" * 64, "a." * 127 + "a", "a b", "a\n"],
]
TEXTS = [
    "",
    "a",
    "abc",
    "abcabc",
    "a,b,,c",
    " a\t\n",
    "\u00a0x\u2003\x1f",
    "héllo wörld",
    "ÀB",
    "😀a😀",
    'q"\\\a\n',
    "a1b22",
]
PARTS = ["", "a", "b", "bc", ",", "l", "ö", "😀", "abcabcabc"]
PATTERNS = ["", "a", "^a.c$", "[0-9]+", "a*", "(a)(b)?", r"\b\w", r"\pL+", "(?i)ABC", ".", "(", "a{2000}", r"(?=a)"]
INDEXES = [-1, 0, 1, 2, 3, 6, 100]
NUMBERS = [0, 1, -1, 7, 255, 1000, -(2**63), 2**63 - 1, 0.5, -2.5, 1234567.891, 1e21, 1e-7, 100000.5]
NUMERALS = [
    *words("0 1 -1 +1 007 1.5 1e3 .5 5. 0x10 1_0 inf -Infinity NaN 1e400 9223372036854775808 true T yes"),
    "",
    " 1",
]
DURATIONS = [
    *words("0 1s 90m 1h30m 1.5h -5s 100ms 1500us 1d 1 s inf 9999999h +2s .5s"),
    "",
    "1 s",
]
TIMES = [
    *["2024-02-29T12:30:45Z", "2024-01-01T00:00:00.5Z", "1970-01-01T00:00:00.000123Z", "0001-01-01T00:00:00Z"],
    *words("2023-02-29T00:00:00Z 2024-01-01 2024-01-01t00:00:00z 2024-01-01T00:00:60Z 2024-01-01T00:00:00"),
    *words("infinite-future"),
]
LISTS = [
    [],
    [1],
    [1, 2, 3],
    [3, 1, 2, 1],
    [1.5, 0.5],
    [1, 2.5],
    ["b", "a", "b"],
    [True, False],
    [2**63 - 1, 1],
    [[1], [2]],
]
ITEMS = [1, 2, 1.5, "a", "b", True, [1]]
SHAPES = [
    None,
    "text",
    5,
    True,
    [],
    [{"k": 1}],
    {},
    {"k": 1},
    {"k": None},
    {"k": {"k": "deep"}},
    {"k": [1, 2], "j": 0.5},
]
FORMATS = [
    "dns1123Label",
    "dns1123Subdomain",
    "dns1035Label",
    "qualifiedName",
    "labelValue",
    "uri",
    "uuid",
    "byte",
    "date",
    "datetime",
]
FORMATS += [f"{name}Prefix" for name in FORMATS[:3]]

_URL_GETTERS = ["getScheme", "getHost", "getHostname", "getPort", "getEscapedPath", "getQuery"]
_IP_GETTERS = ["family", "isUnspecified", "isLoopback", "isLinkLocalMulticast", "isLinkLocalUnicast", "isGlobalUnicast"]
_ORDER = ("{0}(o.a).isLessThan({0}(o.b))", "{0}(o.a).isGreaterThan({0}(o.b))", "{0}(o.a).compareTo({0}(o.b))")
_EQUALITY = ("{0}(o.a) == {0}(o.b)", "{0}(o.a) in [{0}(o.b)]")

FAMILIES = {
    "quantities": (
        {"a": QUANTITIES, "b": QUANTITIES[:30], "n": [0, 1, -5, 2**63 - 1]},
        [
            "isQuantity(o.a)",
            "sign(quantity(o.a))",
            *(f"quantity(o.a).{name}()" for name in ("isInteger", "asInteger", "asApproximateFloat")),
            *(one.format("quantity") for one in (*_ORDER, *_EQUALITY)),
            *(
                f"quantity(o.a).{change}({other}).{name}()"
                for change in ("add", "sub")
                for other in ("quantity(o.b)", "int(o.n)")
                for name in ("isInteger", "asApproximateFloat")
            ),
        ],
    ),
    "urls": (
        {"a": URLS},
        ["isURL(o.a)", "url(o.a) == url('https://example.com')", *(f"url(o.a).{one}()" for one in _URL_GETTERS)],
    ),
    "network": (
        {"a": ADDRESSES, "b": ADDRESSES, "c": RANGES, "d": RANGES},
        [
            *("isIP(o.a)", "ip.isCanonical(o.a)", "string(ip(o.a))", "ip(o.a) == ip(o.b)", "isCIDR(o.c)"),
            *(f"ip(o.a).{name}()" for name in _IP_GETTERS),
            *("string(cidr(o.c))", "string(cidr(o.c).masked())", "string(cidr(o.c).ip())", "cidr(o.c).prefixLength()"),
            *("cidr(o.c).containsIP(o.a)", "cidr(o.c).containsIP(ip(o.a))", "cidr(o.c) == cidr(o.c).masked()"),
            *("cidr(o.c).containsCIDR(o.d)", "cidr(o.c).containsCIDR(cidr(o.d))"),
        ],
    ),
    "versions": (
        {"a": VERSIONS, "b": VERSIONS[:12]},
        [
            *("isSemver(o.a)", "isSemver(o.a, true)", "semver(o.a, true).compareTo(semver(o.b, false))"),
            *(f"semver(o.a, true).{name}()" for name in ("major", "minor", "patch")),
            *(one.format("semver") for one in (*_ORDER, *_EQUALITY)),
        ],
    ),
    "formats": (
        {"a": NAMES, "b": [*FORMATS, "other"]},
        [*(f"format.{name}().validate(o.a).orValue([])" for name in FORMATS), "format.named(o.b).hasValue()"],
    ),
    "strings": (
        {"a": TEXTS, "b": PARTS, "c": PARTS, "i": INDEXES, "j": INDEXES, "p": PATTERNS},
        [
            *(
                f"string(o.a).{name}({given})"
                for name in ("indexOf", "lastIndexOf", "split")
                for given in ("o.b", "o.b, o.i")
            ),
            *(f"o.a.{name}()" for name in ("lowerAscii", "upperAscii", "trim", "size")),
            *(f"o.a.{name}(o.b)" for name in ("contains", "startsWith", "endsWith")),
            *("o.a.charAt(o.i)", "o.a.substring(o.i)", "o.a.substring(o.i, o.j)", "strings.quote(o.a)", "o.a < o.b"),
            *(
                "o.a.replace(o.b, o.c)",
                "o.a.replace(o.b, o.c, o.i)",
                "o.a.split(o.b).join(o.c)",
                "o.a.split('').join()",
            ),
            *("o.a.matches(o.p)", "matches(o.a, o.p)", "o.a.find(o.p)", "o.a.findAll(o.p)", "o.a.findAll(o.p, o.i)"),
            *("string(bytes(o.a))", "size(bytes(o.a))", "'%x %X %s'.format([o.a, o.b, [o.a, bytes(o.b)]])"),
        ],
    ),
    "numbers": (
        {"a": NUMBERS, "b": NUMBERS, "t": NUMERALS},
        [
            *(f"o.a {symbol} o.b" for symbol in ("+", "-", "*", "/", "%", "<", "<=", "==", ">")),
            *(f"{name}(o.{field})" for name in ("int", "uint", "double", "string") for field in "at"),
            *(f"'{clause}'.format([o.a])" for clause in ("%d", "%f", "%.2f", "%.0f", "%e", "%b", "%o", "%x", "%s%%")),
            *("-o.a", "bool(o.t)", "int(o.a) < 1.5", "[o.a]", "'%f'.format([double(o.t)])", "1u >= double(o.a)"),
        ],
    ),
    "time": (
        {"d": DURATIONS, "e": DURATIONS[:8], "t": TIMES},
        [
            *("string(duration(o.d))", "duration(o.d) < duration(o.e)", "string([duration(o.d), duration(o.e)].sum())"),
            *(f"duration(o.d).{name}()" for name in ("getHours", "getMinutes", "getSeconds", "getMilliseconds")),
            *(
                f"timestamp(o.t).{name}()"
                for name in ("getFullYear", "getMonth", "getDate", "getDayOfWeek", "getDayOfYear")
            ),
            *("timestamp(o.t).getHours('+02:00')", "string(timestamp(o.t) + duration(o.e))", "int(timestamp(o.t))"),
            *("[timestamp(o.t)]", "[duration(o.d), duration(o.e)].max()"),
        ],
    ),
    "lists": (
        {"a": LISTS, "b": LISTS, "x": ITEMS, "i": INDEXES},
        [
            *(f"o.a.{name}()" for name in ("isSorted", "sum", "min", "max")),
            *("o.a.indexOf(o.x)", "o.a.lastIndexOf(o.x)", "o.x in o.a", "o.a + o.b", "o.a == o.b", "o.a[o.i]"),
            *(f"sets.{name}(o.a, o.b)" for name in ("contains", "intersects", "equivalent")),
            *(f"o.a.{name}(v, v > 1)" for name in ("all", "exists", "exists_one", "filter", "map")),
            *(f"o.a.{name}(i, v, v > i)" for name in ("all", "exists", "existsOne", "transformList", "transformMap")),
            *(
                "o.a.transformList(i, v, i > 0, [v])",
                "o.a.transformMapEntry(i, v, {string(v): i})",
                "o.a.map(v, v != 1, v)",
            ),
            *("o.a[?o.i].orValue(-1)", "o.a.first().orValue(-1)", "o.a.last().hasValue()", "o.a.join('-')"),
            *("optional.unwrap([o.a[?0], o.b[?2]])", "[o.a[?1]].unwrapOpt()", "dyn([?o.?a, ?o.?absent])"),
            "o.a.all(v, false) || has(o.b) && o.a.exists(v, true) && o.b[?0].optMap(w, [w]).hasValue()",
        ],
    ),
    "fields": (
        {"a": SHAPES, "b": SHAPES},
        [
            *("has(o.a)", "has(o.a.k)", "has(o.a.k.k)", "o.a.k", "o.a['k']", "'k' in o.a", "o.a == o.b", "size(o.a)"),
            *("o.a.?k.orValue('none')", "o.?a.?k.?k.hasValue()", "o.?a.k.orValue('none')", "o.a[?'k'].hasValue()"),
            *(
                "has(o.?a.k)",
                "o.a.?k.or(o.b.?k).orValue(0)",
                "o.a.?k.value()",
                "dyn({?'key': o.a.?k})",
                "o.a.orValue(1)",
            ),
            *("optional.ofNonZeroValue(o.a).hasValue()", "o.a.?k.optFlatMap(v, v.?k).hasValue()", "o.a == null"),
            *("o.a.k == 1 || o.b == null", "o.a.k == 1 && o.b == null", "o.a ? 1 : 2", "type(o.a) == type(o.b)"),
            *("o.a.all(k, k == 'k')", "o.a.transformMap(k, v, [v])", "o.a.?k == o.b.?k", "o.?a[0].hasValue()"),
        ],
    ),
}


def cases(pools, count, seed):
    """Each value of the first field comes at least once."""
    draw = random.Random(seed)
    first, values = next(iter(pools.items()))
    for index in range(max(count, len(values))):
        yield {name: draw.choice(pool) for name, pool in pools.items()} | {first: values[index % len(values)]}
