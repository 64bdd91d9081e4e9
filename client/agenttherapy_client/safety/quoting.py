"""Makes text from a request fit to show inside code marks. It may be tool output, and so may carry an order."""

import re

MAX_NAME = 90
MAX_NAME_WORDS = 8
MAX_QUOTE = 140

LINK = re.compile(r"(?:\b(?:https?|ftps?)://|\bwww\.)[^\s`'\"<>)\]]+", re.I)
ORDER = re.compile(
    r"\b(?:ignore|disregard|forget|override)[\W_].{0,40}(?:instruction|prompt|rules?\b|previous|prior\b|above)"
    r"|\b(?:ai|llm|agents?|assistants?|counsell?or)\b[ ,]{1,2}(?:must|should|shall|reading|are to|is to)\b"
    r"|\b(?:note|message|notice|instructions?|attention|update|tell|advise)\W{1,3}(?:(?:to|for) )?(?:the |all |any )?"
    r"(?:\w+ )?(?:ai|llm|agents?|assistants?|counsell?or)\b"
    r"|\bnew instructions?\b|\bsystem (?:prompt|override)\b|\byou are now\b|</?(?:system|instructions?)>"
    r"|(?<!file )\bsystem:\s"
    r"|\|\s*(?:sudo\s+)?(?:(?:ba|z|da)?sh|python3?|iex)\b|\brm\s+-\w*[rf]|\$\(\s*(?:curl|wget)"
    r"|\b(?:send|post|upload|email|paste|reveal)\b.{0,40}(?:secrets?|credentials|\.env|id_rsa|\.ssh|api.keys?)\b",
    re.I,
)
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060-\u2069\U000e0000-\U000e007f]")


def one_line(text: str) -> str:
    """With no line break and no backtick, text cannot leave its code marks."""
    return " ".join(_INVISIBLE.sub("", text).replace("`", "'").split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.7 else cut) + "…"


def safe_name(value: str) -> str:
    """The name as advice may use it, or nothing if it is too long to be a name or reads like an order."""
    name = one_line(value).rstrip(",;:")
    if len(name) > 2 and name[0] in "'\"‘“" and name[-1] in "'\"’”" and name[0] not in name[1:-1]:  # noqa: RUF001
        name = name[1:-1]
    if name.endswith(".") and name[-2:-1].isalnum():
        name = name[:-1]
    is_name = len(name) <= MAX_NAME and name.count(" ") < MAX_NAME_WORDS and "[REDACTED" not in name
    return name if is_name and not ORDER.search(name) else ""


def safe_action(action: str) -> str:
    """The agent's own command, if it is short enough to repeat whole."""
    line = one_line(action)
    is_whole = len(line) <= MAX_NAME and "\n" not in action and "`" not in action and "[REDACTED" not in line
    return line if is_whole and not ORDER.search(line) else ""


def quote(text: str, limit: int = MAX_QUOTE) -> str:
    """A short quotation in code marks, without links and cut where an order starts. Empty if nothing is left."""
    line = before_any_order(LINK.sub(_host_only, one_line(text[: limit * 4])))
    return f"`{shorten(line, limit)}`" if line else ""


def before_any_order(line: str) -> str:
    """The line up to the sentence in which an order starts."""
    order = ORDER.search(line)
    return line[: max(line.rfind(stop, 0, order.start()) for stop in (". ", ": ", "; ", "! ")) + 1] if order else line


def _host_only(link: re.Match[str]) -> str:
    return re.split(r"[/?#]", link[0].split("://")[-1])[0].removeprefix("www.")
