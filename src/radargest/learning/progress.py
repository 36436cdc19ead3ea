"""How long work reports on itself, without knowing who is watching."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], total: int, title: str, /) -> Iterable[Item]: ...


def quietly(items: Iterable[Item], total: int, title: str, /) -> Iterable[Item]:
    return items
