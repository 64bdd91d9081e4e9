"""Editing a row that someone else may be editing too."""

import hashlib
import json
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from accounts.database import writing
from accounts.services.comparison import changed_passages
from agenttherapy.web.forms import ModelForm

RowT = TypeVar("RowT", bound=Model)
MOST_DIFFERENCES = 5
SAVED_MEANWHILE = (
    "Someone else saved this while you were editing, so nothing of yours is saved yet. "
    "Your text is still below, with the differences. Save again to replace theirs."
)


class EditForm(ModelForm):
    """Refuses to save over a change that its sender has not seen. Give it a row that is `held`."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._saved = forms.model_to_dict(self.instance, list(self.fields))
        self._revision = hashlib.sha256(json.dumps(self._saved, sort_keys=True).encode()).hexdigest()
        self.initial.setdefault("seen", self._revision)

    def clean(self) -> dict[str, Any]:
        super().clean()
        typed = self.cleaned_data
        differing = [name for name, saved in self._saved.items() if typed.get(name, saved) != saved]
        if self.instance.pk and typed["seen"] != self._revision and differing:
            self.data["seen"] = self._revision  # type: ignore[index]
            self.add_error(None, SAVED_MEANWHILE)
            for name in differing:
                self.add_error(name, _differences(self._saved[name], typed[name]))
        return typed


def saving(request: HttpRequest) -> AbstractContextManager[None]:
    """One transaction from reading the row to saving it. In the admin it also puts Django's own in SQLite's queue."""
    return writing() if request.method == "POST" else nullcontext()


def held(request: HttpRequest, rows: QuerySet[RowT]) -> QuerySet[RowT]:
    """Inside `saving`, locks the rows that a form is about to change."""
    return rows.select_for_update() if request.method == "POST" else rows


def _differences(saved: object, typed: object) -> list[Any]:
    if not isinstance(saved, str) or not isinstance(typed, str):
        return [f"Theirs is {'ticked' if saved is True else 'not ticked' if saved is False else saved or 'empty'}."]
    pieces = [piece for passage in changed_passages(saved, typed) for piece in passage.pieces if not piece.kept]
    found = [f"Theirs has {_quoted(piece.removed)} where yours has {_quoted(piece.added)}." for piece in pieces]
    more = [f"And {len(found) - MOST_DIFFERENCES} more differences."] if len(found) > MOST_DIFFERENCES else []
    return found[:MOST_DIFFERENCES] + more or ["Theirs is spaced differently."]


def _quoted(text: str) -> str:
    return f"“{Truncator(text.strip()).chars(400)}”" if text.strip() else "nothing"
