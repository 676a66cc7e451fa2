import numpy as np
import polars as pl
import pytest

from sameshelf.match import auto
from sameshelf.match.auto import match_auto
from sameshelf.match.candidates import routing
from sameshelf.match.candidates.partitioning import partition
from sameshelf.runtime.executors.local import SERIAL, LocalExecutor
from tests.match.shops import appliances, groups_in, offers_of, two_shops

PRODUCTS = appliances(400)
OFFERS = two_shops(PRODUCTS[:300], PRODUCTS[100:])


@pytest.fixture
def in_partitions(monkeypatch):
    monkeypatch.setattr(auto, "MOST_OFFERS_AT_ONCE", 500)
    monkeypatch.setattr(auto, "PARTITION_SIZE", 200)
    monkeypatch.setattr(routing, "OFFERS_PER_SHARD", 250)


def ids_by_partition(offers, size):
    return sorted(sorted(offers["offer_id"][rows]) for rows in partition(offers, size, SERIAL)[0])


def test_each_offer_is_in_one_partition_whatever_the_order():
    found = ids_by_partition(OFFERS, 200)
    assert sorted(name for ids in found for name in ids) == sorted(OFFERS["offer_id"])
    assert [100 <= len(ids) <= 300 for ids in found] == [True] * 3
    assert ids_by_partition(OFFERS.sample(fraction=1, shuffle=True, seed=1), 200) == found


def test_copies_and_offers_with_one_gtin_stay_together_however_many_they_are():
    barcoded = [{"title": title, "gtin": "04006381333931"} for title in ("Pen", "Kugelschreiber", None)]
    offers = pl.concat([OFFERS, offers_of(c=["Plain tea"] * 300, d=barcoded)])
    found = [set(ids) for ids in ids_by_partition(offers, 100)]
    assert sum(any(name[0] == "c" for name in ids) for ids in found) == 1
    assert any({"d1", "d2", "d3"} <= ids for ids in found)


@pytest.mark.parametrize("other", ["Milk evaporated Norda", "Nor. eva. milk", "Norda fresh evap sweet mil"])
def test_a_title_leads_to_its_like_with_words_moved_cut_or_added(other):
    rivals = ["Norda soap", "Fresh corn", "Sweet tea", "Milk jug", "Evaporated water", "Eva doll", "Nor west map"]
    router, names = routing.build_router(offers_of(a=["Norda evaporated milk", *rivals]), SERIAL)
    router.partitions[names[0]] = 1
    _, partitions, cosines = routing.leads(router, offers_of(b=[other]))
    assert partitions[cosines.argmax()] == 1


def test_offers_with_nothing_in_common_are_still_dealt_out():
    assert [len(ids) for ids in ids_by_partition(offers_of(a=["kettle", None, "…", "lamp"]), 2)] == [2, 2]


def test_partitions_give_the_groups_of_the_whole(request):
    whole = match_auto(OFFERS)
    request.getfixturevalue("in_partitions")
    dealt = match_auto(OFFERS)
    expected, found = ({tuple(ids) for ids in groups_in(OFFERS, matching)} for matching in (whole, dealt))
    assert len(expected & found) >= 0.98 * len(expected)
    assert not dealt.groups.equals(whole.groups)

    sure, products = dealt.pairs.filter(pl.col("score") > 0.9), dealt.groups["product"].to_numpy()
    assert sure.height > 150
    assert np.array_equal(products[sure["left"]], products[sure["right"]])
    assert match_auto(OFFERS, executor=LocalExecutor(2)).groups.equals(dealt.groups)
