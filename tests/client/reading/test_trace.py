import pytest

from agenttherapy_client.reading.calls import read_call
from agenttherapy_client.reading.step import Step
from agenttherapy_client.reading.trace import trace_of
from tests.client.support import SECRET, failed

PADDING = "Compiling a module of the project\n" * 2000
# The decisive line is the one that starts with "!".
OUTPUTS = """\
Traceback (most recent call last):
  File "app.py", line 3, in <module>
    raise ValueError("invalid: cannot go on")
!KeyError: 'user'

Traceback (most recent call last):
KeyError: 'url'
During handling of the above exception, another exception occurred:
Traceback (most recent call last):
!RuntimeError: no address

npm warn deprecated glob@7: cannot be supported
npm error code E404
!npm error 404 Not Found - GET https://registry.example.com/left-pod
npm error A complete log of this run can be found in: debug.log

warning: unused variable: `x`
!error[E0425]: cannot find value `total` in this scope
12 |     total + 1
error: could not compile `shop` due to 1 previous error

cc -Werror -c main.c
!main.c:4:10: fatal error: zlib.h: No such file or directory
make: *** [Makefile:2: main.o] Error 1

tests/test_a.py::test_invalid_error_is_refused PASSED
>       assert total == 3
!E       assert 2 == 3
=== 1 failed, 4 passed in 0.2s ===

!src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
Found 1 error in src/a.ts:3

!git@git.example.com: Permission denied (publickey).
Please make sure you have the correct access rights

!Error: Command failed: git push origin main
    at checkExecSyncError (node:child_process:890:11)

Exception in thread "main" BeanCreationException: Error creating bean
Caused by: SQLException: cannot get a connection
!Caused by: PSQLException: the password is wrong

#8 0.512 Reading package lists...
!#8 0.601 E: Unable to locate package libfoo
ERROR: failed to solve: process "/bin/sh -c apt-get install -y libfoo" did not complete successfully: exit code: 100

![rejected] main -> main (fetch first)
error: failed to push some refs to 'origin'

ruff.....................Failed
!src/a.py:3:8: F401 `os` imported but unused
Found 1 error.

!Zugriff auf die Datei verweigert
Exit code 5"""


def traced(step):
    return trace_of(step, read_call(step.tool, step.arguments))


@pytest.mark.parametrize("marked", OUTPUTS.split("\n\n"), ids=lambda text: text.split("!")[1][:30])
def test_the_decisive_line_is_kept(marked):
    assert traced(failed(output=marked.replace("!", ""))).detail == marked.split("!")[1].split("\n")[0]


def test_the_decisive_line_is_found_in_the_middle_of_long_coloured_output():
    output = f"{PADDING}\x1b[31mError: listen EADDRINUSE :::3000\x1b[0m\r\n{PADDING}"
    assert traced(failed(output=output)).detail == "Error: listen EADDRINUSE :::3000"


def test_an_error_at_the_end_of_a_very_long_line_is_kept():
    assert "Error: quota exceeded" in traced(failed(output="chunk " * 3000 + "Error: quota exceeded")).detail


def test_text_is_redacted_before_it_is_cut():
    trace = traced(failed(f"deploy {'x ' * 140}{SECRET}", f"Error: {'y ' * 140}{SECRET} is not valid"))
    assert SECRET[:8] not in trace.action + trace.detail
    assert max(len(trace.action), len(trace.detail)) <= 300


@pytest.mark.parametrize(
    ("tool", "arguments", "action"),
    [
        ("Bash", {"command": "cat > a.py <<EOF\nprivate words\nEOF"}, "cat > a.py << ..."),
        ("Bash", {"command": "echo 'private words' >> notes.txt"}, "echo ... >> notes.txt"),
        ("Bash", {"command": "echo 'private words\nand more' > notes.txt"}, "echo ... > notes.txt"),
        ("Bash", {"command": "printf private|sudo tee a"}, "printf ... | sudo tee a"),
        ("Bash", {"command": "make \\\n  all", "description": "private"}, "make all"),
        ("Bash", {"command": "sed -i 's/private/words/' a.py"}, "sed -i ... a.py"),
        ("Bash", {"command": "perl -pi -e s/private/words/ a.py"}, "perl -pi -e ... a.py"),
        ("Bash", {"command": "python -c \"open('a', 'w').write('private')\""}, "python -c ..."),
        ("Bash", {"command": "sed -n '1,9p' a.py; python -c 'import a'"}, "sed -n '1,9p' a.py; python -c 'import a'"),
        ("append_to_file", {"path": "a.py", "value": "private"}, "append_to_file a.py"),
        ("Write", {"file_path": "a.py", "content": "private words"}, "Write a.py"),
        ("write_file", "private words", "write_file"),
        (
            "upload",
            {"name": "a.txt", "fileContent": "private", "rows": ["private"]},
            "upload name=a.txt fileContent=... rows=...",
        ),
        ("Bash", {"command": "apply_patch '*** Begin Patch\n*** Add File: a.py\n+private\n'"}, "Bash a.py"),
    ],
)
def test_an_action_holds_no_contents(tool, arguments, action):
    assert traced(Step(tool, arguments, True, "private words")).action == action


def test_a_panic_keeps_its_message():
    output = "thread 'sum' panicked at src/a.rs:10:9:\nassertion failed\nerror: test failed, to rerun pass `--lib`"
    assert traced(failed(output=output)).detail == "thread 'sum' panicked at src/a.rs:10:9: assertion failed"


@pytest.mark.parametrize("command", ["cat notes && ./check", "cd a; head -5 notes; false", "git diff && make -s"])
def test_a_file_that_a_failing_command_printed_is_not_its_error(command):
    printed = "private words\nthe missing private words"
    assert traced(failed(command, printed)).detail == ""
    assert traced(failed(command, f"sh: check: not found\n{printed}")).detail == "sh: check: not found"


def test_a_refusal_does_not_quote_the_edit():
    edit = {"command": "str_replace", "path": "a.py", "old_str": "private words\nand more", "new_str": "x"}
    output = "ERROR:\nNo replacement was performed, old_str `private words\nand more` did not appear"
    assert (
        traced(Step("str_replace_editor", edit, False, output)).detail == "No replacement was performed, old_str `..."
    )


def test_a_failed_edit_keeps_the_complaint_and_not_the_text_it_quotes():
    output = "String to replace not found in file.\nString: x\nValueError: cannot be private"
    trace = traced(Step("Edit", {"file_path": "a.py", "old_string": "x", "new_string": "y"}, False, output))
    assert trace.detail == "String to replace not found in file."
