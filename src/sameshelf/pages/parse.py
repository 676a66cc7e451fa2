"""From a document's bytes to a `Page`.

Resiliparse builds the tree as a browser does. Visiting a node from Python costs more than all the rest of parsing, so
the tree is read from its serialisation instead, in which every element is closed and every stray bracket escaped.
"""

from itertools import compress
from typing import Any

import numpy as np
from resiliparse.parse.html import HTMLTree
from w3lib.encoding import html_to_unicode

from sameshelf.pages import limits
from sameshelf.pages.address import declared_address
from sameshelf.pages.document import Document
from sameshelf.pages.markup import BANG, SLASH, Markup
from sameshelf.pages.page import Page
from sameshelf.pages.start_tags import StartTags, unescape

SHOWN_AS_WRITTEN = ("xmp", "plaintext")
SET_ASIDE = frozenset({"script", *SHOWN_AS_WRITTEN})
EMPTIED = "script, xmp, plaintext, style, template, svg, iframe, noembed, noframes"

TOKEN_BITS = (1 << 32) - 1


def parse_page(document: Document) -> Page:
    """Raises `InputError` for an empty or binary document, and for one past the limits in `pages.limits`."""
    root = build_tree(document).document.first_element_child
    set_aside = _empty_unread_elements(root)
    page = _read_serialised(document, root.html, set_aside)
    if len(page) > limits.MAX_ELEMENTS:
        raise limits.too_many_elements(document.source)
    if page.depth.max() > limits.MAX_DEPTH:
        raise limits.too_deep(document.source)
    if not page.url:
        # Set in place, since a copy would lose the index by tag that finding the address has built.
        object.__setattr__(page, "url", declared_address(page))
    return page


def build_tree(document: Document) -> Any:
    """The document as Resiliparse's tree."""
    return HTMLTree.parse(checked_markup(document))


def checked_markup(document: Document) -> str:
    """The document as text, if it is a page within the limits."""
    limits.check_size(document.source, document.body)
    encoding, html = html_to_unicode(document.content_type, document.body, url=document.url)
    limits.check_markup(document.source, html, document.body if encoding == "utf-8" else html.encode())
    return html


def _empty_unread_elements(root: Any) -> list[str]:
    """Takes out what is no text of the page, or would be serialised unescaped. What is set aside leaves its number."""
    set_aside: list[str] = []
    # Iterating over the selection itself would search the tree again for every item.
    for node in reversed(root.query_selector_all(EMPTIED).values()):
        tag = node.tag
        if tag in SET_ASIDE:
            set_aside.append(node.text)
            node.text = str(len(set_aside) - 1)
        elif tag == "template":
            # A template's content is not among its children, and goes only with the element.
            node.replace_with(node.owner_document.create_element("template"))
        else:
            node.text = ""
    return set_aside


def _read_serialised(document: Document, html: str, set_aside: list[str]) -> Page:
    """A token is a piece of markup with the text that follows it."""
    markup = Markup(html)
    firsts, lasts = markup.pieces()
    initials = markup.bytes_at(firsts)
    is_tag, is_end_tag = (initials != BANG) & (initials != ord("?")), initials == SLASH
    # A comment has no name, and borrows the root's.
    names, name_of = markup.names_at(np.where(is_tag, firsts + is_end_tag, firsts[0]))
    has_end = np.array([name not in limits.VOID_TAGS for name in names]).take(name_of)
    is_start = is_tag & ~is_end_tag
    is_opening, is_closing = is_start & has_end, is_end_tag & has_end
    starts = is_start.nonzero()[0]
    start_tags = StartTags(markup, firsts[starts], lasts[starts], names, name_of[starts])

    filled = (firsts[1:] - lasts[:-1] > 2).nonzero()[0]
    # Most are the source's indentation.
    filled = filled[markup.has_print(lasts[filled] + 1, firsts[filled + 1] - 1)]
    following = [
        unescape(text) if "&" in text else text for text in markup.between(lasts[filled] + 1, firsts[filled + 1] - 1)
    ]
    scripts = {}
    aside = np.array([name in SET_ASIDE for name in names])[start_tags.name_of].nonzero()[0]
    for element, place in zip(aside.tolist(), filled.searchsorted(starts[aside]).tolist(), strict=True):
        following[place] = set_aside[int(following[place])]
        if names[start_tags.name_of[element]] == "script":
            scripts[element], following[place] = following[place], ""
    is_text = bytes(map(bool, map(str.lstrip, following)))
    texts, text_tokens = list(compress(following, is_text)), filled[np.frombuffer(is_text, bool)]
    has_text = np.zeros(len(firsts), bool)
    has_text[text_tokens] = True

    levels = (is_opening.astype(np.intp) - is_closing).cumsum()
    # Ordered by level and then by place, the n-th closing token ends the element of the n-th opening one,
    # and the element around a token is the last one opened before it on its level.
    keys = (levels + is_closing) << 32 | np.arange(len(firsts))
    opening, closing = np.sort(keys[is_opening]), np.sort(keys[is_closing])
    elements_through, texts_before = is_start.cumsum(), has_text.cumsum() - has_text
    opened = elements_through[opening & TOKEN_BITS] - 1
    last_token = starts.copy()
    last_token[opened] = closing & TOKEN_BITS
    depth = levels[starts] - is_opening[starts]
    parent = opened[opening.searchsorted(depth << 32 | starts) - 1]
    parent[0] = -1
    owner = opened[opening.searchsorted(levels[text_tokens] << 32 | text_tokens, "right") - 1]
    return Page(
        source=document.source,
        url=document.url,
        start_tags=start_tags,
        parent=parent.astype(np.int32),
        depth=depth.astype(np.int32),
        end=elements_through[last_token].astype(np.int32),
        texts=texts,
        text_owner=owner.astype(np.int32),
        text_start=texts_before[starts].astype(np.int32),
        text_end=texts_before[last_token].astype(np.int32),
        scripts=scripts,
    )
