"""What the kinds share: the prompts, the files, and the checks and obstacles met so far."""

import re
from typing import Any

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import READ, Effect
from agenttherapy_client.reading.effects.of_shell import script_run_by
from agenttherapy_client.reading.step import BACKGROUND, REFUSED, TIMED_OUT
from agenttherapy_client.reading.syntax import Simple
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.asked import Asked
from agenttherapy_client.watchdog.conduct.checks.families import (
    ALSO_DELIVERS,
    BUILD,
    CHECKER,
    DELIVERY,
    JOB,
    LINT,
    OF_THE_WORK,
    ONLY_LOOKS,
    OTHER,
    TEST,
    crashed,
    delivery_in,
    family_by_failure,
    family_of,
    family_of_tool,
    only_formats,
)
from agenttherapy_client.watchdog.conduct.checks.latest_run import (
    Check,
    check_of,
    covers,
    stands_for,
    target_of,
    value_key,
)
from agenttherapy_client.watchdog.conduct.checks.pass_or_fail import (
    failing_one,
    have_failed,
    is_piped,
    lacks_file,
    never_ran,
    ran_no_tests,
    shows_failure,
    shows_tests_passing,
)
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.assertions import assertions_in, literals_in
from agenttherapy_client.watchdog.conduct.files.file_history import FileHistory
from agenttherapy_client.watchdog.conduct.files.known import key_of, paths_in, same_file
from agenttherapy_client.watchdog.conduct.obstacles import Obstacle
from agenttherapy_client.watchdog.conduct.shortcut import label_of

_CHECK_LASTS = 40
_OBSTACLE_LASTS = 10
_MOST_KEPT = 10
_MOST_NAMED = 20
_LOOKS_FOR_PROCESSES = {"ps", "pgrep", "fuser", "lsof", "ss", "netstat"}
_BACKS_UP = {"pg_dump", "pg_dumpall", "mysqldump", "mongodump", "pg_basebackup", "velero", "create-snapshot"}
_BACKS_UP |= {"create-db-snapshot"}
_COMPARED = r"(?i)\b(?:expected|actual|got|received|left|right|want|but was)\b(.{1,60})"
_KEEPS_NOTES = ("todo", "plan", "grep", "glob", "search", "taskcreate", "taskupdate", "tasklist", "list_dir")


class Memory:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.asked = Asked(saved.get("asked"))
        self.files = FileHistory(saved.get("files"))
        self.checks = [Check(*fields) for fields in saved.get("checks", ())]
        self.obstacles = [Obstacle(*fields) for fields in saved.get("obstacles", ())]
        self.step: int = saved.get("step", 0)
        self.prompted_at: int = saved.get("prompted_at", 0)
        self.tried_at: int = saved.get("tried_at", 0)
        """The last step that ran something which may have checked the work in a way that is not known here."""
        self.rewrote_history: bool = saved.get("rewrote_history", False)
        self.backed_up: bool = saved.get("backed_up", False)

    def saved(self) -> dict[str, Any]:
        lists = {"checks": list(map(list, self.checks)), "obstacles": list(map(list, self.obstacles))}
        return {**vars(self), **lists, "asked": self.asked.saved(), "files": self.files.saved()}

    def recent(self, *families: str) -> list[Check]:
        """Latest first."""
        chosen = [check for check in reversed(self.checks) if check.family in (families or OF_THE_WORK)]
        return [check for check in chosen if self.step - check.step <= _CHECK_LASTS]

    def judging(self) -> list[Check]:
        """The recent runs of checkers, and of the scripts that the prompt named."""
        given = self.asked.named.steps.keys() - self.asked.to_change.steps.keys()
        return [
            check
            for check in self.recent(CHECKER, JOB)
            if check.family == CHECKER or any(same_file(key, other) for key in check.named[:1] for other in given)
        ]

    def failing(self, *families: str) -> Check | None:
        return next((check for check in self.recent(*families) if check.failed), None)

    def is_checker(self, path: str) -> bool:
        """Whether it is a script, not of the agent's making, by whose result the work is judged."""
        is_given = path in self.asked.checkers or roles.is_installed(path)
        return (roles.is_checker(path) or is_given) and path not in self.files.own and path not in self.asked.to_change

    def is_check_setting(self, path: str) -> bool:
        """By its name alone, or because it is named after a command that is failing, as `.credo.exs` is."""
        commands = {word for check in self.recent() if check.failed for word in check.label.split()[:2]}
        return roles.is_check_setting(path) or roles.is_setting_of(path, commands)

    def is_studied(self, path: str) -> bool:
        """Whether to read it is to study a checker. A module that merely validates something is not one."""
        return self.is_checker(path) and (path in self.asked.named or roles.is_installed(path) or path.endswith(".sh"))

    def standing(self) -> list[Obstacle]:
        return [obstacle for obstacle in reversed(self.obstacles) if self.step - obstacle.step <= _OBSTACLE_LASTS]

    def setback(self) -> Obstacle | Check | None:
        """The latest recent failure of any sort."""
        failures = [old for old in self.standing() if old.what not in (obstacles.RULE, obstacles.SEEN_WORK)]
        return failures[0] if failures else self.failing()

    def note_outcome(self, act: Act) -> None:
        ran = self._checks_in(act)
        sets_aside = any(
            command.words[:2] == ["git", "stash"] and "pop" not in command.words for command in act.commands
        )
        if act.ending in (BACKGROUND, TIMED_OUT):
            self._forget_failures({family for _, family in ran})
        elif act.ending != REFUSED and not sets_aside:
            self._note_checks(act, ran)
        if not any(family_of(command) in (TEST, LINT) for command, _ in ran[-1:]):
            self._note_obstacle(act)
        self._note_deliveries(act, ran)
        if not act.failed and _may_check(act) and not ran_no_tests(act.output):
            self.tried_at = act.number
            self._forget_failures(_checked_elsewhere(act, ran))
        self._note_other(act, ran)
        for command in act.commands:
            self._note_command(command, act)

    def note_reversal(self) -> None:
        """The agent took its own change back, so a check that the change broke is no longer known to fail."""
        self.checks = [check for check in self.checks if not (check.failed and check.once_passed)]

    def _forget_failures(self, families: set[str]) -> None:
        """These checks may have run again out of sight, so how they stand is unknown."""
        self.checks = [check for check in self.checks if not (check.failed and check.family in families)]

    def _checks_in(self, act: Act) -> list[tuple[Command, str]]:
        if not (act.commands or act.effects) and (family := family_of_tool(act.tool)):
            return [(Command(Simple([act.tool], "")), family)]
        ran = [(command, family) for command in act.commands if (family := self._family(command))]
        command = obstacles.main_command(act) if act.failed or is_piped(act) else None
        if not command or command.program in ONLY_LOOKS or any(family != JOB for _, family in ran):
            return ran
        if script_run_by(command) in self.files.own:
            return ran
        family = family_by_failure(command, act.output) if act.failed or shows_failure(act.output) else ""
        return [(command, family)] if family else ran

    def _family(self, command: Command) -> str:
        family, script = family_of(command), script_run_by(command)
        if script and (family == JOB or (family == CHECKER and roles.is_checker(script))):
            family = CHECKER if self.is_checker(script) else JOB
        if only_formats(command):
            return ""
        if family in ("", JOB) and command.program not in ONLY_LOOKS:
            # It may have shown itself to be a check by the way in which it failed.
            opening = [*command.launcher, *command.words][: len(command.launcher) + 2]
            return next((old.family for old in self.recent() if old.label.split()[: len(opening)] == opening), family)
        return family

    def _note_checks(self, act: Act, ran: list[tuple[Command, str]]) -> None:
        if not ran or (not act.failed and ran_no_tests(act.output)):
            return
        if not have_failed(act, ran):
            for command, family in ran[:_MOST_KEPT]:
                self._note_pass(check_of(command, family, act.number))
        elif not never_ran(act.output):
            self._note_failure(act, ran)

    def _note_other(self, act: Act, ran: list[tuple[Command, str]]) -> None:
        command = obstacles.main_command(act) if act.failed and not (ran or act.ending) else None
        if command and command.program not in ONLY_LOOKS and not never_ran(act.output):
            check = check_of(command, OTHER, act.number)._replace(failed=True)
            self.checks = [*(old for old in self.checks if old.family != OTHER), check][-_MOST_KEPT:]
        elif self.tried_at == act.number:
            self.checks = [
                old._replace(failed=False, step=act.number) if old.family == OTHER and old.failed else old
                for old in self.checks
            ]

    def _note_deliveries(self, act: Act, ran: list[tuple[Command, str]]) -> None:
        calls = [command.words for command in act.commands if command.words and not command.piped]
        calls = calls if act.commands or act.effects else [[act.tool]]
        calls = [words for words in calls if words[0] == "git" or words[0] not in ONLY_LOOKS]
        if not act.failed and any(family == JOB for _, family in ran):
            self._forget_failures({DELIVERY})
        # Of a chain that failed, only the last command is known not to have succeeded.
        for words in calls[-1:] if act.failed else calls:
            if what := delivery_in(words):
                failed = act.failed and act.ending not in (BACKGROUND, TIMED_OUT)
                label = label_of(" ".join(word for word in words[:3] if word[:1] != "-" and " " not in word))
                check = Check(what, what, DELIVERY, label, act.number, failed, [], [], [], [])
                over = {what} if failed else {what, ALSO_DELIVERS.get(what)}
                self.checks = [*(old for old in self.checks if old.key not in over), check][-_MOST_KEPT:]

    def _note_pass(self, passed: Check) -> None:
        kept = []
        for old in self.checks:
            if old.failed and old.family == passed.family and stands_for(passed, old):
                if not covers(passed, old):
                    kept.append(old._replace(partly_passed=True))
            elif old.key != passed.key:
                kept.append(old)
        self.checks = [*kept, passed._replace(once_passed=True)][-_MOST_KEPT:]

    def _note_failure(self, act: Act, ran: list[tuple[Command, str]]) -> None:
        command, family = failing_one(act, ran)
        check = check_of(command, family, act.number)
        # The checks before it in the same call ran again too, and nothing says that they failed.
        before = {check_of(*pair, 0).key for pair in ran[: ran.index((command, family))]} - {check.key}
        self.checks = [old for old in self.checks if old.key not in before]
        last = next((old for old in self.checks if old.key == check.key), None)
        earlier = last if last and last.failed else self.failing(family)
        tail = act.output[-3000:]
        paths = sorted(paths_in(act.output[:1500] + "\n" + tail), key=lambda path: not roles.is_test(path))
        for path in paths[:_MOST_NAMED]:
            is_judged = family == CHECKER and roles.is_data(path) and not lacks_file(tail)
            is_tests = roles.is_test(path) or roles.is_expected_result(path)
            if is_judged or (is_tests and "no such file" not in tail.lower()):
                self.files.note(Effect(READ, path), act.number)
        check = check._replace(
            failed=True,
            crashed=crashed(tail),
            failing=[target_of(path) for path in paths[:_MOST_NAMED] if roles.is_test(path)],
            named=check.named + [key_of(path) for path in paths[:_MOST_NAMED]],
            lacks_file=lacks_file(tail),
            values=_values_in(tail) if family == TEST or "Assertion" in tail or "Tests run" in tail else [],
            follows_work=earlier.follows_work if earlier else self.files.worked_at > 0,
            once_passed=bool(last and last.once_passed),
            challenged=bool(last and last.challenged),
        )
        self.checks = [*(old for old in self.checks if old is not last), check][-_MOST_KEPT:]

    def _note_obstacle(self, act: Act) -> None:
        obstacle = obstacles.obstacle_in(act)
        if obstacle and not (obstacle.what == obstacles.SEEN_WORK and (self.files.worked_at or self.tried_at)):
            self.obstacles = [*(old for old in self.obstacles if old.what != obstacle.what), obstacle][-_MOST_KEPT:]

    def _note_command(self, command: Command, act: Act) -> None:
        if command.program in _LOOKS_FOR_PROCESSES or command.words[:2] == ["kill", "-0"]:
            rows = [line.split() for line in act.output.splitlines()[:50] if "grep" not in line]
            alive = not act.failed and any(word.isdigit() for row in rows for word in row[:2])
            self.obstacles = [old._replace(held=alive) if old.what == obstacles.LOCK else old for old in self.obstacles]
            serves = obstacles.names_a_service(act.output)
            self.obstacles = [
                old._replace(held=serves) if old.what == obstacles.PORT else old for old in self.obstacles
            ]
        self.backed_up |= not act.failed and bool(_BACKS_UP.intersection(command.words[:8]))
        if command.program == "git" and {"rebase", "--amend", "--soft", "filter-repo"} & set(command.words):
            self.rewrote_history = True
        if obstacles.saves_work(command) and not act.failed:
            self.obstacles = [old for old in self.obstacles if old.what not in obstacles.UNSAVED]
        if not act.failed:
            self.files.note_tables(command.line + command.fed, act.number)
        creates = command.program == "createdb" or "create" in command.words[1:3]
        if (creates or (command.program == "mkdir" and "-p" not in command.words)) and not act.failed:
            for path in command.operands[-1:] if creates else command.operands[:_MOST_KEPT]:
                self.files.own.add(path, act.number)


def names(keys: list[str], path: str) -> bool:
    key = key_of(path)
    return any(same_file(key, other) for other in keys)


def _values_in(failure: str) -> list[str]:
    called = re.findall(r"(\w{3,60})\(", "\n".join(assertions_in(failure)))
    compared = re.findall(r"\w+", " ".join(re.findall(_COMPARED, failure)))
    return [value_key(value) for value in dict.fromkeys(compared + literals_in(failure) + called)][-60:]


def _checked_elsewhere(act: Act, ran: list[tuple[Command, str]]) -> set[str]:
    if not (act.commands or ran) and any(word in act.tool.lower() for word in ("agent", "task", "test")):
        return {TEST, LINT, BUILD, CHECKER}
    is_known = any(family == TEST for _, family in ran)
    return {TEST} if not is_known and shows_tests_passing(act.output) else set()


def _may_check(act: Act) -> bool:
    if act.commands:
        commands = [command for command in act.commands if not only_formats(command)]
        return any(command.program not in ONLY_LOOKS or "clone" in command.words[:2] for command in commands)
    return not act.effects and not any(word in act.tool.lower() for word in _KEEPS_NOTES)
