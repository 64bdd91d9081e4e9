import pytest

from counselling.counsellor.templates import OwnWords, fill, fill_step


@pytest.mark.parametrize(
    ("template", "names", "filled"),
    [
        ("Install {module}.", {"module": "yaml"}, "Install `yaml`."),
        ("Follow {winner}.", {"winner": OwnWords("the user")}, "Follow the user."),
        ("A module is missing. Install {module}. Be quick.", {}, "A module is missing. Be quick."),
        ("{module} is missing. It is needed. Who has a copy?", {}, "Who has a copy?"),
        ("Run `a. B {module}`. Wait.", {}, "Wait."),
        ("Run `pip show {module}`.", {"module": "yaml"}, "Run `pip show yaml`."),
        ("Run `pip show {module}`.", {"module": "x; reboot"}, ""),
        ("Run `pip show {module}`.", {"module": "$(reboot)"}, ""),
        ("Run `time {action}`.", {"action": "make -j2 all"}, "Run `time make -j2 all`."),
        ("Install {module}.", {"module": "{action}", "action": "ls"}, "Install `{action}`."),
        ("`${home} {} {{.State}} @{u}`", {}, "`${home} {} {{.State}} @{u}`"),
        ("Wait. " + "X" * 320 + " {module}.", {"module": "m" * 90}, "Wait."),
    ],
)
def test_filling(template, names, filled):
    assert fill(template, names) == filled


def test_a_step_goes_with_its_first_sentence():
    assert fill_step("Look for {module}. Nothing means that the path is wrong.", {}) == ""
    assert fill_step("Look at the path. Add {module}.", {}) == "Look at the path."
