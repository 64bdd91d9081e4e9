"""Secrets that a format gives away: key blocks, URLs, authorisation headers and cookies."""

import re
from collections.abc import Iterator

from .noise import is_generated
from .scanning import NEWLINE, Rule, Span, Text, apply
from .values import is_literal, is_opaque, is_password

_KEY_LABEL = r"[A-Z0-9 ]{0,24}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{4,5}"
_KEY_GAP = r"(?:\s|\\{1,4}[rn])"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_URL_CHARACTER = r"""[^\s"'<>\\]"""
_WEBHOOK_PATHS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/"
    r"|office\.com/webhook\w{0,2}/|hooks\.zapier\.com/hooks/catch/|ifttt\.com/trigger/[\w/]{1,80}/key/|hc-ping\.com/"
    r"|infura\.io/(?:ws/)?v3/|alchemy(?:api)?\.(?:com|io)/v2/|quiknode\.pro/|events\.pagerduty\.com/integration/"
)
_SECRET_FOLDERS = (
    r"(?:[a-z_-]{0,20}hooks?|tokens?|secrets?|keys?|invites?|magic[\w-]{0,6}|[a-z-]{0,10}reset[\w-]{0,10})"
)
_COOKIE_ATTRIBUTES = ("domain", "expires", "max-age", "path", "samesite")


def _is_credential(value: str) -> bool:
    return is_opaque(value) or (is_literal(value) and is_generated(value, 12))


def _is_long_credential(value: str) -> bool:
    return is_literal(value) and is_generated(value, 16)


def _is_url_password(value: str) -> bool:
    return is_password(value) and not re.match(r"\d{1,5}[/?#,]", value)  # a port, and an @ in the path


_RULES = (
    Rule(
        "private_key",
        "-begin | begin ",
        rf"BEGIN {_KEY_LABEL}{_KEY_GAP}*((?:[A-Z][\w-]{{2,12}}: [\w,.-]{{1,80}}{_KEY_GAP}+){{0,4}}"
        rf"{_BASE64}{{8,}}(?:{_KEY_GAP}+{_BASE64}{{16,}})*"
        rf"(?:(?:{_KEY_GAP}+{_BASE64}{{1,15}}){{1,2}}(?={_KEY_GAP}*(?:-{{4}}|$)))?)",
    ),
    Rule("private_key", "private-lines:", rf"Private-Lines: \d+{NEWLINE}((?:{_BASE64}{{4,}}{NEWLINE})+)"),
    Rule(
        "password",
        "@",
        r"""://[^\s:/"'<>]{0,128}:([^\s"'<>]{1,256}?)@(?![^\s/@"',]{0,64}@)[\w\[$%{(/]""",
        _is_url_password,
    ),
    Rule("token", "@", r"://([\w.~%+=-]{16,512})(?::[\w-]{0,16})?@", _is_long_credential),
    Rule("password", "@", r""":(?<![^\w]:)([^\s:/@"']{6,128})@[\w.-]{1,128}:\d{2,5}\b""", is_opaque),
    Rule(
        "password",
        " as the pass| as my pass| as pass| for the password",
        r"""(?<!\S)["'`]?([^\s"'`]{6,128})["'`]? (?:as|for) (?:the |my )?pass(?:word|phrase)""",
        is_opaque,
    ),
    Rule("password", ":5432:|:*:", r":(?:5432|\*):[\w*-]{1,64}:[\w*-]{1,64}:(\S{1,256})", is_password),  # .pgpass
    Rule("password", "@tcp(|@unix(", r""":([^\s:"']{1,128})@(?:tcp|unix)\(""", is_password),
    Rule("password", "oracle|sqlplus", r"""(?:thin:|sqlplus (?:-\w+ )?)\w{1,64}/([^\s"']{1,128})@""", is_password),
    Rule("webhook", "://", rf"(?:{_WEBHOOK_PATHS})([\w/@%.-]*[\w/])", _is_long_credential),
    Rule(
        "webhook",
        "://",
        rf"://{_URL_CHARACTER}{{0,100}}?(?:/{_SECRET_FOLDERS}/|(?<=/)hooks?\.[\w.]{{3,40}}/)(?:[\w-]{{1,19}}/){{0,3}}"
        r"([\w-]{20,}(?:/[\w-]{20,})?)(?![\w.-])",
        _is_long_credential,
    ),
    Rule("secret", "code=|ticket=|appid=", r"[?&](?:code|ticket|appid)=([\w.~%/+=-]+)", _is_long_credential),
    Rule("token", "bearer", r"""(?i)bearer(?: |%20|["'] ?\+ ?["'])([\w.~+/=|:%-]*[\w=])""", _is_credential),
    Rule(
        "token",
        "authorization",
        r"""(?i)authorization[\\"'\]]{0,6} ?(?:=>|[:=,]) ?[\\"'\[]{0,6}[a-z][\w-]{1,24} """
        r"""([\w.~+/|:%-]*\w={0,2})(?![\w=])(?!(?<==)\\?"\w)""",
        _is_credential,
    ),
    Rule("token", "basic ", r"Basic ([A-Za-z0-9+/]{12,}={0,2})", _is_long_credential),
    Rule("token", "digest ", r"""response=\\?"([0-9a-f]{32,})"""),
)


def find(text: Text) -> Iterator[Span]:
    yield from apply(_RULES, text, text.lower)
    if "-end " in text.lower:
        yield from _key_endings(text)
    if "cookie" in text.lower or "curl" in text.lower:
        yield from _cookies(text)


def _key_endings(text: Text) -> Iterator[Span]:
    """The last lines of a key whose first lines were cut off, read backwards from its closing line."""
    for closing in re.finditer(rf"-{{4,5}} ?END {_KEY_LABEL}", text.raw):
        backwards = text.before(closing.start(), 8192)[::-1]
        lines = re.match(r"(?:\s|n\\){0,40}([A-Za-z0-9+/=]+(?:(?:\s|n\\){1,40}[A-Za-z0-9+/=]{16,}(?!\\))*)", backwards)
        if lines and is_generated(lines[1], 16):
            yield closing.start() - lines.end(1), closing.start() - lines.start(1), "private_key"


def _cookies(text: Text) -> Iterator[Span]:
    opening = r"""(?:[Cc]ookie|COOKIE|-b(?= ))[\\"'\]]{0,4}(?: ?[:=,] ?| )[\\"'\[]{0,4}"""
    for jar in re.finditer(rf"""{opening}((?:[\w.%-]{{1,64}}="?[^\s;"'\\]*"?;? ?(?:[A-Za-z]{{6,8}}; )*)+)""", text.raw):
        for cookie in re.compile(r"""([\w.%-]{1,64})="?([^\s;"']*)""").finditer(text.raw, *jar.span(1)):
            if cookie[1].lower() not in _COOKIE_ATTRIBUTES and _is_credential(cookie[2][:200]):
                yield (*cookie.span(2), "cookie")
