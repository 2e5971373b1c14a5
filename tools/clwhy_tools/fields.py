"""Reads the fields of a JSON object by type, and refuses a wrong one by name."""

import json
import math
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

from .command import Refusal, printable

Row = dict[str, Any]
Choice = TypeVar("Choice")
Word = TypeVar("Word", bound=StrEnum)

LONGEST_QUOTE = 40


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def is_amount(value: Any) -> bool:
    """Whether it can be a measurement, which leaves out NaN and infinity."""
    return type(value) in (int, float) and (value == 0 or 1e-30 < value < 1e30)


def amounts(row: Row) -> dict[str, float]:
    return {printable(key): float(value) for key, value in row.items() if is_amount(value)}


class Fields:
    """A field that is asked for without a default must be present."""

    def __init__(self, owner: str, row: Row) -> None:
        self.owner, self.row = owner, row

    def __contains__(self, key: str) -> bool:
        return key in self.row

    @cached_property
    def amounts(self) -> dict[str, float]:
        return amounts(self.row)

    def require_format(self, key: str, known: int) -> None:
        if (version := self.count(key)) != known:
            raise Refusal(f"its {key} is {version}, and these tools read {known}")

    def refusal(self, key: str, wanted: str) -> Refusal:
        if key not in self.row:
            return Refusal(f'{self.owner} lacks "{key}", which must be {wanted}')
        value = self.row[key]
        kinds: dict[type, str] = {list: "this list", dict: "this object"}
        found = kinds.get(type(value)) or json.dumps(value)[:LONGEST_QUOTE]
        return Refusal(f'"{key}" of {self.owner} must be {wanted}, not {found}')

    def text(self, key: str, default: str | None = None) -> str:
        value = self.row.get(key, default)
        if not isinstance(value, str):
            raise self.refusal(key, "text")
        return printable(value)

    def flag(self, key: str, default: bool | None = None) -> bool:
        value = self.row.get(key, default)
        if not isinstance(value, bool):
            raise self.refusal(key, "true or false")
        return value

    def amount(self, key: str) -> float:
        value = self.row.get(key, 0)
        if not is_amount(value):
            raise self.refusal(key, "a number of 0 or more")
        return float(value)

    def positive(self, key: str) -> float:
        if not is_amount(self.row.get(key)) or not self.row[key]:
            raise self.refusal(key, "a number above 0")
        return float(self.row[key])

    def positive_or_none(self, key: str) -> float | None:
        return None if self.row.get(key) is None else self.positive(key)

    def count(self, key: str) -> int:
        value = self.row.get(key)
        if type(value) is not int or value < 0:
            raise self.refusal(key, "a whole number of 0 or more")
        return value

    def text_or_number(self, key: str) -> str:
        value = self.row.get(key)
        if isinstance(value, str):
            return printable(value)
        if not is_number(value):
            raise self.refusal(key, "a number or text")
        return str(value).removesuffix(".0")

    def one_of(self, key: str, choices: Mapping[str, Choice], default: str | None = None) -> Choice:
        value = self.row.get(key, default)
        if not isinstance(value, str) or value not in choices:
            raise self.refusal(key, "one of " + ", ".join(f'"{choice}"' for choice in choices))
        return choices[value]

    def word(self, key: str, words: type[Word], default: Word | None = None) -> Word:
        return self.one_of(key, {word.value: word for word in words}, default)

    def texts(self, key: str) -> tuple[str, ...]:
        values = self.row.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise self.refusal(key, "a list of texts")
        return tuple(map(printable, values))

    def part(self, key: str, default: Row | None = None) -> "Fields":
        value = self.row.get(key, default)
        if not isinstance(value, dict):
            raise self.refusal(key, "an object")
        return Fields(f'"{key}" of {self.owner}', value)

    def parts(self, key: str, default: list[Row] | None = None) -> list["Fields"]:
        values = self.row.get(key, default)
        if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
            raise self.refusal(key, "a list of objects")
        return [Fields(f'"{key}" of {self.owner}', value) for value in values]
