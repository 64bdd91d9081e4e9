import pytest

from agenttherapy_client.reading.failure import read_failure
from agenttherapy_client.reading.lines import END, lines_of
from agenttherapy_client.reading.shortening import shortened
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT

PYTEST = """\
collected 5 items
    def test_total():
>       assert total(cart) == 100
E       assert 90 == 100
tests/test_cart.py:12: AssertionError
FAILED tests/test_cart.py::test_total - assert 90 == 100
=== 1 failed, 4 passed in 0.2s ==="""
PIP = """\
Collecting lxml
error: subprocess-exited-with-error
ERROR: Failed building wheel for lxml
[notice] To update, run: pip install --upgrade pip"""
FRAMES = """\
Traceback (most recent call last):
  File "/app/main.py", line 3, in <module>
  File "/app/shop/load.py", line 9, in rows
  File "/venv/lib/python3.11/site-packages/pandas/io.py", line 700, in read
KeyError: 'id'"""


def test_a_test_run_gives_its_tests_values_place_and_count():
    failure = read_failure(PYTEST)
    assert (failure.tests, failure.place, failure.faults) == (("test_total",), "tests/test_cart.py:12", 1)
    assert failure.lines == ("E       assert 90 == 100", *PYTEST.splitlines()[-2:])


def test_notices_and_wrappings_are_not_the_message():
    assert read_failure(PIP).lines == ("ERROR: Failed building wheel for lxml",)


def test_the_place_is_the_deepest_frame_of_the_projects_own():
    assert (read_failure(FRAMES).place, read_failure(FRAMES).code) == ("/app/shop/load.py:9", "KeyError")


@pytest.mark.parametrize(
    ("output", "code"),
    [
        ("a.py:3:8: F401 `os` unused", "F401"),
        ("error[E0425]: no `x`", "E0425"),
        ("Error: listen EADDRINUSE", "EADDRINUSE"),
    ],
)
def test_the_code(output, code):
    assert read_failure(output).code == code


@pytest.mark.parametrize(
    ("output", "ending"),
    [
        ("Command timed out after 2m 0s\nbuilding", TIMED_OUT),
        ("building\nCommand 'make' timed out after 30 seconds", TIMED_OUT),
        ("timed_out: true", TIMED_OUT),
        ("ssh: connect to host db port 22: Connection timed out", ""),
        ("This command requires approval", REFUSED),
    ],
)
def test_the_ending(output, ending):
    assert read_failure(output).ending == ending


def test_only_the_two_ends_of_huge_output_are_read():
    lines = lines_of("first\n" + "a line of the log\n" * 1_000_000 + "Error: last")
    assert (lines[0], lines[-1], set(lines[1:-1])) == ("first", "Error: last", {"a line of the log"})
    assert sum(map(len, lines)) <= 2 * END


@pytest.mark.parametrize(
    "text",
    [
        "Compiling a module\n" * 300 + "Error: quota exceeded\n" + "Cleaning up\n" * 300,
        "word " * 2000 + "Error: quota exceeded" + " word" * 2000,
        "word " * 2000 + "Error: quota exceeded",
    ],
    ids=["lines", "one line", "its end"],
)
def test_shortening_keeps_what_decides(text):
    short = shortened(text, 500)
    assert len(short) <= 500
    assert "Error: quota exceeded" in short
    assert shortened(short, 500) == short
