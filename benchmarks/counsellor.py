"""The built-in counsellor's CPU time for a request, its start-up, and its growth on text built to stall it."""

import statistics
import subprocess
import sys
import time

from counselling.contract.requests import CounselRequest
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief
from counselling.counsellor.causes.library import built_in_library
from counselling.counsellor.causes.prefilter import needed_words
from counselling.counsellor.states.off_topic import off_topic_message
from counselling.evaluation.labelled import OWN_CASES, read_cases

TYPICAL_MS = 10
START_UP_SECONDS = 1.5
SMALL, LARGE = 250, 1990
# Eight times the text takes 8 times as long if the work is linear, and 64 times if it is quadratic.
WORST_RATIO = 24
STALLS = ("a", " ", "\n", "a.", "a/", "a-", "'", "1", "A_", "a:", "error ", "expected ", "cannot find ", "not a ")
START_UP = """
import time
from counselling.counsellor import builtin
start = time.process_time()
builtin.warm_up()
print(time.process_time() - start)
"""


def cpu_ms(request: CounselRequest) -> float:
    """All that a session spends on the text: redaction, the topic, the fingerprint and the advice."""
    start = time.process_time()
    redacted = request.redacted()
    off_topic_message(redacted)
    builtin.latest_failure(redacted)
    builtin.counsel(Brief(redacted))
    return (time.process_time() - start) * 1000


def stalling(opening: str, piece: str, size: int) -> CounselRequest:
    text = (opening + piece * size)[:size]
    attempts = [{"action": f"{n}{text}.", "result_detail": f"{n}{text}."} for n in range(10)]
    return CounselRequest.model_validate({"task_summary": f"x{text[: size // 2]}.", "attempts": attempts})


def worst_stall() -> tuple[float, float]:
    """Each opening wakes the patterns of many playbooks. Returns the longest time and the steepest growth."""
    keywords = sorted({min(needed_words(one.patterns[0].pattern)) for one in built_in_library().playbooks.values()})
    openings = [" ".join(keywords[start::60])[: SMALL // 2] + " " for start in range(0, 60, 6)]
    times = [
        (cpu_ms(stalling(opening, piece, LARGE)), cpu_ms(stalling(opening, piece, SMALL)))
        for opening in openings
        for piece in STALLS
    ]
    return max(large for large, _ in times), max(large / small for large, small in times)


def main() -> int:
    start_up = float(subprocess.run([sys.executable, "-c", START_UP], capture_output=True, check=True).stdout)
    builtin.warm_up()
    times = [cpu_ms(case.request) for case in read_cases(OWN_CASES)]
    median = statistics.median(times)
    longest, growth = worst_stall()
    print(f"start-up: {start_up:.2f} s of CPU (limit {START_UP_SECONDS})")
    print(f"{len(times)} requests: median {median:.1f} ms of CPU (limit {TYPICAL_MS}), ", end="")
    print(f"95th percentile {statistics.quantiles(times, n=20)[-1]:.1f} ms")
    print(f"stalling text: at worst {longest:.0f} ms; 8 times the text costs {growth:.1f} times (limit {WORST_RATIO})")
    return int(median > TYPICAL_MS or start_up > START_UP_SECONDS or growth > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
