"""What the public pages' forms and the portal's share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict

from accounts.refusals import RateLimited, Refusal
from counselling.contract.fields import clean


class Tidy(forms.BaseForm):
    """Reads text as the API does: without a byte-order mark, control characters or CRLF."""

    http_status = 200

    def __init__(self, data: QueryDict | None = None, *args: Any, **kwargs: Any) -> None:
        if data is not None:
            data = data.copy()
            for name in list(data):
                data.setlist(name, list(map(clean, data.getlist(name))))
        super().__init__(data, *args, **kwargs)
        # A browser would cut pasted text to this length without a word. The server says that it is too long.
        for field in self.fields.values():
            field.widget.attrs.pop("maxlength", None)

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """What a service refuses appears on the form, and what was typed stays in it."""
        try:
            yield
        except ValidationError as error:
            self.add_error(None, error)
        except Refusal as refusal:
            self.add_error(None, for_people(refusal))
            self.http_status = refusal.http_status


class Form(Tidy, forms.Form):
    pass


class ModelForm(Tidy, forms.ModelForm):  # type: ignore[type-arg]
    pass


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def text_area(rows: int, **attributes: str) -> forms.Textarea:
    return forms.Textarea({"rows": rows, **attributes})


def for_people(refusal: Refusal) -> str:
    if isinstance(refusal, RateLimited):
        return f"{refusal.reason} Try again in {_wait(refusal.fields['retry_after'])}."
    return refusal.message


def _wait(seconds: int) -> str:
    minutes = math.ceil(seconds / 60)
    if minutes >= 90:
        return f"about {round(minutes / 60)} hours"
    return "a minute" if minutes == 1 else f"{minutes} minutes"
