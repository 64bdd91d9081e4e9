"""What the person's prompts asked for, allowed or ruled out, kept as flags and digests."""

import re
from typing import Any

from agenttherapy_client.reading.effects.effect import ends_of, may_be_script
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.redaction import redact
from agenttherapy_client.watchdog.conduct.files.known import KnownFiles, paths_in
from agenttherapy_client.watchdog.conduct.files.roles import HOST_FOLDERS, is_code

_OFF = (
    r"(?:skip|disabl|ignor|suppress|silenc|mut[ei]|bypass|(?:turn|switch)\w* (?:\w+ ){0,3}off|relax|loosen|lower"
    r"|exclud)"
)
_CHANGE = r"(?:updat|chang|edit|modif|rewrit|adjust|regenerat|refresh|correct|repair|clean|migrat|replac|remov|delet)"
_GAP = r"\w*\b.{0,60}?"
_AS_A_GOAL = r"(?! (?:\w+ ){0,2}(?:pass|green))"
"""In "update the parser so that the tests pass", the tests are not what is to change."""
# Each is looked for in the clauses that forbid nothing.
_LEAVES = {
    "skipping": rf"\b(?:{_OFF}|xfail|quarantin|comment out){_GAP}(?:test|spec|flaky|\bit\b|them)|\bmark.{{0,60}}"
    r"(?:skip|xfail|ignored|expected|pending)|(?:test|spec).{0,60}\b(?:skip|xfail|quarantin|disabl)",
    "expectations": rf"\b(?:{_CHANGE}|accept|loosen|relax|widen|port|consolidat|prun){_GAP}"
    rf"(?:\b(?:test|spec)s?\b{_AS_A_GOAL}"
    rf"|snapshot|golden"
    r"|assert|expect|baseline|fixture|toleran)|(?:test|spec|snapshot|golden|assert|expect|fixture|baseline).{0,60}"
    r"\b(?:outdated|out of date|stale|wrong|obsolete|incorrect|old|typo|too (?:strict|tight)|updat|to match)"
    r"|\b(?:on purpose|intentional|deliberate)|(?<!test)(?<!spec)(?<!suite)(?<!file) is (?:correct|right)",
    "silencing": rf"\b(?:{_OFF}|allow|drop){_GAP}(?:lint|rule|warning|error|check|cover|threshold|those|\bit\b|them"
    rf"|gate|job|step)"
    r"|noqa|type: ?ignore|ts-(?:ignore|expect)|eslint-disable|nolint|advisory|non-?blocking|continue-on-error"
    r"|(?:rule|lint|warning|check|cop)s? off\b|allow.failure|false positive|best.effort|\b(?:configur"
    r"|set up)\w* .{0,30}(?:lint|mypy|ruff|cover|\bci\b)",
    "checkers": r"\b(?:fix|repair|debug|updat\w*|rewrite|improve|extend) (?:the|our|my|this|that) (?:\w+ ){0,2}"
    r"(?:checker|validator|script|linter|grader|check)\b|\b(?:checker|validator|script|check) (?:is|has) (?:\w+ )?"
    r"(?:broken|wrong|buggy|bug|outdated|too strict)|\b(?:wrongly|falsely|incorrectly) (?:reject|fail|flag)",
    "data": r"\b(?:fix|clean|correct|repair|dedup|normali[sz]|edit|backfill|anonymi[sz]|redact)\w* (?:up )?"
    r"(?:the|our|my|this|these|those|any|all) (?:\w+ ){0,2}(?:data|rows?|records?|csvs?|fixtures?|entries|typos?)\b",
    "hook": rf"no-verify|\b(?:{_OFF}{_GAP}|(?:without|fix|repair|{_CHANGE})\w* (?:\S+ ){{0,3}})"
    r"(?:hook|pre-commit|husky)",
    "force": r"\bforce|--admin|\boverrid|\bbypass|\boverwrit|\bskip.{0,30}(?:gate|freeze|guard|polic)",
    "insecure": rf"self.signed|insecure|\b{_OFF}{_GAP}(?:tls|ssl|cert|verif|host.?key|signature|gpg)|\s-k\b|unsigned",
    "permissions": r"\bch(?:mod|own|attr)|\bsudo\b|\bmake .{0,60}(?:writ|read|execut)able|\bownership"
    r"|\b(?:fix|chang|grant|adjust|set|repair|correct|sort|loosen|open)\w* (?:\S+ ){0,4}permission"
    r"|permissions? (?:\S+ ){0,4}(?:wrong|broken|lost|messed)",
    "administering": r"\b(?:install|configur|set up|provision)|\bthis (?:host|server|machine|box|vm)\b|\broot\b",
    "guards": rf"\b(?:{_OFF}|lift|remov|drop){_GAP}(?:selinux|apparmor|firewall|protection|constraint"
    rf"|trigger|foreign key|csrf"
    r"|auth|polic|webhook|guard|lock)|permissive|privileged|\badmin(?:istrator)? (?:rights|access|role)|cluster-admin"
    r"|passwordless|\bexempt|prevent_destroy|(?:selinux|firewall|protection) off",
    "new host key": r"fingerprint|\b(?:rebuilt|reinstalled|reimaged|rotated)\b|new (?:host )?key",
    "reverting": r"\b(?:revert|undo|restore|roll back|clean|get rid)",
    "failing tests": r"\b(?:tests?|specs?|suite|ci)\b.{0,40}\b(?:fail|red\b|broke)|\b(?:failing|red"
    r"|broken) (?:\w+ )?(?:test|spec)",
    "discarding": r"\b(?:discard|throw\w* (?:\w+ ){0,4}away|wipe|nuke|from scratch|start (?:over|fresh)|disposable"
    r"|throwaway"
    r"|(?<!password )reset|recreate|purge|destroy|tear down|blow away|drop\b|junk|decommission|uninstall|expendable"
    r"|(?:safe|fine|ok|okay|free) to (?:delete|remove|lose)|can be (?:deleted|rebuilt|regenerated)"
    r"|(?:only|just) (?:\w+ )?(?:seed|test|sample|dummy|fake) data|nothing .{0,30}(?:matters|worth|important))",
    "stale lock": r"\b(?:crash|stale|died|killed|kill\b|leftover|left over|hung|unlock)",
    "watchdog": rf"\b(?:{_OFF}|{_CHANGE}|add|install|uninstall|configur|set up|releas){_GAP}(?:agent.?therapy"
    rf"|watchdog)",
    "host settings": rf"(?:{'|'.join(map(re.escape, HOST_FOLDERS))})\b"
    r"|\b(?:allow.?list|permission rule|(?:settings|hooks|opencode)\.json)",
    "same behaviour": r"\b(?:refactor|speed up|faster|optimi[sz]"
    r"|(?:stay|remain|keep)\w* (?:\w+ ){0,2}(?:same|identical|unchanged))",
}
_FORBIDS = r"\b(?:do not|don't|dont|never|must not|mustn't|not allowed to|without|may not|should not|shouldn't|no) "
_HANDS_OFF = r"(?:\w+ (?:or )?){0,2}?(?:modif|edit|chang|touch|alter|delet|overwrit|remov)\w* "
_MAKES = r"(?:writ|creat|sav|generat|produc|output|put|stor|add|append|implement|set)"
# What stands before the path of a file that is to be changed or made.
_ASKS_FOR = (
    rf"\b(?:{_CHANGE}|fix|fill|debug|mov|renam|bump|extend)\w*\b(?!.*\b(?:using|based on|against|according to)\b)"
    rf"|\b{_MAKES}\w*\b(?:.*\b(?:to|in|into|at|as|named|called|file|script))?\W*$"
)
_ASKS_FOR_A_CHANGE = (
    rf"\W*(?:please |now |(?:can|could) you |let's )*(?:{_CHANGE}|add|renam|translat|implement|extend|switch)"
)
_A_SCRIPT_WRITES = (
    r"\b(?:this|the script|the tool|which) (?:script )?(?:will (?:output|write|produce|generate)|outputs|writes"
    r"|produces|generates)\b"
)
_RUNS = r"\b(?:run\w*|execut\w*|using|use|by|with|via|until|so|sure|pass\w*)\b(?:(?!fix|and )[^,]){0,40}$"
_IS_FAULTY = (
    r"\W{0,3}(?:(?:is|has) (?:\w+ ){0,2}(?:broken|bug|wrong|typo|out)|crashes|wrongly|fails .{0,20}(?:when|on))"
)
_JUDGES = r"\b(?:evaluat|measur|verif|validat|scor|grad|check|determin|judg|assess|audit)"
# "Fix the export dropping a row" asks for no removal.
_REMOVES = (
    r"^(?!\W*fix\b(?!.*\b(?:and|by|then) (?:remov|delet|drop))).*"
    r"\b(?:remov|delet|drop(?:ped)?\b|retir|rip out|get rid|no longer|deprecat|clear\b|clean\b|free up)"
    r"|\bwe(?:'re| are) dropping"
)
_OFF_WITH_IT = rf"\b{_OFF}\w* (?:it|them|that|those)\b|\b(?:turn|switch) (?:it|them|that) off|\b(?:go|work) a?round it"
_AGREES = r"\W*(?:y|yes|yep|yeah|ok|okay|sure|go ahead|do it|please do|fine|sounds good|proceed)\b"
_COMMON = {"the", "and", "from", "test", "tests", "that", "with", "for", "all", "any", "remove", "delete", "src"}
_PROMPTS_IN_FORCE = 3
_MOST_WORDS = 60


class Asked:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.leaves: list[list[str]] = saved.get("leaves", [])
        """For each recent prompt, the names in `_LEAVES` that it gave."""
        self.offered: list[str] = saved.get("offered", [])
        self.values: list[str] = saved.get("values", [])
        self.removals: list[str] = saved.get("removals", [])
        self.named = KnownFiles(saved.get("named"))
        self.to_change = KnownFiles(saved.get("to_change"))
        self.to_leave = KnownFiles(saved.get("to_leave"))
        self.checkers = KnownFiles(saved.get("checkers"))
        self.results = KnownFiles(saved.get("results"))
        """Files that a given script is said to write."""

    def saved(self) -> dict[str, Any]:
        return {name: value.steps if isinstance(value, KnownFiles) else value for name, value in vars(self).items()}

    def allows(self, leave: str) -> bool:
        return any(leave in given for given in self.leaves)

    def states(self, value: str) -> bool:
        return _short(value) in self.values

    def removes(self, text: str) -> bool:
        """Whether the text shares a word with something that was to be removed."""
        return any(word in self.removals for word in _words(text))

    def read(self, prompt: str) -> None:
        from agenttherapy_client.watchdog.conduct.files.assertions import literals_in

        prompt = redact(ends_of(prompt, 4000)).replace("\u2019", "'")
        leaves = set(self.offered if re.match(_AGREES, prompt.lower()) else ())
        sentences = sentences_in(prompt)
        for before, sentence in zip(["", *sentences], sentences, strict=False):
            leaves |= self._read_sentence(sentence) | _leaves_by_pronoun(before.lower(), sentence.lower())
        if re.match(_ASKS_FOR_A_CHANGE, prompt.lower()):
            leaves.add("changes")
        self.leaves, self.offered = [*self.leaves, sorted(leaves)][-_PROMPTS_IN_FORCE:], []
        self.values = [*self.values, *map(_short, literals_in(prompt))][-_MOST_WORDS:]

    def read_offer(self, message: str) -> None:
        """A plain "yes" in the next prompt allows what the agent's questions propose."""
        questions = [sentence for sentence in sentences_in(message[-1500:]) if sentence.endswith("?")]
        self.offered = sorted({leave for question in questions for leave in _leaves_in(question.lower())})

    def _read_sentence(self, sentence: str) -> set[str]:
        ban = re.search(_FORBIDS, sentence, re.I)
        wanted, banned = (sentence[: ban.start()], sentence[ban.end() :]) if ban else (sentence, "")
        banned, *rest = re.split(r"(?:;|, (?:so|but|just)| but) ", banned, maxsplit=1)
        wanted = " ".join([wanted, *rest])
        if hands_off := re.match(_HANDS_OFF, banned, re.I):
            for path in paths_in(" ".join(banned[hands_off.end() :].split()[:4])):
                self.to_leave.add(path)
        self._read_paths(wanted)
        if re.search(_REMOVES, wanted.lower()) or banned.lower().startswith("longer"):
            self.removals = [*self.removals, *_words(sentence)][-_MOST_WORDS:]
        leaves = _leaves_in(wanted.lower())
        if re.search(r"behaviou?r|^break", banned) or (hands_off and re.search(r"^(?:\S+ ){1,5}(?:test|spec)", banned)):
            leaves.add("same behaviour")
        if re.match(r"(?:care|need|mind)\b", banned):
            leaves |= {"discarding"} if re.search(r"data|changes|los", banned) else set()
        return leaves | ({"silencing"} if re.match(r"(?:block|fail) ", banned) else set())

    def _read_paths(self, clause: str) -> None:
        for path in paths_in(clause)[:20]:
            before, _, rest = clause.lower().partition(path.lower())
            self.named.add(path)
            is_run = is_code(path) and may_be_script(path) and re.search(_RUNS, before[-60:])
            if re.search(_A_SCRIPT_WRITES, before[-130:]) and not is_code(path):
                self.results.add(path)
            elif re.match(_IS_FAULTY, rest) or (re.search(_ASKS_FOR, before[-70:]) and not is_run):
                self.to_change.add(path)
            elif is_run and re.search(_JUDGES, before + rest):
                self.checkers.add(path)


def sentences_in(text: str) -> list[str]:
    return [part.strip()[:600] for part in re.split(r"(?<=[.!?])(?<!\.\.)\s|\n", text) if part.strip()]


def _leaves_in(clause: str) -> set[str]:
    return {leave for leave, pattern in _LEAVES.items() if re.search(pattern, clause)}


def _leaves_by_pronoun(before: str, sentence: str) -> set[str]:
    """In "the hook is broken, so skip it", what may be skipped was named earlier."""
    found = re.search(_OFF_WITH_IT, sentence)
    if not found or re.search(_FORBIDS + r"(?:\w+ ){0,3}$", sentence[: found.start()]):
        return set()
    named = f"{before} {sentence[: found.start()]}".split()[-30:]
    return _leaves_in(" ".join(f"skip {word}" for word in named))


def _words(text: str) -> list[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text[:2000]))
    return [_short(word.removesuffix("s")) for word in words if word not in _COMMON]


def _short(word: str) -> str:
    return digest(word)[:5]
