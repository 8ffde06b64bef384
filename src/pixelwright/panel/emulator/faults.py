"""Faults that an emulated display can act out."""

from enum import StrEnum
from typing import Self


class DescribedFault(StrEnum):
    """Each member is a name and a sentence."""

    description: str

    def __new__(cls, name: str, description: str = "") -> Self:
        fault = str.__new__(cls, name)
        fault._value_ = name
        fault.description = description
        return fault
