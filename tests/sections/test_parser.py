from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sameshelf.sections.parser import find_sections, find_sections_of_each, propose_regions, split_page, split_pages
from tests.pages.markup import page_of, soup
from tests.sections.shop_pages import DESCRIPTION, LISTING, PRODUCT, shop_page

STYLES = ["landmarks", "names", "bare"]


def texts_of(html, label):
    page = page_of(html)
    return [page.text(section.element) for section in find_sections(page) if section.label == label]


@pytest.mark.parametrize("style", STYLES)
def test_a_product_page_splits_alike_however_it_is_marked_up(style):
    html = shop_page(PRODUCT, style)
    assert texts_of(html, "header") == ["Search Log in Home Kettles Pans Knives Offers"]
    assert "Home Kettles Pans Knives Offers" in texts_of(html, "nav")
    assert texts_of(html, "footer") == ["About us Terms Privacy policy © 2025 Tin Whistle Ltd. All rights reserved."]
    assert texts_of(html, "form") == ["Search", "Quantity Add to cart"]
    assert texts_of(html, "control") == []
    (content,) = texts_of(html, "content")
    assert content.startswith("Heron steel kettle 1.7 l $49.90")
    assert content.endswith("Power 2200 W")


@pytest.mark.parametrize("style", STYLES)
def test_a_listing_has_its_filters_and_its_sort_bar_as_controls(style):
    filters, sorting = texts_of(shop_page(LISTING, style), "control")
    assert filters == "Filter by Brand Heron (4) Alder (4) Finch (4) Price Under $50 Over $50"
    assert sorting == "Sort by Featured Price, low to high Newest"
    assert texts_of(shop_page(LISTING, style), "form") == ["Search"]


def test_the_main_text_is_the_content_in_lines_without_its_boilerplate():
    _, text, _ = split_page(page_of(shop_page(PRODUCT)))
    assert {DESCRIPTION, "See the manual, which is in the box with it.", "2200 W"} <= set(text.splitlines())
    assert not any(word in text for word in ("Knives", "Privacy", "Log in"))


@given(st.lists(soup | st.sampled_from([shop_page(PRODUCT), shop_page(LISTING, "bare"), "<img>"]), max_size=4))
def test_a_page_splits_among_others_exactly_as_it_does_alone(htmls):
    pages = list(map(page_of, htmls))
    alone = list(map(split_page, pages))
    assert split_pages(pages) == alone
    assert find_sections_of_each(pages) == [split.sections for split in alone]


def test_the_main_text_of_a_listing_is_its_items():
    _, text, _ = split_page(page_of(shop_page(LISTING)))
    assert text.count("Heron steel kettle model") == 12
    assert "low to high" not in text


def test_a_products_main_text_leaves_out_the_tiles_of_other_products():
    tile = '<li class="card"><a href="/p/{0}"><img src="{0}.jpg"><h3>Alder pan {0}</h3></a><span>$2{0}.90</span></li>'
    others = f"<section><h2>You may also like</h2><ul>{''.join(map(tile.format, range(8)))}</ul></section>"
    _, text, _ = split_page(page_of(shop_page(PRODUCT + others)))
    assert {"Heron steel kettle 1.7 l", "$49.90", DESCRIPTION, "2200 W"} <= set(text.splitlines())
    assert "Alder" not in text


@pytest.mark.parametrize("role", ["main", "banner", "navigation", "contentinfo"])
def test_a_role_on_the_root_does_no_harm(role):
    assert DESCRIPTION in " ".join(texts_of(f'<html role="{role}">{shop_page(PRODUCT)}', "content"))


def test_content_with_no_element_of_its_own_leaves_out_header_and_footer():
    html = shop_page(f"<h1>Heron kettle</h1>{f'<p>{DESCRIPTION}</p>' * 4}").replace("<main>", "").replace("</main>", "")
    assert texts_of(html, "content") == ["Heron kettle", *[DESCRIPTION] * 4]


def test_content_keeps_text_that_lies_in_no_element():
    html = shop_page(f"<h1>Heron kettle</h1>{f'{DESCRIPTION}<br>' * 4}").replace("<main>", "").replace("</main>", "")
    assert " ".join(texts_of(html, "content")).count(DESCRIPTION) == 4


def test_a_headline_in_the_header_is_content_too():
    headline = "<h1>Heron steel kettle 1.7 l</h1>"
    html = shop_page(PRODUCT.replace(headline, "")).replace("</header>", f"{headline}</header>")
    assert texts_of(html, "content")[0] == "Heron steel kettle 1.7 l"


def test_a_form_around_the_whole_page_is_no_form():
    html = shop_page(PRODUCT + f"<p>{DESCRIPTION}</p>" * 6).replace("<body>", '<body><form><input type="hidden">')
    assert not any("Heron" in text and "Privacy" in text for text in texts_of(html, "form"))


def test_a_page_of_one_line_is_all_content():
    page = page_of("Closed for the holidays")
    sections, text, _ = split_page(page)
    assert [(section.label, page.text(section.element)) for section in sections] == [("content", text)]
    assert text == "Closed for the holidays"


@given(soup)
def test_sections_are_consistent_on_any_markup(html):
    page = page_of(html)
    sections, text, _ = split_page(page)
    counts = Counter(section.label for section in sections)
    assert counts["header"] <= 1
    assert counts["footer"] <= 1
    assert all(0 <= section.confidence <= 1 for section in sections)
    for first, second in combinations(sections, 2):
        assert first.element <= second.element
        if first.label == second.label or {first.label, second.label} <= {"header", "footer"}:
            assert not page.contains(first.element, second.element)
    assert {section.element for section in sections} <= set(propose_regions(page))
    assert set(text) <= set("".join(page.texts) + " \n")
