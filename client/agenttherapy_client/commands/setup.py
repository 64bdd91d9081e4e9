from argparse import Namespace
from pathlib import Path

from agenttherapy_client.api.client import Client
from agenttherapy_client.errors import InputError, ServiceError
from agenttherapy_client.settings import saved_path, seconds_to_wait
from agenttherapy_client.user_files import as_json, read_json, write_text


def setup(options: Namespace) -> int:
    """Show the terms, get a key, and save the address and the key."""
    wait = None if options.answer_wait is None else seconds_to_wait(options.answer_wait.strip())
    client = Client(options.url, framework="cli")
    terms, owner = client.terms(), _owner(client)
    if owner and options.stateless not in (None, owner["stateless"]):
        kind = "stateless" if owner["stateless"] else "not stateless"
        raise InputError(f"The key in use is {kind}. To get another, unset it or delete {saved_path()}.")
    accepted = bool(owner.get("terms_accepted"))
    if not accepted:
        print(f"{terms['terms_text'].strip()}\n\nVersion {terms['terms_version']}, also at {terms['terms_url']}")
        print(*(f"  {name}: {value}" for name, value in terms["data_handling"].items()), sep="\n")
        if not (options.yes or _agrees()):
            raise InputError("The terms were not accepted, so nothing was registered or saved.")
    stateless = bool(owner["stateless"]) if owner else _wants_stateless(options.stateless)
    if not owner:
        client.register(options.name, stateless=stateless)
    # Saved before anything else can fail: the service shows a key only once.
    _save(client, stateless, hard_stop=options.hard_stop, answer_wait=wait)
    if not accepted:
        shown = str(terms["data_handling"].get("model_provider") or "none")
        client.accept_terms(terms["terms_version"], accepted_by="developer", model_provider=shown)
    print(f"Ready. The address and the key are in {saved_path()}. Next: agenttherapy install HOST")
    return 0


def _owner(client: Client) -> dict[str, object]:
    """What the service knows of the key in hand; empty if there is none that works."""
    try:
        return client.me()
    except ServiceError as error:
        if error.status != "unauthorized":
            raise
        if client.api_key:
            print("The service does not know the key in use, so a new one will be registered.")
        return {}


def _wants_stateless(asked: bool | None) -> bool:
    """A key that replaces a stateless one is stateless too, unless the person says otherwise."""
    saved = read_json(Path(saved_path()))
    if asked is None and saved.get("api_key") and "stateless" not in saved:
        print("The saved key may have been stateless, so the new one is. --no-stateless gives one that stores text.")
        return True
    return bool(saved.get("stateless")) if asked is None else asked


def _agrees() -> bool:
    try:
        return input("\nDo you accept these terms? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise InputError("Nobody answered. To accept the terms without being asked, add --yes.") from None


def _save(client: Client, stateless: bool, **chosen: object) -> None:
    path = Path(saved_path())
    saved = read_json(path) | {"url": client.url, "api_key": client.api_key, "stateless": stateless}
    saved |= {name: value for name, value in chosen.items() if value is not None}
    write_text(path, as_json(saved), private=True)
