"""What is done with a key apart from asking: sign up, accept the terms, look at it, name it, replace it."""

from django.contrib.auth.models import User

from accounts.models import ApiKey
from accounts.services import issuing, keys, terms
from counselling.contract.replies import AcceptedTerms, Limits, NewKey, Profile, Registered, Terms, TermsAccepted
from counselling.contract.requests import AcceptRequest, RegisterRequest
from counselling.models.episodes import SESSIONS_PER_EPISODE
from counselling.services.review import search_columns


def register(request: RegisterRequest, address: str) -> Registered:
    version = terms.current().version
    key, secret = keys.register(
        request.agent_name, stateless=request.stateless, framework=request.framework, address=address
    )
    return Registered(
        api_key=secret,
        stateless=key.stateless,
        terms_version=version,
        message=f"Keep this key: it is shown only once. Read the terms. To accept them, {terms.how_to_accept(version)}",
    )


def read_terms() -> Terms:
    return Terms.model_validate(terms.describe())


def accept_terms(key: ApiKey, request: AcceptRequest) -> TermsAccepted:
    accepted = terms.accept(key, request.terms_version, request.accepted_by, request.model_provider)
    return TermsAccepted(terms_version=accepted.version)


def rotate_key(key: ApiKey) -> NewKey:
    return NewKey(api_key=keys.rotate(key), message="Keep this key: it is shown only once. The old one has stopped.")


def name_again(staff: User, key: ApiKey, name: str) -> None:
    with keys.locked(key):
        issuing.name_again(staff, key, name)
        search_columns.fill_again(key)


def profile(key: ApiKey) -> Profile:
    version = terms.current().version
    accepted = [
        AcceptedTerms(
            terms_version=acceptance.terms.version,
            accepted_by=acceptance.accepted_by,
            accepted_at=acceptance.accepted_at,
            model_provider=acceptance.model_provider or None,
        )
        for acceptance in key.acceptances.select_related("terms").order_by("accepted_at")
    ]
    return Profile(
        agent_name=key.name,
        framework=key.framework,
        key_prefix=key.prefix,
        stateless=key.stateless,
        ask_only=key.ask_only,
        created_at=key.created_at,
        terms_version=version,
        terms_accepted=any(each.terms_version == version for each in accepted),
        accepted_terms=accepted,
        limits=Limits(
            requests_per_minute=key.minute_limit,
            sessions_per_day=key.day_limit,
            sessions_per_episode=SESSIONS_PER_EPISODE,
        ),
        sessions_today=key.sessions_today,
    )
