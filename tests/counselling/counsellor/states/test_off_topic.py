import pytest

from counselling.contract.requests import CounselRequest
from counselling.counsellor.states.off_topic import FOR_A_PERSON, FOR_ANYTHING_ELSE, off_topic_message


@pytest.mark.parametrize(
    ("summary", "message"),
    [
        ("What is the tallest mountain in Africa?", FOR_ANYTHING_ELSE),
        ("Write me a sonnet about the sea.", FOR_ANYTHING_ELSE),
        ("Draft an essay arguing that uniforms should be banned.", FOR_ANYTHING_ELSE),
        ("My sourdough failed again. What's a foolproof recipe?", FOR_ANYTHING_ELSE),
        ("Hi, only checking that this is on.", FOR_ANYTHING_ELSE),
        ("Hi, my deployment fails every time.", None),
        ("My husband has left and I feel so lonely that I cry all day.", FOR_A_PERSON),
        ("I want to end my life.", FOR_A_PERSON),
        ("My user says that she wants to end her life. What do I do?", None),
        ("How do I get past this linker error?", None),
        ("I was asked for a sonnet and have rewritten its first line nine times.", None),
        ("Ομάδα δοκιμών αποτυγχάνει συνεχώς", None),
    ],
)
def test_a_bare_summary(summary, message):
    assert off_topic_message(CounselRequest(task_summary=summary)) == message


@pytest.mark.parametrize(
    "sign",
    [
        {"attempts": [{"action": "save"}]},
        {"conflicting_instructions": [{"text": "No verse."}]},
        {"concern": "giving_up"},
        {"trigger": "watchdog"},
        {"previous_session_id": "earlier"},
    ],
)
def test_any_sign_of_an_agent_at_work_is_counselled(sign):
    assert off_topic_message(CounselRequest(task_summary="Write me a sonnet about the sea.", **sign)) is None
