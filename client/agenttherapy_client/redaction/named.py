"""Secrets that follow their name: in assignments, flags, headers, markup, calls and prose."""

import re
from collections.abc import Iterator

from . import secret_names
from .noise import UUID, is_generated
from .scanning import NEWLINE, Span, Text
from .values import is_assigned_secret, is_opaque, is_sentence, is_unexpected_word

_LONGEST_NAME = 64
# A value is judged by this much of its start, so that the work for each name is bounded.
_WINDOW = 120

_QUOTE = r"""\\{0,7}["'`]"""
_CLOSE = rf"(?:{_QUOTE}|\*\*|&quot;)?[\])]?"
_GAP = r"[ \t]{0,40}"
_TYPE = r"(?:\??: ?&?[A-Za-z][\w.\[\]<>| ]{1,24}?| string|\[\d{0,4}\])"
_VERB = r"(?:is|was|are|to|as|be|being|reads|ist|lautet|es|est|é|è)"

# What may stand between a name and its value, most telling first.
_JOINT = "|".join(
    (
        rf"(?P<pair>{_CLOSE},?(?:\s|\\n){{0,40}}(?:{_QUOTE})?(?:Parameter|--)?(?i:value)(?:{_QUOTE})?(?: ?[:=] ?|>| )"
        r"|</(?:key|name)>\s{0,40}<(?:string|value)>)",
        r"""(?P<element>"?(?: [\w:]{1,20}="[^"<>]{0,160}"){0,3}>(?:<!\[CDATA\[|\s{0,40})"""
        r"""(?=[^<>\n]{1,200}(?:\]\]>)?\s{0,40}</))""",
        rf"(?P<block>:{_GAP}(?:[|>][+-]?)?{NEWLINE}[ \t]{{1,40}}(?:- )?(?![\w.-]{{1,64}}:))",
        rf"(?P<equals>{_CLOSE}(?:{_TYPE}(?= ?=))?{_GAP}(?::=|=>|[?|]{{0,2}}={{1,3}}|<-|->|%3[Dd]|:-(?=\S)){_GAP})",
        rf"(?P<colon>{_CLOSE} ?(?::(?!:)|\uff1a)(?:\*\*)?{_GAP})",
        rf"(?P<argument>{_QUOTE}(?:, ?(?:default=|text=)?|[\])] (?:or|\|\||\?\?) |\)\.(?:send_?[kK]eys|type|fill)\("
        r"| \{\s{1,40}default {1,12}= | )|"
        r"\(| (?:\|\||\?\?) | {0,40}\| )",
        rf"(?P<prose>,?(?: (?:for|of|on|from|in|I|we|you|they|that|which|has|should|will|de|du|für|para|provided|used)"
        rf"(?: [^\s,;]{{1,40}}){{0,4}}?)?"
        rf"(?: {_VERB}(?: (?:now|still|just|currently|set to|changed to|reset to))?:? |: )"
        r"| (?:set|changed|reset|rotated|updated) to | [-\u2013\u2014] | ?[是为はは은는] ?)",
        r"(?P<space>[ \t]{1,40}(?:[057] )?)",
    )
)
_QUOTED = (
    r"""(?:[bfru@]|\[ ?|[A-Za-z:.]{3,24}(?<![Ee]nv)(?:Str|String|from|byte|new)\()?"""
    r"""(?P<quote>\\{0,7}(?:"{3}|["'`])|&quot;)(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\r\n]))*)"""
)
_CURLY = r"[“\u2018«](?P<curly>[^”\u2019»\n]*)"
# Up to a space, a quote, a closing tag or the next `name=` of a query or a connection string.
_BARE = (
    r"(?P<bare>(?:[!#$(-+\-.0-:=-\[^_a-~\xa1-\u052f]+|[&;,](?![\w.-][\w .-]{0,30}[=:]|&|amp;)"
    r"|<(?!/)|/(?!>)|\](?!\]>)|%(?!26))+)"
)
_VALUE = f"{_QUOTED}|{_CURLY}|{_BARE}"
# A test's verdict, a part of an ARN, and the key of a cache, a bucket or a signing key ring.
_NOT_A_NAME = r"(?:-- PASS|\d{12}:secret|(?i:cache|bucket|gpg|lock)\b[^\n]*\b[Kk]eys?)$"
_LINE_END = rf"[ \t]*(?:$|{NEWLINE}|#)"
_CLAUSE_END = rf"{_LINE_END}| (?:but|and|so|yet) "
_SHORT_CODE = r"\d{3,8}|(?=\S*\d)\w{4,5}(?:-\w{4,5}){1,3}"
_SHORTEST = {secret_names.HINT: 16, secret_names.TOKEN: 6, secret_names.PASSWORD: 3}


def find(text: Text) -> Iterator[Span]:
    done = 0
    levels: dict[str, int] = {}
    stems = [*filter(" ".join(text.words).__contains__, secret_names.STEMS), "_pat"]  # "pat" alone is in every "path"
    for hit in sorted(hit for stem in stems for hit in text.positions(stem)):
        if hit < done:
            continue
        start, done = _name_around(text, hit)
        name = _in_context(text, start, done)
        if name not in levels:
            levels[name] = secret_names.strength(name)
        if levels[name] and (span := _secret_after(text, name, done, levels[name])):
            done = span[1]
            yield span


def _name_around(text: Text, hit: int) -> tuple[int, int]:
    head = next(re.finditer(r"[\w.-]*", text.before(hit, _LONGEST_NAME)[::-1]))[0]
    tail = next(re.finditer(r"\w(?:\w|[.-](?=\w))*", text.raw[hit : hit + _LONGEST_NAME]))[0]
    # Languages written without spaces run straight on from the name to the value.
    return hit - len(head), hit + len(tail if tail.isascii() else re.split("[是为は은는]", tail)[0] or tail)


def _in_context(text: Text, start: int, end: int) -> str:
    """A name of one word takes its meaning from the words before it: "API key" against "cache key"."""
    name = text.raw[start:end]
    if not name.isalpha() or name.lower() == "pass":  # "and pass" is a verb
        return name
    previous = re.search(r"\b[A-Za-z]+ $", text.before(start, 16))
    return previous[0] + name if previous else name


def _secret_after(text: Text, name: str, end: int, level: int) -> Span | None:
    if level == secret_names.HINT and not text.runs and not secret_names.is_short_code(name):
        return None  # spares an ordinary mention of a key the cost of compiling the patterns
    joint = re.compile(_JOINT).match(text.raw, end, end + 4 * _WINDOW)
    if joint is None:
        return None
    if level == secret_names.PASSWORD and (phrase := _phrase(text, name, joint)):
        return (*phrase.span(), "password")
    match = re.compile(_VALUE).match(text.raw, joint.end(), joint.end() + _WINDOW)
    if match is None or not _is_secret(text, name, joint, match, level) or re.search(_NOT_A_NAME, text.before(end, 64)):
        return None
    whole = re.compile(_VALUE).match(text.raw, joint.end()) or match
    first = whole.start(whole.lastgroup or 0)
    return first, first + len(_value(whole)), "password" if level == secret_names.PASSWORD else "secret"


def _value(match: re.Match[str]) -> str:
    value = match[match.lastgroup or 0]
    return value.rstrip(",;.:)]}>") if match.lastgroup == "bare" else value


def _phrase(text: Text, name: str, joint: re.Match[str]) -> re.Match[str] | None:
    """Several unquoted words that are no sentence: to the end of a line of settings, or after "the passphrase is"."""
    ending = "" if secret_names.is_phrase(name) else f"(?={_LINE_END})"
    if joint.lastgroup not in ("colon", "equals") and (ending or joint.lastgroup != "prose"):
        return None
    phrase = re.compile(rf"[a-z]{{3,12}}(?: [a-z]{{3,12}}){{3,23}}\b{ending}").match(text.raw, joint.end())
    return phrase if phrase and not is_sentence(phrase[0]) else None


def _is_secret(text: Text, name: str, joint: re.Match[str], match: re.Match[str], level: int) -> bool:
    value, form, quoted = _value(match), joint.lastgroup, match.lastgroup != "bare"
    if secret_names.is_short_code(name) and re.fullmatch(_SHORT_CODE, value):
        return True
    if len(value) < _SHORTEST[level] or (quoted and _is_closing_quote(value)):
        return False
    if name.lower().endswith("session") and re.fullmatch(UUID, value):
        return False
    if form in ("argument", "prose") or (form == "space" and not name.startswith("-")):
        if level == secret_names.PASSWORD:
            return is_opaque(value) or _reads_as_password(text, name, joint, match)
        return _stands_out(value, level, adjacent=form == "space")
    literal = quoted or _is_setting(text, name, joint, match)
    return is_assigned_secret(
        value, secret_names.PASSWORD if literal and secret_names.is_chosen_by_people(name) else level, literal
    )


def _reads_as_password(text: Text, name: str, joint: re.Match[str], match: re.Match[str]) -> bool:
    """True for ordinary words or digits that quotes or the sentence around them mark as the password."""
    value = _value(match)
    if match.lastgroup != "bare":
        listed = joint.lastgroup == "argument" and (value.isupper() or not name.isupper())
        return (
            not listed
            and not joint[0].endswith(": ")
            and is_assigned_secret(value, secret_names.PASSWORD, literal=True)
        )
    ends_clause = match[0] != value or re.compile(_CLAUSE_END).match(text.raw, match.end(), match.end() + 40)
    stated = joint[0].endswith((" is ", " was ", " is: ", " set to ", " changed to "))
    return stated and bool(ends_clause) and (is_unexpected_word(value) or bool(re.fullmatch(r"\d{4,}", value)))


def _is_closing_quote(value: str) -> bool:
    """True in `input("Password: ") + "..."`, where the quote after the name ends a string."""
    return re.match(r"[\s,;)\]}+](?:\W|$)| ", value) is not None


def _is_setting(text: Text, name: str, joint: re.Match[str], match: re.Match[str]) -> bool:
    """True where an unquoted word is a value, as in a shell or a settings file, and not a variable or a sentence."""
    if joint.lastgroup in ("pair", "element") or name.startswith("-"):
        return not re.fullmatch("[A-Z_]+", _value(match))
    if joint[0] == "=":
        lead = text.before(joint.start() - len(name), 2)
        return not match[0].endswith((",", ")")) and not lead.endswith(("(", ", "))
    ends_line = re.compile(_LINE_END).match(text.raw, match.end(), match.end() + 40)
    # With an equals sign or a capital letter this may be code, which assigns variables and declares types.
    shape = "[a-z-]+" if joint.lastgroup == "equals" else r"[a-z_-]+|\w+(?:-\w+)+"
    plain = re.fullmatch(shape, match[0]) and (len(match[0]) < 6 or is_unexpected_word(match[0]))
    return bool(ends_line and plain) and joint.lastgroup != "block"


def _stands_out(value: str, level: int, adjacent: bool) -> bool:
    """With no syntax to say that this is the name's value, the value itself must look like a token."""
    if adjacent and level == secret_names.HINT and not re.search(r"[A-Za-z0-9]{20}", value):
        return False
    return is_generated(value, 10) and is_assigned_secret(value, level, literal=False)
