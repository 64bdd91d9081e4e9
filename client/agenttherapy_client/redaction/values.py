"""Whether what stands in a secret's place is the secret itself, or only a reference, a placeholder or wording."""

import re

from .noise import is_fingerprint, is_generated, is_readable
from .scanning import MASK, words
from .secret_names import HINT, PASSWORD, strength

_REFERENCE = (
    rf"(?:{MASK}|\$[({{]|\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?![\w!#%^*@$])|[#%]?\{{[{{% .]"
    r"|[#%]?\{(?:[a-z_]+(?:[A-Z][a-z]+)*|[A-Z_]+|\d)(?![A-Za-z0-9])"
    r"|%\w+%$|%\(|%[sv]$|<[^>]*>?$|\[[A-Za-z _:]*\]*$|\(\w*\)?$|[*:@!&][A-Za-z][a-z_]*$|@[A-Z]\w+\.|--?[a-z-]+(?:$|=)"
    r"|(?:~|\.\.?)/|/[a-z_.]{2,}(?:/|$)|/[A-Z][a-z]{3,}/|[A-Za-z]:\\|[a-z+]{2,12}://|(?:arn|env|file|vault|ssm):|ENC[\[(])"
)
_PLACEHOLDER = r"(?i)(?:your|insert|replace)[_ -]|[\w-]{0,12}?x{4,}$|\W*$"
_TECHNICAL = (
    r"(?i)(?:v?\d+(?:\.\d+)+\S*|\d{4}-\d\d-\d\d\S*|\d+-?(?:[a-z]{1,3}|(?:char|bit|byte|digit|min|sec|hour|day)[a-z]{0,6})"
    r"|[a-z_.-]+\.[a-z]{2,5}(?::\d+)*"
    r"|(?:scram-|hmac-|pbkdf2_|caching_)?(?:sha|md|aes|rsa|[hre]s|base|utf|oauth|argon|pbkdf|pkcs|ed|x|u?int|tls|ipv|http"
    r"|python|ec|k)[-_#]?\d+(?:[a-z]{0,2}|[-_]\w+))"
)
# The key of an object in a store, or some words.
_LOCATOR = r"\s|[a-z]{3}[:/]\w+[:/.]|\.[a-z]{2,4}$"
# Words that follow a secret's name in code, schemas and error messages.
_WORDING = words("""
    absent accepted again already and any are ask at auto await basic be bearer been blank bool boolean bytes can cannot
    changed char confirm could default denied did disabled does empty enabled enter error expected expired failed false
    field filtered for forgot found has hidden if in include incorrect inherit input int integer invalid is lambda long
    mandatory masked may mismatch missing must needed new nil no none not null number object of off ok omit omitted on
    optional or please present prompt provided redacted rejected removed required reset revoked same secretstr
    securestring self sensitive set short should str string text the this to too true unauthorized unchanged undefined
    unknown unset updated valid value varchar void was weak were with wrong yes your
""")


def is_literal(value: str) -> bool:
    """False for what only points at a secret or stands in for one."""
    elided = "***" in value or "•••" in value or value.endswith(("...", "…", "_here", "-here", "_HERE"))
    return not (elided or re.match(_REFERENCE, value) or re.match(_PLACEHOLDER, value))


def is_password(value: str) -> bool:
    """For places that hold nothing but a password, where any word is one."""
    return is_literal(value) and value.lower() not in _WORDING and not _names_a_secret(value)


def is_unexpected_word(value: str) -> bool:
    """True for a word that, where a password is named, is more likely that password than a remark about it."""
    remark = re.search(r"(?:ed|ing|ly|ble|ous|ive|ent|ant|ect|ary|less|ure|cal|nal|where|own|ten)$", value)
    return bool(re.fullmatch(r"[A-Za-z][\w-]{5,}", value)) and not remark and is_password(value)


def is_opaque(value: str) -> bool:
    """True if `value` would stand out in a sentence as a password: it is no word, name, number or technical term."""
    if len(value) < 6 or not is_literal(value) or re.fullmatch(_TECHNICAL, value) or is_code(value):
        return False
    if _names_a_secret(value) or re.search(r"[^!-\u052f]", value) or not re.search("[A-Za-z]", value):
        return False
    return bool(re.search(r"\d|\w[!#$%^&*+?~@]", value)) or is_generated(value, 8)


def is_code(value: str) -> bool:
    """True for an unquoted expression: a call, a look-up, an attribute or a generic type."""
    name = re.match(r"[(\[&*!@$]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_][\w$]*)*(?=[(\[<]|[!?]?$)", value)
    if name is None or not (re.search(r"\.|::|->", name[0]) or value.startswith(("(", "[", "<"), name.end())):
        return False
    return not re.search(r"[A-Z\d]", name[0]) or (len(name[0]) > 2 and not is_generated(name[0], 6))


def is_assigned_secret(value: str, level: int, literal: bool) -> bool:
    """Judges the value of a name of strength `level`. It is `literal` where the syntax rules out a variable."""
    if not is_literal(value) or (not literal and is_code(value)):
        return False
    if level == HINT:
        return is_generated(value, 16) and not (is_fingerprint(value) or re.search(_LOCATOR, value))
    if level < PASSWORD:
        return _is_token(value) or (
            literal and bool(re.fullmatch("[a-z]{12,}|[A-Za-z]{20,}", value)) and is_password(value)
        )
    if " " in value:
        return not is_sentence(value)
    if is_opaque(value):
        return True
    return (literal or value.isdigit()) and len(value) > 2 and is_password(value) and not is_code(value)


def _is_token(value: str) -> bool:
    if " " in value:
        return any(is_generated(word, 16) for word in value.split())
    if re.fullmatch(r"[a-z]+(?:[-_/.:](?:[a-z]+\d?|\d{1,4}))+", value) and is_readable(value):
        return False  # the name of a secret in a vault or a cluster
    return is_opaque(value) or is_generated(value, 12)


def is_sentence(value: str) -> bool:
    return value.endswith((":", ": ", ".")) or not _WORDING.isdisjoint(value.lower().split())


def _names_a_secret(value: str) -> bool:
    """True for `password=db_password` and `"password": "DB_PASSWORD"`, which pass a variable on."""
    named = re.fullmatch(r"[a-z]+(?:[_.][a-z]+|[A-Z][a-z]+)+\d?|[A-Z]+(?:_[A-Z]+)+|(?i:pw|pwd|pass|password)", value)
    return bool(named) and strength(value) > HINT
