"""What the cause playbooks share: the named rules, and the order of the general playbooks."""

from functools import cache
from typing import Self

from pydantic import Field, model_validator

from counselling.contract.vocabulary import Cause
from counselling.counsellor.playbook import KNOWLEDGE, Regex, Strict, Text, load_toml


class Rule(Strict):
    means: Text
    pattern: Regex
    examples: tuple[str, ...] = Field(min_length=1)


class SharedRules(Strict):
    general_order: tuple[Cause, ...]
    rules: dict[str, Rule]

    @model_validator(mode="after")
    def _every_cause_has_its_place(self) -> Self:
        if sorted(self.general_order) != sorted(Cause):
            raise ValueError("general_order must list each of the protocol's causes once")
        return self


@cache
def shared_rules() -> SharedRules:
    return load_toml(SharedRules, KNOWLEDGE / "rules.toml")
