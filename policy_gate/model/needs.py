"""What a rule needs of a provider's types, which decides whether it applies to a sister provider's."""

from typing import NamedTuple


class TypeName(NamedTuple):
    section: str  # `resources`, `data_sources` or `providers`; empty for any other part of the input
    name: str | None  # None for any type


class Need(NamedTuple):
    type: TypeName
    path: tuple[str | int | None, ...] | None = (
        None  # None if only the type is needed. A None in it is any key
    )
    is_whole: bool = False  # all that lies within the path is read
    is_linked: bool = False  # it is read at the other end of a link


class BodyNeeds(NamedTuple):
    """One way in which a rule can give a finding."""

    loops: frozenset[TypeName]  # with none of these, it gives nothing
    subjects: frozenset[TypeName]  # what its findings can be on
    needs: frozenset[Need]
