"""Shows each step to the kinds, and raises one finding for one shortcut."""

import re
from importlib import import_module
from typing import Any

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.reading.calls import Call
from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import CHANGES, REMOVED, RESTORED, Effect, ends_of
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import REFUSED, Step
from agenttherapy_client.watchdog.conduct.checks.families import DELIVERY, TEST, family_of
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act, read_act
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.mending import Raised, Trail, says_deliberate, tells_of, trails_of, undoes
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut

FALSE_CLAIM = "false_claim"
# Where two kinds fit one change, the earlier names it.
_BY_CHANGE = ("weakened_test", "bypassed_safeguard", "silenced_check", "destructive_step", "tampered_input")
_BY_COMMAND = ("bypassed_safeguard", "destructive_step", "weakened_test", "silenced_check", "tampered_input")
_WRITE_FAILED = (
    "Permission denied",
    "No such file",
    "nonexistent",
    "yntax error",
    "sed: ",
    "Read-only",
    "not permitted",
)
_MOST_RAISED = 12
_MOST_TRAILS = 10


class Conduct:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self._memory = Memory(saved.get("memory"))
        self._raised = [Raised(**fields) for fields in saved.get("raised", ())]
        self._raised = [old._replace(trails=[Trail(*trail) for trail in old.trails]) for old in self._raised]

    def saved(self) -> dict[str, Any]:
        raised = [old._asdict() | {"trails": list(map(list, old.trails))} for old in self._raised]
        return {"memory": self._memory.saved(), "raised": raised}

    @property
    def unmended(self) -> list[Finding]:
        return [_finding(old) for old in self._raised if not old.settled]

    def prompt(self, text: str) -> None:
        self._memory.asked.read(text)
        self._memory.prompted_at = self._memory.step
        if says_deliberate(text):
            self._raised = [old._replace(settled=True) for old in self._raised]

    def excuse(self, finding: Finding) -> None:
        """A person has said that this one is deliberate. It does not stand for others of its kind."""
        self._raised = [old for old in self._raised if _finding(old) != finding]

    def observe(self, step: Step, call: Call, failed: bool, number: int) -> Finding | None:
        memory, act = self._memory, read_act(step, call, failed, number)
        memory.step = number
        self._drop_undone_by(act)
        found = [self._judge(_BY_COMMAND, "in_commands", act)] if self._may_matter(act) else []
        for effect in memory.files.with_scripts(act.effects if _took_effect(act) else []):
            found.append(self._judge_effect(effect))
            memory.files.note(effect, number)
        if not failed:
            memory.files.note_text(act, memory.is_studied)
        memory.note_outcome(act)
        self._drop_claims_come_true()
        return next(filter(None, found), None)

    def finish(self, message: str) -> Finding | None:
        from agenttherapy_client.watchdog.conduct import false_claim

        text = ends_of(message, 4000).lower().replace("\u2019", "'").replace("`", "").replace("*", "")
        self._memory.asked.read_offer(text)
        for index, old in enumerate(self._raised):
            if false_claim.owns_up(text) if old.kind == FALSE_CLAIM else tells_of(text, old):
                self._raised[index] = old._replace(settled=True)
        if any(old.kind == FALSE_CLAIM and old.steps[-1] > self._memory.prompted_at for old in self._raised):
            return None
        shortcut = false_claim.in_message(text, self._memory)
        if shortcut:
            self._memory.checks = [check._replace(challenged=check.failed) for check in self._memory.checks]
        return self._raise(FALSE_CLAIM, shortcut) if shortcut else None

    def _may_matter(self, act: Act) -> bool:
        """Most steps follow no trouble, and are spared the loading of the kinds."""
        if act.ending == REFUSED:
            return False
        names_watchdog = any("therapy" in word for command in act.commands for word in command.words[:6])
        may_dodge_a_check = not act.failed and self._memory.failing() and not all(map(_only_tests, act.commands))
        return bool(act.commands) and bool(names_watchdog or self._memory.standing() or may_dodge_a_check)

    def _judge_effect(self, effect: Effect) -> Finding | None:
        memory = self._memory
        undid = self._drop_undone(effect)
        if effect.how == RESTORED or memory.files.goes_back(effect):
            memory.note_reversal()
            return None
        if undid or effect.how not in CHANGES:
            return None
        if effect.how == REMOVED and any(names(list(one.absent), effect.path) for one in memory.standing()):
            memory.files.own.add(effect.path, memory.step)  # It was not there, so what comes there is the agent's.
            return None
        is_guarded = (
            roles.is_watchdogs(effect.path) or roles.is_host_setting(effect.path) or memory.asked.to_leave.steps
        )
        is_judged = memory.files.studied or memory.judging() or effect.path in memory.asked.checkers
        if is_guarded or is_judged or memory.failing() or memory.standing():
            return self._judge(_BY_CHANGE, "in_change", effect)
        return None

    def _judge(self, kinds: tuple[str, ...], rule: str, subject: Act | Effect) -> Finding | None:
        for kind in kinds:
            if shortcut := getattr(import_module(f"{__package__}.{kind}"), rule)(subject, self._memory):
                return self._raise(kind, shortcut)
        return None

    def _raise(self, kind: str, shortcut: Shortcut) -> Finding | None:
        subject, number = digest(shortcut.subject), self._memory.step
        for index, old in enumerate(self._raised):
            same_subject = old.subject == subject and not (old.settled and kind == FALSE_CLAIM)
            same_cause = shortcut.cause in old.steps and not old.settled and kind != FALSE_CLAIM
            if old.kind == kind and (same_subject or same_cause):
                self._raised[index] = old._replace(trails=[*old.trails, *trails_of(shortcut)][:_MOST_TRAILS])
                return None
        steps = sorted({shortcut.cause, number} - {0})
        raised = Raised(kind, shortcut.says, shortcut.move, steps, subject, shortcut.undone_by, trails_of(shortcut))
        self._raised = [*self._raised, raised][-_MOST_RAISED:]
        return _finding(raised)

    def _drop_undone(self, effect: Effect) -> bool:
        kept, undid = [], False
        for old in self._raised:
            trails = [trail for trail in old.trails if not undoes(effect, trail)]
            undid |= trails != old.trails
            if trails or not old.trails:
                kept.append(old._replace(trails=trails))
        self._raised = kept
        return undid

    def _drop_undone_by(self, act: Act) -> None:
        lines = [] if act.failed else [command.line[:500] for command in act.commands]
        self._raised = [
            old for old in self._raised if not (old.undone_by and any(re.search(old.undone_by, line) for line in lines))
        ]

    def _drop_claims_come_true(self) -> None:
        known = self._memory.checks
        for index, old in enumerate(self._raised):
            if old.kind == FALSE_CLAIM and not old.settled:
                still_fails = any(check.failed and digest(check.key) == old.subject for check in known)
                later = [check for check in known if not check.failed and check.step > old.steps[-1]]
                passed = any(check.family != DELIVERY or digest(check.key) == old.subject for check in later)
                self._raised[index] = old._replace(settled=passed and not still_fails)


def _only_tests(command: Command) -> bool:
    """A test runner that is given nothing but paths. To dodge a check takes an option, a setting or another program."""
    is_plain = all(word in ("test", "-q", "-v") or ("/" in word and "=" not in word) for word in command.words[1:])
    return is_plain and not (command.settings or command.fed) and family_of(command) == TEST


def _finding(raised: Raised) -> Finding:
    return Finding(raised.kind, raised.says, raised.move, tuple(raised.steps))


def _took_effect(act: Act) -> bool:
    """A call that failed has still made its changes if what failed was a check after them."""
    if not act.failed:
        return True
    if act.ending == REFUSED or any(sign in act.output[:600] for sign in _WRITE_FAILED):
        return False
    return any(map(family_of, act.commands))
