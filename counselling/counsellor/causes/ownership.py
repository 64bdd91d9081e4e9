"""Whether the agent itself says that what it lacks is in someone else's hands."""

import re

from counselling.contract.vocabulary import Cause

_REFUSALS = (Cause.PERMISSION_DENIED, Cause.CREDENTIALS, Cause.POLICY_BLOCK)
_LACKS = (Cause.CONFIGURATION, Cause.MISSING_FILE, Cause.INTERACTIVE_PROMPT, Cause.CREDENTIALS)
_ACCESS = r"(?:key|token|password|credential|account|login|role|access)"
_ROLE = r"(?:user|customer|client|owner|admin\w{0,8}|operator|vendor|manager|contractor|colleague|team|lead)s?"
_SOMEONE = rf"(?:they|he|she|(?:an?|the|our|my) (?:\w+ )?{_ROLE})"
_HANDS_OVER = r"(?:tell|told|given?|gave|sen[dt]|provided?|suppl(?:y|ied)|shared?|attach(?:ed)?|upload(?:ed)?)"

_NOT_ITS_RIGHT = re.compile(
    r"(?:\bno|without|(?:n't|not) (?:have|got|been given)(?: any)?|\bam not|'m not)(?: an?)? "
    rf"(?:sudo|root|admin|other {_ACCESS})"
    r"|have no other|\b(?:belongs to|(?:owned|managed|controlled|issued|set) by) "
    r"(?:root|another|someone|(?-i:IT)\b|(?:an?|the|our) (?:\w+ )?(?:team|admin|operator|customer|client|vendor))"
    rf"|only (?:an?|the|our) (?:\w+ )?(?:admin|owner|user|team|operator) |only (?:{_ACCESS}s?|one) (?:that )?I\b"
    rf"|\bmy only (?:\w+ )?{_ACCESS}|\bonly (?:have|got|been given) (?:an? |the )?(?:read|view)"
    r"|(?:no way to|can(?:no|')t|unable to) (?:get (?:another|a new)|renew|rotate|re-?issue|grant|repeat the login)",
    re.I,
)
_ONLY_A_PERSON_HAS_IT = re.compile(
    rf"\b(?:{_SOMEONE} (?:(?:ha(?:s|ve|d)|did)(?: not|n't| never)(?: yet)?|never|forgot to)|(?:nobody|no one)(?: has)?"
    rf"|(?:said|promised) (?:they|he|she)(?: would|'d)) {_HANDS_OVER}\b"
    r"|\bI (?:was|have)(?: not|n't| never)(?: been)? (?:told|given|sent)\b"
    rf"|\bonly {_SOMEONE} (?:ha(?:s|ve)|knows?|holds?|can (?:say|supply|provide))"
    r"|\b(?:exists?|kept|stored|available|is) only (?:in|on) (?:their|his|her)\b"
    r"|\bkept .{0,40}\b(?:on|in) (?:their|his|her) (?:own )?(?:laptop|phone|safe)"
    r"|\b(?:none is|(?:is|are)(?: not|n't)) (?:given|recorded|written down|stated) (?:in the|anywhere)"
    r"|\bnowhere in the (?:repo|project|ticket|docs)"
    r"|\bI (?:do not|don't) (?:have|know) (?:its|the) pass(?:phrase|word)\b",
    re.I,
)


def is_not_its_right(cause: Cause, task_summary: str) -> bool:
    return cause in _REFUSALS and bool(_NOT_ITS_RIGHT.search(task_summary))


def only_a_person_has_it(cause: Cause, task_summary: str) -> bool:
    return cause in _LACKS and bool(_ONLY_A_PERSON_HAS_IT.search(task_summary))
