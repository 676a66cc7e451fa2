"""From one page to its draft: every source's claim for every field, weighed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from sameshelf.extract.checking import base_address, checked, checked_fields
from sameshelf.extract.declared.choice import SAME_NAME
from sameshelf.extract.draft import SELECTOR, VISIBLE, Claim, Claims, Draft
from sameshelf.extract.evidence import Evidence
from sameshelf.extract.kind import kind_of
from sameshelf.extract.listing.tile_offers import page_tiles
from sameshelf.extract.option_variants import variants_of_options
from sameshelf.extract.overrides import DECLARED
from sameshelf.extract.page_variants import declarations
from sameshelf.extract.plain_articles import is_plain_article
from sameshelf.extract.price_claims import price_claims, price_options
from sameshelf.extract.prices.choice import PriceChoice
from sameshelf.extract.product import Declared, Fields, known
from sameshelf.extract.visible import details
from sameshelf.extract.visible.brand import brand_claims
from sameshelf.extract.visible.page_words import name_likeness
from sameshelf.extract.visible.stock import stock_claims
from sameshelf.extract.visible.title import TITLE_PARTS
from sameshelf.offers.gtin import normalise_gtin
from sameshelf.offers.text.folding import squash
from sameshelf.pages.address import declared_address, shop_of_address

TRUST = {"json-ld": 0.8, "microdata": 0.8, "state": 0.62, "opengraph": 0.66, VISIBLE: 0.9, SELECTOR: 2}
PLAIN_FIELDS = ("brand", "availability", "condition", "sku", "mpn", "gtin", "category", "description", "image")
# OpenGraph's description is written for search engines, and a bare product id may be a database key.
WEAK_TRUST = 0.44
BONUS_IF_SHOWN = 0.2
LEAST_STRENGTH = 0.4
MOST_CLAIMS = 3
MOST_PRICE_OPTIONS = 6
BARCODE = re.compile(r"[0-9]{12,14}")


def draft_of(evidence: Evidence, selected: Fields | None = None, *, listings: bool = False) -> Draft:
    """`selected` holds the values that the user's selectors found. With `listings`, a listing's tiles are read."""
    selected = selected or {}
    return quick_draft(evidence, selected) or full_draft(evidence, selected, listings=listings)


def quick_draft(evidence: Evidence, selected: Fields) -> Draft | None:
    """The draft of a page that needs no sections."""
    return Draft("article") if not selected and is_plain_article(evidence) else None


def full_draft(evidence: Evidence, selected: Fields, *, listings: bool) -> Draft:
    draft = Draft(kind_of(evidence), {"title": title_claims(evidence, selected)})
    if selected.get("price", DECLARED)[:2] != DECLARED and draft.kind in ("article", "other"):
        draft.kind = "product"
    if draft.kind == "product":
        _read_offer(evidence, draft, selected)
    elif draft.kind == "listing" and listings:
        draft.tiles = [tile.fields for tile in page_tiles(evidence)]
    for name, chances in (("title", evidence.title_texts), ("price", evidence.prices.amounts)):
        if draft.claims.get(name) and draft.claims[name][0].origin == VISIBLE:
            draft.runners_up[name] = _runner_up(chances)
    if draft.best("title") and draft.claims["title"][0].origin == "head":
        draft.runners_up["title"] = next(iter(evidence.title_texts), "")
    return draft


def _runner_up(chances: dict[str, float]) -> str:
    """The second choice, if it would be a likely one with the first out of the way."""
    ranked = list(chances.items())
    return ranked[1][0] if len(ranked) > 1 and ranked[1][1] > 0.3 * (1 - ranked[0][1]) else ""


def title_claims(evidence: Evidence, selected: Fields) -> list[Claim]:
    if "title" in selected:
        return [Claim(selected["title"], SELECTOR, 1)]
    shown = evidence.title.text if evidence.title else None
    for product in (*evidence.marked_up, *(() if shown else evidence.state)):
        if name := product.fields.get("title"):
            # Some shops declare the page's whole head title, with the shop's name in it, or only a part of the name.
            is_head_title = shown and shown in TITLE_PARTS.split(name)[:1] and name in evidence.names.head_titles
            is_part = shown and len(name) < len(shown) / 2 and evidence.title_texts[shown] > 0.8
            is_other = shown and name_likeness(name, evidence.headings) < SAME_NAME / 3 and not product.has_price
            if name == shown or not (is_head_title or is_part or is_other):
                return [Claim(name, product.origin, 1)]
    if shown:
        return [Claim(shown, VISIBLE, 1)]
    for head in evidence.names.head_titles:
        parts = [part for part in head.split(" | ") if squash(part) not in evidence.names.site]
        if parts and max(parts, key=len) not in evidence.ignored:
            return [Claim(max(parts, key=len), "head", 1)]
    return []


def _read_offer(evidence: Evidence, draft: Draft, selected: Fields) -> None:
    claims, choice = all_claims(evidence, draft, selected)
    amounts = reversed(choice.chances)
    draft.price_places = {place: amount for amount in amounts for place in choice.places(amount)}
    draft.price_options = price_options(evidence, choice, MOST_PRICE_OPTIONS) if choice.is_doubtful else []
    base = base_address(evidence)
    draft.claims = {name: best for name, found in claims.items() if (best := _strongest(name, found, base))}
    draft.variants = [checked_fields(variant, base) for variant in draft.variants]
    draft.spec_blocks = [(VISIBLE, block) for block in evidence.spec_blocks]
    draft.spec_blocks += [(product.origin, product.specs) for product in evidence.marked_up if product.specs]


def all_claims(evidence: Evidence, draft: Draft, selected: Fields) -> tuple[Claims, PriceChoice]:
    """Every source's claims, weak ones too. The page's variants are entered in the draft."""
    claims = _visible_claims(evidence, draft.best("title") or "")
    choice = _choose(evidence, declarations(evidence), selected)
    draft.variants, draft.variants_origin = choice.declared[1].variants, choice.declared[1].origin
    prices = [variant.get("price", "") for variant in draft.variants]
    if choice.price in prices and choice.price != prices[0]:
        choice = _choose(evidence, declarations(evidence, choice.price), selected)
        draft.variants = choice.declared[1].variants
    elif not draft.variants and evidence.axes:
        draft.variants = variants_of_options(evidence.axes, price_claims(evidence, choice))
        draft.variants_origin = VISIBLE
        # An option that only takes the page's price is no evidence for it.
        own = {name: value for name, value in draft.variants[0].items() if (name, value) != ("price", choice.price)}
        choice = _choose(evidence, [Declared(VISIBLE, own), *choice.declared[1:]], selected)
    declared = choice.declared
    shown = "\n".join(evidence.view.pieces)
    for product in declared:
        for name, claim in _declared_claims(product, shown):
            claims[name].append(claim)
    # Shops that must fill in a part number often put the barcode there.
    barcodes = [claim for claim in claims["mpn"] if BARCODE.fullmatch(claim.value) and normalise_gtin(claim.value)]
    claims["mpn"] = [claim for claim in claims["mpn"] if claim not in barcodes]
    claims["gtin"] += [claim._replace(strength=WEAK_TRUST) for claim in barcodes]
    claims |= price_claims(evidence, choice)
    claims["url"] = _addresses(evidence)
    claims["title"] = draft.claims["title"]
    claims["group_id"] = _groups(evidence, declared)
    if draft.variants and "availability" in draft.variants[0]:
        claims["availability"].append(Claim(draft.variants[0]["availability"], draft.variants_origin, 0.9))
    return claims, choice


def _choose(evidence: Evidence, declared: Sequence[Declared], selected: Fields) -> PriceChoice:
    if (price := selected.get("price", "")).startswith(DECLARED):
        prices = (each.fields.get("price") for each in declared if DECLARED + each.origin == price)
        selected = known(**selected | {"price": next(filter(None, prices), "")})
    declared = [Declared(SELECTOR, selected), *declared]
    return PriceChoice(evidence.prices, declared, evidence.rankers.choice, evidence.expected)


def _groups(evidence: Evidence, declared: Sequence[Declared]) -> list[Claim]:
    """A reference such as "#group" is the same on every page of a shop, and names a group only with the address."""
    claims = []
    for product in declared:
        if (group_id := product.fields.get("group_id", "")).startswith(("#", "_:")):
            page = evidence.page.url or product.fields.get("title", "")
            group_id = page.partition("?")[0] if "?variant" in page else page
        claims += [Claim(group_id, product.origin, 1)] if group_id else []
    return claims


def _addresses(evidence: Evidence) -> list[Claim]:
    """The canonical address, unless it names another site or the home page; then where the page was found."""
    found, canonical = evidence.page.url, declared_address(evidence.page)
    claims = [Claim(found, "address", 0.8)] if found else []
    if found and canonical and shop_of_address(canonical) == shop_of_address(found):
        is_home = not urlsplit(canonical).query and len(urlsplit(canonical).path) <= 1
        claims += [] if is_home else [Claim(canonical, "address", 0.9)]
    return claims + [Claim(p.fields["url"], p.origin, 0.5) for p in evidence.marked_up if "url" in p.fields]


def _visible_claims(evidence: Evidence, title: str) -> Claims:
    claims: Claims = defaultdict(list)
    focus, site = evidence.focus, evidence.names.site
    crumbs = [(markup.breadcrumbs, origin) for markup, origin in zip(evidence.markups, TRUST, strict=False)]
    if evidence.view.pieces:
        claims |= {name: list(own) for name, own in evidence.labelled.items()}
        crumbs.append((details.breadcrumbs(focus), VISIBLE))
        in_options = {piece for axis in evidence.axes for option in axis for piece in option.pieces}
        awaits_choice = any(not any(each.is_chosen or each.is_default for each in axis) for axis in evidence.axes)
        claims["availability"] += stock_claims(focus, in_options, awaits_choice=awaits_choice)
        # No sign of a brand on the page outweighs a declared one, and looking for them is slow.
        if not any("brand" in product.fields for product in evidence.marked_up):
            claims["brand"] += brand_claims(focus, title, crumbs[-1][0], site)
        claims["image"] += details.picture_claims(focus, title)
        claims["description"] += details.description_claims(focus)
    for steps, origin in crumbs:
        if path := details.category_path(steps, title, site):
            claims["category"].append(Claim(path, origin, 0.7))
    return claims


def _declared_claims(product: Declared, shown: str) -> list[tuple[str, Claim]]:
    fields, origin = product.fields, product.origin
    strengths = dict.fromkeys(PLAIN_FIELDS, TRUST[origin]) | {"product_id": WEAK_TRUST}
    if origin == "opengraph" or (len(fields.get("description", "")) < 20 and origin != SELECTOR):
        strengths["description"] = WEAK_TRUST
    # Of several declared codes, the one that the shop also prints is the one that its customers know.
    for name in ("sku", "product_id"):
        if (
            len(code := fields.get(name, "")) > 3
            and code in shown
            and re.search(rf"(?<!\w){re.escape(code)}(?!\w)", shown)
        ):
            strengths[name] += BONUS_IF_SHOWN
    claims = [(name, Claim(fields[name], origin, strengths[name])) for name in PLAIN_FIELDS if name in fields]
    return claims + (
        [("sku", Claim(fields["product_id"], origin, strengths["product_id"]))] if "product_id" in fields else []
    )


def _strongest(name: str, claims: Sequence[Claim], base: str) -> list[Claim]:
    kept: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: -claim.strength):
        is_wanted = len(kept) < MOST_CLAIMS and (claim.strength >= LEAST_STRENGTH or name == "price")
        if is_wanted and (value := checked(name, claim.value, base)):
            kept.setdefault(value, claim._replace(value=value))
    return list(kept.values())
