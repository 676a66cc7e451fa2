import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sameshelf.sections.names import NAMES, mask, name_bits
from sameshelf.sections.tallies import KINDS, Tallies
from tests.pages.markup import page_of, soup


@given(soup, st.data())
def test_the_names_and_kinds_before_a_place_are_those_of_the_earlier_elements(html, data):
    tallies = Tallies(page_of(html))
    places = np.array(data.draw(st.lists(st.integers(0, len(tallies.page)))), np.intp)
    kinds, names = tallies.kinds.tolist(), tallies.names.tolist()
    assert tallies.kinds_before(places).tolist() == [[kinds[:p].count(k) for k in range(len(KINDS))] for p in places]
    assert tallies.names_before(places).tolist() == [
        [sum(bits >> name & 1 for bits in names[:place]) for name in range(len(NAMES))] for place in places
    ]


def test_a_name_without_words_takes_nothing_from_its_neighbours():
    values = ["price", "", "12", "logo", "-- cart", "7"]
    assert name_bits(values).tolist() == [mask("price"), 0, 0, mask("logo"), mask("cart"), 0]
