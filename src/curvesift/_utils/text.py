"""Counts, lists and chances as they stand in a sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


def count_of(count: int, noun: str) -> str:
    """As in "1 object" and "1,200 objects"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def some_of(names: Sequence[str], most: int = 6) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def listed(names: Iterable[str]) -> str:
    """Users' own names, quoted and cut short, for a one-line message."""
    return some_of([repr(name[:40]) for name in names], 12)


def spoken(name: str) -> str:
    """A class's name in a sentence, where a bare number would read as a quantity."""
    return f"class {name}" if name.isdecimal() else name


def percent(probability: float) -> str:
    """A probability that is never rounded to certainty."""
    if 0 < probability < 0.001:
        return "<0.1%"
    return ">99.9%" if probability > 0.999 else f"{probability:.1%}"


@dataclass(frozen=True)
class Counted:
    """A log message around a count, which a run in chunks adds up."""

    before: str
    count: int = 0
    noun: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + (self.noun and count_of(self.count, self.noun)) + self.after
