import pytest
from hypothesis import given
from resiliparse.parse.html import HTMLTree

from sameshelf.errors import InputError
from sameshelf.pages.document import MAX_PAGE_BYTES, Document
from sameshelf.pages.parse import EMPTIED, parse_page
from sameshelf.pages.start_tags import StartTags, unescape
from tests.pages.markup import page_of, soup


def walked(node, parent, elements, texts):
    """The slow, plain way to read the tree."""
    number = len(elements)
    elements.append((node.tag, parent, {} if node.tag == "template" else {n: node.getattr(n) for n in node.attrs}))
    if node.tag in EMPTIED.split(", ") and node.tag != "xmp":
        return
    for child in node.child_nodes.values():
        if child.tag == "#text" and child.text.strip():
            texts.append((child.text, number))
        elif child.tag[0].isalpha() and hasattr(child, "attrs"):
            walked(child, number, elements, texts)


@given(soup.filter(lambda html: "<math" not in html))
def test_the_arrays_hold_the_tree_that_was_built(html):
    elements, texts = [], []
    walked(HTMLTree.parse(html).document.first_element_child, -1, elements, texts)
    page = page_of(html)
    assert list(zip(page.tags, page.parent.tolist(), page.attrs, strict=True)) == elements
    assert list(zip(page.texts, page.text_owner.tolist(), strict=True)) == texts


@given(soup)
def test_one_attribute_of_all_elements_is_what_each_has(html):
    page = page_of(html)
    for tags in (page.start_tags, StartTags.of(page.tags, page.attrs)):
        assert [tags.names[name] for name in tags.name_of] == page.tags
        for name in ("id", "title", "hidden", "data-testid"):
            elements, values = tags.values(name)
            found = list(zip(elements, map(unescape, values), strict=True))
            assert found == [(element, attrs[name]) for element, attrs in enumerate(page.attrs) if name in attrs]


@given(soup)
def test_an_elements_ranges_hold_exactly_what_is_inside_it(html):
    page = page_of(html)
    for element in range(len(page)):
        inside = [text for text, owner in enumerate(page.text_owner) if page.contains(element, owner)]
        assert inside == list(range(page.text_start[element], page.text_end[element]))
        assert all(page.parent[child] == element for child in page.children(element))


@given(soup)
def test_the_texts_in_a_group_of_elements_are_those_of_any_of_them(html):
    page = page_of(html)
    groups = [[], list(range(2, len(page), 3)), page.with_tag("p")]
    owners = page.text_owner.tolist()
    expected = [[any(page.contains(element, owner) for element in group) for owner in owners] for group in groups]
    assert page.texts_in(groups).tolist() == expected


def test_spaces_and_control_characters_alone_are_no_text():
    assert page_of("<p>one</p> \n<p>\x1b</p><p>\xa0</p><p>?</p><p>日</p>").texts == ["one", "?", "日"]


def test_a_script_is_kept_apart_from_the_text_whatever_it_holds():
    source = "<!--<script>if (a < b) write('</script><p>')-->"
    page = page_of(f"<p>one</p><script>{source}</script><style>p > b {{}}</style><p>two &lt;b&gt;</p>")
    assert list(page.scripts.values()) == [source]
    assert page.text(0) == "one two <b>"


def test_the_declared_encoding_is_used():
    body = '<meta charset="windows-1251"><p>Чайник'.encode("windows-1251")
    assert parse_page(Document("page.html", body)).text(0) == "Чайник"
    assert parse_page(Document("page.html", "<p>Чайник".encode("utf-16"))).text(0) == "Чайник"


REFUSED = {
    "is empty": [b"", b" \n"],
    "binary": [b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"%PDF-1.7\n1 0 obj"],
    "nested deeper": [b"<div>" * 2_500, b"<div>" * 100_000, b"<span>" * 100_000 + b"</div>" * 100_000],
    "200,000 elements": [b"<br>" * 200_001],
    "options": [b"<select>" + b"<option>x" * 20_000],
    "20 MB": [b"x" * (MAX_PAGE_BYTES + 1)],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_no_usable_page_is_refused_by_name(cause):
    for body in REFUSED[cause]:
        with pytest.raises(InputError, match=f"^page.html: .*{cause}"):
            parse_page(Document("page.html", body))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_tags_are_counted_in_the_text_whatever_its_encoding(encoding):
    # In UTF-16, the bytes of this character spell the start of an end tag.
    with pytest.raises(InputError, match="options"):
        parse_page(Document("page.html", ("<select>" + "<option>\u2f3c" * 15_001).encode(encoding)))


def test_omitted_end_tags_do_not_count_as_nesting():
    page = page_of("<table>" + "<tr><td><font>a<td><p>b" * 3_000)
    assert len(page.texts) == 6_000


def test_formatting_tags_left_open_are_refused_before_they_multiply():
    paragraphs = [f"<p><font id={number}>word" for number in range(3000)]
    with pytest.raises(InputError, match="500 formatting tags"):
        parse_page(Document("page", "".join(paragraphs).encode()))
    assert len(parse_page(Document("page", "</font>".join(paragraphs).encode())).texts) == 3000
