"""Emails, and phone, card, account and national id numbers."""

import re
from collections.abc import Iterator

from .scanning import Rule, Span, Text, apply

_DOMAIN = r"(?:@|%40)(?:[^\W_][\w-]{0,62}\.){1,6}([A-Za-z]{2,24})(?![\w-]|\.\w)"
# What follows an @ in image names, systemd units and private hosts.
_NOT_MAIL = r"png|jpe?g|gif|svg|webp|js|ts|json|css|txt|patch|tgz|service|socket|timer|slice|local|internal|lan|x"
_SHELL_ARGUMENT = r"(?:-\S* (?:[^\s-]\S* )?|(?=\S*[./])[^\s-]\S* )"
_BEFORE_A_LOGIN = rf"(?:\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id) {_SHELL_ARGUMENT}{{0,6}}|://(?:[^\s/]*:)?)$"
_ALONE = r"(?<![\w.+/-])"
_ENDED = r"(?![\w/]|[.-]\d)"
_CARD_ISSUERS = r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6[0245])\d{14,17}"


def _digits(number: str) -> str:
    return re.sub("[^0-9]", "", number)


def _is_card(number: str) -> bool:
    digits = _digits(number)
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return bool(re.fullmatch(_CARD_ISSUERS, digits)) and sum(doubled) % 10 == 0


def _is_iban(number: str) -> bool:
    compact = number.replace(" ", "")
    return len(compact) >= 15 and int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4])) % 97 == 1


def _is_phone(number: str) -> bool:
    """Without spaces or dashes, a short number is more likely a count."""
    fewest = 10 if number.lstrip("+").isdigit() else 7
    return fewest <= len(_digits(number)) <= 15 and not re.match(_DATE_OR_ADDRESS, number.lstrip("+"))


# Cues are shapes here: the text with 0 for every digit.
_SHAPED = (
    Rule("card", "0000000000000", rf"{_ALONE}\d{{13,19}}{_ENDED}", _is_card),
    Rule(
        "card", "0000 0000|0000-0000", rf"{_ALONE}\d{{4}}[ -](?:(?:\d{{4}}[ -]){{2}}|\d{{6}}[ -]\d?)\d{{4}}\b", _is_card
    ),
    Rule("account", "000000|0000 00", r"\b[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}\b", _is_iban),
    Rule("account", " 0000 ", r"\b[A-Za-z]{2}[0-9]{2}(?: [A-Z0-9]{4}){2,7}(?: [0-9]{1,3})?\b", _is_iban),
    Rule(
        "phone", "+0", rf"\+(?<![\w+.]\+)[1-9]\d{{0,2}}(?:[ .-]?\(\d{{1,4}}\))?(?:[ .-]?\d){{6,13}}{_ENDED}", _is_phone
    ),
    Rule("phone", "(000)", rf"\([2-9]\d\d\) ?\d{{3}}[ .-]\d{{4}}{_ENDED}"),
    Rule("phone", "000-000-0000|000.000.0000", rf"{_ALONE}(?:1[.-])?[2-9]\d\d[.-]\d{{3}}[.-]\d{{4}}{_ENDED}"),
    Rule("phone", "000 000 0000", rf"{_ALONE}(?<=\b(?:at|on) )[2-9]\d\d \d{{3}} \d{{4}}(?! \d){_ENDED}"),
    Rule("phone", "00000 000", rf"{_ALONE}0[17]\d{{3}} \d{{3}} ?\d{{3}}{_ENDED}"),
    Rule("phone", "000 0000", rf"{_ALONE}(?<!\d )0[1-3]\d{{1,2}} \d{{3,4}} \d{{4}}(?! \d){_ENDED}"),
    Rule("phone", "00 00 00 00 00", rf"{_ALONE}(?<!\b\w\w )0[1-9](?: \d\d){{4}}(?! \w\w\b){_ENDED}"),
    Rule("national_id", "000-00-0000", rf"{_ALONE}\d{{3}}-\d\d-\d{{4}}{_ENDED}"),
    Rule("national_id", "000.000.000-00", rf"{_ALONE}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_ENDED}"),
    Rule("national_id", "000000|00 00 00 ", r"\b[A-CEGHJ-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"),
)
_ZERO_FOR_DIGITS = str.maketrans("123456789", "0" * 9)

# A number that says nothing by its shape goes when the words before it say what it is. Each group is a kind.
_LABEL = (
    r"(?i)(?:(?<![a-z0-9])|(?-i:(?=[A-Z][a-z]{3})))(?:"
    r"(?P<phone>(?:phone|tel(?:e\w{3,5})?|mobile?|cell|fax|sms|whatsapp|msisdn|dial|(?:text|call)(?:ed|ing)?(?= ))"
    r"(?: (?:me|us|him|her|them|the \w{1,12}))?(?: (?:to|on|at))?)"
    r"|(?P<card>card|pan|cc)"
    r"|(?P<account>bank[ _-]?account|(?:account|acct?)(?=[ _-]?(?:n[uor]|#))|a/c|routing|sort[ _-]?code|iban|bsb|aba"
    r"|(?:debit|credit|checking|current|savings|(?:code|routing|bsb):? [\d -]{6,9},?(?: and)?) account)"
    r"|(?P<national_id>ssn|social[ _-]?(?:security|insurance)|national[ _-]?(?:id|insurance)|passport|nino|nhs|cpf"
    r"|tax[ _-]?(?:id|file)|driv(?:er'?s?|ing)[ _-]?licen[cs]e|aadhaa?r|dni|nie|bsn|pesel|(?-i:SIN|I?TIN|EIN)|medicare)"
    r""")(?:[ _-]?(?:number|num|no|nr|#))?\.?[\\"']{0,3}(?: is| was| ?[:=#])? ?[\\"']{0,3}"""
    r"(?<![a-z])(?P<start>(?-i:[A-Z]{0,5}|[A-Z]{2}\d\d ?[A-Z]{4} ?)\+?\(?)$"
)
_NUMBER = r"[0-9](?:[ ().-]{0,2}[0-9]){5,}(?:[A-Z]\b)?"
_DATE_OR_ADDRESS = r"\d{4}-\d\d-\d\d(?!\d)|(?:\d{1,3}\.){3}\d{1,3}\b|\d+\.\d+$"


def find(text: Text) -> Iterator[Span]:
    if "@" in text.raw or "%40" in text.raw:
        yield from _emails(text)
    numbers = [number for number in re.finditer(_NUMBER, text.raw) if not re.match(_DATE_OR_ADDRESS, number[0])]
    if numbers:
        yield from apply(_SHAPED, text, text.raw.translate(_ZERO_FOR_DIGITS))
    for number in numbers:
        yield from _labelled(text, number)


def _labelled(text: Text, number: re.Match[str]) -> Iterator[Span]:
    if text.raw[number.end() : number.end() + 1].isalpha():
        return
    if label := re.search(_LABEL, text.before(number.start(), 40)):
        kind = next(kind for kind, found in label.groupdict().items() if found)
        if kind != "phone" or _is_phone(number[0]):
            yield number.start() - len(label["start"]), number.end(), kind


def _emails(text: Text) -> Iterator[Span]:
    for domain in re.finditer(_DOMAIN, text.raw):
        lead = text.before(domain.start(), 120)
        mailbox = re.match(r"[\w.%+-]{0,63}(?:'(?=\w)\w)?[\w.%+-]{0,63}", lead[::-1])
        name = mailbox[0][::-1] if mailbox else ""
        lead = lead.removesuffix(name)
        if lead.endswith("\\"):
            name = name[1:]
        if name in ("", "git", "hg") or re.fullmatch(_NOT_MAIL, domain[1]) or re.search(_BEFORE_A_LOGIN, lead):
            continue
        if not re.match(
            r":(?:[/~]|[\w-]+/| Permission denied)|'s password", text.raw[domain.end() : domain.end() + 40]
        ):
            yield domain.start() - len(name), domain.end(), "email"
