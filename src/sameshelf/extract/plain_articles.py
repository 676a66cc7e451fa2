"""Tells the pages that plainly have no offer, which then need no sections, title or rows."""

import re
from collections.abc import Iterator

from sameshelf.extract.evidence import Evidence
from sameshelf.extract.kind import ARTICLE_TYPES, CODE_LABELS, GRAPH_PRODUCTS, LEAST_PROSE, LISTING_TYPES
from sameshelf.extract.visible import view as flag
from sameshelf.extract.visible.boxes import is_price
from sameshelf.extract.visible.focus import buy_controls
from sameshelf.extract.visible.page_words import label_meaning, phrase_meanings
from sameshelf.extract.visible.view import View
from sameshelf.offers.text.printed_codes import has_model_code

PRICE_IN_SCRIPT = re.compile(r"""rice\w{0,20}\\?["']?\s?:\s?\\?["']?[\d{]""")


def is_plain_article(evidence: Evidence) -> bool:
    """Long prose with no sign of a product in it, or with just one if its markup calls it an article."""
    own = _own_pieces(evidence.view)
    if sum(length for length in map(len, own.values()) if length > 100) < LEAST_PROSE or evidence.all_declared:
        return False
    if evidence.types & LISTING_TYPES or evidence.graph_type.endswith(GRAPH_PRODUCTS) or evidence.open_graph.has_price:
        return False
    signs = filter(None, _signs_of_a_product(evidence, own))
    if not next(signs, False):
        return True
    return bool(evidence.types & ARTICLE_TYPES) and not evidence.boxes.all and not next(signs, False)


def _own_pieces(view: View) -> dict[int, str]:
    """Outside the whole page's menus, header and footer. Those of a product may hold its price."""
    margins = [element for element in view.elements("nav", "header", "footer") if not view.inside(element, "h1")]
    margins = [element for element in margins if view.tags[element] != "header" or not view.inside(element, "h2")]
    in_margin, in_content = view.page.texts_in([margins, view.elements("main", "article", "section")])
    pieces = (~in_margin | in_content).nonzero()[0].tolist()
    return {piece: view.pieces[piece] for piece in pieces if not view.marks[piece] & (flag.UNREAD | flag.CHOICE)}


def _signs_of_a_product(evidence: Evidence, own: dict[int, str]) -> Iterator[bool]:
    view = evidence.view
    yield any(money.piece in own and is_price(view, money) for money in view.money)
    yield any(map(has_model_code, [*evidence.names.head_titles, *map(view.text_of, view.elements("h1")[:2])]))
    meanings = {piece: phrase_meanings(text) for piece, text in own.items() if len(text) <= 35}
    yield any("specs" in each for each in meanings.values())
    yield bool(buy_controls(view, (piece for piece, each in meanings.items() if "buy" in each), own))
    labels = {text.partition(":")[0] for text in own.values()}
    yield any(label_meaning(label) in CODE_LABELS for label in labels if len(label) <= 35)
    yield any(map(PRICE_IN_SCRIPT.search, view.page.scripts.values()))
