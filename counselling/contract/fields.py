"""Field types that read what language models and shell one-liners send the way it was meant."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

LABEL_LENGTH = 64
ID_LENGTH = 1000
_TERMINAL_CODE = r"\x1b(?:\[[0-?]{0,32}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,512}(?:\x07|\x1b\\)|\([A-Z0-9])"
_UNPRINTABLE = re.compile(_TERMINAL_CODE + r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff]")


def clean(text: str) -> str:
    """Drops terminal codes, control characters and halves of surrogate pairs, and evens out line ends."""
    return _UNPRINTABLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def text_up_to(limit: int) -> BeforeValidator:
    """The limit applies to the text as sent, so it is checked before cleaning."""

    def read(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) > limit:
            raise PydanticCustomError("too_long", "Shorten it to at most {limit} characters", {"limit": limit})
        return clean(value)

    return BeforeValidator(read)


def as_word(value: object) -> object:
    return re.sub(r"[\s-]+", "_", clean(value).lower()) if isinstance(value, str) else value


def _as_label(value: object) -> str:
    # Only roughly cut here: the cut to LABEL_LENGTH follows redaction, or it could leave half a secret.
    return clean(str(value)[:1000]) if isinstance(value, str | int | float) else ""


def _as_identifier(value: object) -> object:
    """An id is echoed and shown, so it gets one line, with nothing in it that is unseen."""
    if not isinstance(value, str):
        return value
    return "".join(letter if letter.isprintable() else " " for letter in clean(value)).strip()


def as_text(value: object) -> object:
    """A tool's arguments or its error are often passed on as the JSON that they were."""
    if isinstance(value, dict | list | bool):
        with suppress(RecursionError):
            value = json.dumps(value, ensure_ascii=False)
    return clean(value) if isinstance(value, str) else value


def as_list(value: object) -> object:
    """Models and some MCP hosts write a list out as JSON inside a string."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _not_blank(text: str) -> str:
    if not text:
        raise PydanticCustomError("blank", "It must not be blank")
    return text


Word = BeforeValidator(as_word)
Listed = BeforeValidator(as_list)
NotBlank = AfterValidator(_not_blank)
Label = Annotated[str, BeforeValidator(_as_label)]
Text = Annotated[str, BeforeValidator(as_text)]
Identifier = Annotated[str, Field(max_length=ID_LENGTH), BeforeValidator(_as_identifier)]


class Body(BaseModel):
    """Ignores unknown fields, and takes null or an empty string for a field that was left out."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    # The free-text fields, and the length to which each is shortened once it is redacted.
    text_limits: ClassVar[dict[str, int]] = {}

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        if isinstance(data, dict):
            data = {name: value for name, value in data.items() if value is not None and value != ""}
        return cls.as_meant(data)

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        """Puts what was sent into the protocol's own shape, before it is validated."""
        return sent
