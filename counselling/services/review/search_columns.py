"""What a transcript keeps for the two searches: the reviewers', and that of a deletion request."""

from collections.abc import Iterable, Sequence

from accounts.models import ApiKey
from counselling.models import Session, Transcript
from counselling.services.pasted import as_uuid
from counselling.services.review.masking import Mask, shown_request, without_labels
from counselling.services.stored_text import fold, strings


def fill_new(session: Session, transcript: Transcript) -> list[Transcript]:
    """A follow-up can show what must be hidden in an earlier session. Returns those whose column has changed."""
    earlier = list(Transcript.objects.filter(session__episode=session.episode_id)) if session.number > 1 else []
    before = [each.masked_text for each in earlier]
    fill(session, [*earlier, transcript])
    return [each for each, was in zip(earlier, before, strict=True) if each.masked_text != was]


def fill(session: Session, of_its_episode: Sequence[Transcript]) -> None:
    mask = Mask(session.key, session.episode, [each.request for each in of_its_episode])
    for transcript in of_its_episode:
        shown = dict.fromkeys(strings(without_labels(shown_request(transcript.request))))
        transcript.masked_text = _joined(map(mask, shown))
        transcript.unmasked_text = _joined(strings(_callers_text(transcript)))


def fill_again(key: ApiKey) -> None:
    """After a key is given a name, which a search must then no longer find. Its row must be locked."""
    for episode in key.episodes.iterator():
        transcripts = list(Transcript.objects.filter(session__episode=episode).select_related("session"))
        if transcripts:
            fill(transcripts[0].session, transcripts)
            Transcript.objects.bulk_update(transcripts, ["masked_text"])


def _callers_text(transcript: Transcript) -> object:
    """The answer quotes the request, and an earlier one. Another session's id is ours, and is no text of this one."""
    request = dict(transcript.request)
    if as_uuid(request.get("previous_session_id") or ""):
        del request["previous_session_id"]
    return without_labels([request, transcript.answer, transcript.failure_line])


def _joined(texts: Iterable[str]) -> str:
    return fold(" ".join(dict.fromkeys(texts)))
