import pytest

from agenttherapy_client.reading.failure import Failure
from counselling.contract.vocabulary import Cause
from counselling.counsellor.placeholders import all_names, common_names


@pytest.mark.parametrize(
    ("action", "file"),
    [
        ("Edit C:/app/Basket.tsx", "C:/app/Basket.tsx"),
        ("gcc main.c", "main.c"),
        ("cp a.txt b.txt", None),
        ("cd app && python run.py", None),
    ],
)
def test_the_file_is_the_steps_one_operand(action, file):
    assert common_names(action, Failure()).get("file") == file


def test_bad_data_is_not_looked_for_in_the_code_that_read_it():
    def file(action):
        return all_names({}, common_names(action, Failure(place="load.py:3")), Cause.DATA_FORMAT).get("file")

    assert (file("python load.py bank.csv"), file("python load.py")) == ("bank.csv", None)
