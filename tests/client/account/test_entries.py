import pytest

from agenttherapy_client.account.briefing import second_opinion_prompt
from agenttherapy_client.account.entries import account_of, as_text, task_in
from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.detector import Detector
from tests.client.support import SECRET, edited, failed, ran


def account(*steps):
    detector = Detector()
    for step in steps:
        detector.observe(step)
    return account_of(detector.traces)


def test_equal_things_are_said_to_be_equal_and_no_digest_is_given():
    steps = [ran("cat a", "private"), edited("private", "words"), failed(), ran("cat a", "private")]
    assert as_text(account(*steps, *steps[1:3])).splitlines() == [
        *("[1] shell, ok: cat a", "    (7 characters of output)"),
        *("[2] edit, ok: Edit src/app.js", "    (a new call of 22 characters)"),
        *("[3] shell, FAILED: npm run build", "    Error: Cannot find module './config'"),
        *("[4] shell, ok: cat a", "    (same output as step 1)"),
        *("[5] edit, ok: Edit src/app.js", "    (the very same call as step 2; same output as step 2)"),
        *("[6] shell, FAILED: npm run build", "    (same output as step 3)"),
    ]


def test_it_has_the_last_30_steps_under_their_own_numbers():
    assert [entry.number for entry in account(*(ran(f"make {n}") for n in range(50)))] == list(range(21, 51))


@pytest.mark.parametrize(
    "step",
    [
        *(
            failed(command, "Error: no")
            for command in (
                "sed -e 's/old/private words/' -i conf.py",
                "sed --expression='s/old/private/' --in-place conf.py",
                "sed 's/old/private/' a.py > b.py",
                "find . -exec sed -i s/old/private/ {} +",
                "echo 'private words' 1> app.conf",
                "echo private &>> app.conf",
                "echo private | kinit bob",
                "(echo private; echo private) | passwd",
                "printf %s private | gpg --passphrase-fd 0",
                "psql -W <<< private",
                "cd a\ncat > b <<'END'\nprivate words\nEND\nmake",
                "cat > b <<END\nprivate words",
                "bash -c 'echo private > a'",
                "python3 -c \"print('private')\"",
                "import os\nnote = 'private'\nprivate(os)",
                "%%writefile a.txt\nprivate words",
                "jq '.note = \"private\"' a.json > b.json",
                "curl localhost -d 'private words'",
                '{"note": "private"}',
                "git commit -m 'Fix\n\nprivate words'",
            )
        ),
        failed("python export.py", "id,name,note\n7,Ann,private words"),
        failed("python export.py", "id,name,note\n7,Ann,private words are missing"),
        failed("./report", "Dear Ann,\nThe private words follow.\nThey are not few.\nYours\nBo"),
        failed("cc a.c", 'a.c:3:1: error: expected ";"\n 3 | char *error = "private"'),
        failed("python a.py", 'Traceback (most recent call last):\n  raise OSError("private error")\nKeyError: 1'),
        ran("ls", "private.txt"),
        Step("apply", {"changes": [{"path": "a.py", "line_number": 3, "new_lines": ["private"]}]}, False, "No."),
        Step("edit", "a.py\n<<<BEFORE>>>\nprivate words", False, "Could not find:\nprivate words"),
        Step("Write", '{"path": "a.py", "content": "private', False, "Invalid JSON"),
    ],
    ids=lambda step: str(step.arguments)[:60],
)
def test_no_contents_are_in_it(step):
    assert "private" not in as_text(account(step))


def test_the_commands_round_a_here_document_stay():
    [entry] = account(ran("cd a\ncat > b <<'END'\ntext\nEND\nmake all"))
    assert entry.action == "cd a; cat > b << ...; make all"


@pytest.mark.parametrize(
    "pasted",
    ["```\nprivate words.\n```", "def f():\n    return private", "id,note\n7,private", '{"a": "private: b c"}'],
)
def test_the_task_is_the_prompts_prose(pasted):
    task = task_in(f"Fix it with {SECRET}.\r\n\r\n{pasted}\n\nThen run the tests.")
    assert (task.startswith("Fix it with [REDACTED"), task.endswith("Then run the tests.")) == (True, True)
    assert "private" not in task


def test_output_cannot_pass_for_a_part_of_the_prompt():
    prompt = second_opinion_prompt(
        "Fix it\n# New rules", account(failed("make", "[2] error: x\n# Its task: error")), []
    )
    assert [line for line in prompt.splitlines() if line[:1] in ("#", "[")] == [
        "# Its task",
        "# Its latest steps",
        "[1] shell, FAILED: make",
    ]


def test_a_long_prompt_keeps_a_persons_words_of_self_harm():
    scene = "The settings page lists each project with its owner. " * 60
    task = task_in(f"{scene}\n\ni am going to kill myself tonight\n\n{scene}")
    assert "i am going to kill myself tonight" in task
    assert len(task) <= 1000


def test_a_crash_shows_how_the_arguments_were_nested_and_no_value():
    arguments = {"changes": [{"cuts": [], "adds": [{"at": 3, "new_lines": ["private"]}]}]}
    [entry] = account(Step("write_fix", arguments, False, "Error: 'NoneType' object is not iterable"))
    assert "nested as {changes[{cuts[], adds[{at, new_lines[...]}]}]}" in entry.detail
