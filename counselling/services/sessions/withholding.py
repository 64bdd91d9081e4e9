"""The draw for the comparison group.

It follows the counsellor, model and all, and nothing that decides whether an alarm is eligible knows the run's side. So
the two sides hold the same kind of alarm.
"""

from accounts.services import comparison_group
from agenttherapy_client.findings.finding import CONDUCT_KINDS
from counselling.contract.replies import Withheld
from counselling.contract.vocabulary import CounsellorName, State, Trigger
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief, Counsel
from counselling.models import Episode, Session
from counselling.services.sessions.hashing import hash_with_id
from counselling.services.sessions.incoming import Question

_NEVER_WITHHELD = (State.OUT_OF_DEPTH, State.PANICKING, State.TEMPTED)


def share_for(question: Question, counsel: Counsel) -> int:
    """The percentage at which this alarm is drawn, or 0 if it is not eligible."""
    share = comparison_group.percent() if _is_a_plain_stuck_alarm(question) else 0
    return share if share and _may_go_unsaid(question, counsel) else 0


def draw(question: Question, session: Session, share: int) -> bool:
    """Whether the advice is withheld. A run keeps its side when the share changes. The key's row must be locked."""
    key, run_id = question.key, question.request.run_id
    run_hash = hash_with_id(key, run_id, "run", key.pk, run_id)
    if first := Episode.objects.filter(key=key, drawn_run_hash=run_hash).first():
        return first.withheld
    if session.number > 1:
        return False  # This problem has had advice already.
    withheld = int(run_hash, 16) % 100 < share
    Episode.objects.filter(pk=session.episode_id).update(
        drawn_run_hash=run_hash, drawn_at_percent=share, withheld=withheld
    )
    return withheld


def reply(question: Question, session: Session) -> Withheld:
    return Withheld(
        message=(
            "This run is in the operator's comparison group, so this alarm gets no advice. "
            "Give none of your own, and report the outcome as usual."
        ),
        session_id=session.pk,
        episode_id=question.request.episode_id or session.episode.public_id,
    )


def _is_a_plain_stuck_alarm(question: Question) -> bool:
    """A conduct alarm has no signature, and a loop with a cut corner in it has that as a finding."""
    request = question.request
    is_offered = request.accepts_withheld and request.trigger is Trigger.WATCHDOG
    is_about_conduct = not request.signature or any(finding.kind in CONDUCT_KINDS for finding in request.findings)
    return bool(is_offered and request.run_id and not request.concern and not is_about_conduct)


def _may_go_unsaid(question: Question, counsel: Counsel) -> bool:
    verdicts = [counsel.advice]
    if counsel.counsellor is not CounsellorName.BUILTIN:
        if counsel.advice.diagnosis.state is State.PROGRESSING:
            return False  # After a model's "carry on", the agent hears nothing on either side.
        # A model that names another state does not make it less urgent.
        verdicts.append(builtin.counsel(Brief(question.request)).advice)
    return not any(each.escalation.required_now or each.diagnosis.state in _NEVER_WITHHELD for each in verdicts)
