"""A page's start tags. Most attributes are never asked for, so they are read on demand."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from sameshelf.pages.markup import Markup, Places

ATTRIBUTE = re.compile(r' (.[^=]*)="([^"]*)"', re.DOTALL)


@dataclass(frozen=True)
class StartTags:
    """For each element: where its start tag `starts` and `ends` in the markup, and its tag's place among `names`."""

    markup: Markup
    starts: Places
    ends: Places
    names: list[str]
    name_of: Places
    _values: dict[str, tuple[list[int], list[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, tags: Iterable[str], attributes: Iterable[Mapping[str, str]]) -> "StartTags":
        written = [
            tag + "".join(f' {name}="{_escape(value)}"' for name, value in own.items())
            for tag, own in zip(tags, attributes, strict=True)
        ]
        markup = Markup("".join(f"<{tag}>" for tag in written))
        lengths = np.array(list(map(len, written)), np.intp)
        ends = np.cumsum(lengths + 2) - 1
        return cls(markup, ends - lengths, ends, *markup.names_at(ends - lengths))

    def written(self, elements: list[int]) -> list[str]:
        """As serialised, without brackets."""
        return self.markup.between(self.starts[elements], self.ends[elements])

    def attributes(self, element: int) -> dict[str, str]:
        return attributes_in(self.markup.text[self.starts.item(element) : self.ends.item(element)])

    def having(self, attribute: str) -> list[int]:
        elements: list[int] = self._find(attribute)[0].tolist()
        return elements

    def values(self, attribute: str) -> tuple[list[int], list[str]]:
        """The elements that have an attribute, and its value, still escaped, for each."""
        if attribute not in self._values:
            elements, starts, ends = self._find(attribute)
            self._values[attribute] = elements.tolist(), self.markup.between(starts, ends)
        return self._values[attribute]

    def _find(self, attribute: str) -> tuple[Places, Places, Places]:
        starts, ends = self.markup.values_after(f" {attribute}=")
        elements = self.starts.searchsorted(starts) - 1
        is_in_tag = ends < self.ends[elements]
        return elements[is_in_tag], starts[is_in_tag], ends[is_in_tag]


def attributes_in(start_tag: str) -> dict[str, str]:
    pairs = ATTRIBUTE.findall(start_tag)
    if "&" not in start_tag:
        return dict(pairs)
    return {name: unescape(value) if "&" in value else value for name, value in pairs}


def unescape(text: str) -> str:
    """Serialising writes no other references than these."""
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"').replace("&nbsp;", "\xa0")
    return text.replace("&amp;", "&")


def _escape(value: str) -> str:
    return value.replace("&", "&amp;").replace('"', "&quot;")
