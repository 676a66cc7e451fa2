import pytest

from sameshelf.catalog.opening import write_catalog
from sameshelf.catalog.records import products
from sameshelf.catalog.review import corrections, review_queue, verdicts
from sameshelf.catalog.review.verdicts import ContradictionError
from sameshelf.catalog.store.connection import NotFoundError
from sameshelf.errors import InputError
from tests.catalog.shelf import Shelf, offer

OFFERS = [offer("a1", 1), offer("b1", 1), offer("c1", 1), offer("a2", 2), offer("b2", 2), offer("c3", 3)]
AS_MATCHED = ["a1 b1 c1", "a2 b2", "c3"]


@pytest.fixture
def shelf(shelf):
    shelf.score("a1", "b1", 0.6)
    shelf.score("a1", "c1", 0.7)
    shelf.score("b2", "c3", 0.45)
    shelf.score("a2", "c3", 0.3)
    shelf.score("a1", "c3", 0.02)
    shelf.run(*OFFERS)
    return shelf


def questions(shelf):
    with shelf.reading() as db:
        return [
            (q["left"]["offer_id"], q["right"]["offer_id"])
            for q in review_queue.with_offers(db, review_queue.open_questions(db, 100))
        ]


def test_same_merges_at_once_and_undo_restores_everything(shelf):
    before = shelf.table("offers"), shelf.table("products")
    shelf.decide("same", "c3", "b2")
    assert shelf.groups() == ["a1 b1 c1", "a2 b2 c3"]
    assert shelf.redirects() == {"p3": "p2"}
    assert shelf.column("reason")["c3"] == "a person marked it the same as b:b2"
    shelf.undo()
    assert shelf.table("offers").equals(before[0])
    assert shelf.table("products").equals(before[1])
    assert shelf.redirects() == {}
    assert not shelf.run(*OFFERS).matched


def test_different_splits_and_the_others_follow_their_best_partner(shelf):
    shelf.decide("different", "a1", "b1")
    assert shelf.groups() == ["a1", "a2 b2", "b1 c1", "c3"]
    assert shelf.ids()["b1"] == "p1"


def test_undo_works_in_any_order(shelf):
    first = shelf.decide("same", "a1", "a2")
    shelf.decide("same", "a2", "c3")
    shelf.undo(first)
    assert shelf.groups() == ["a1 b1 c1", "a2 b2 c3"]
    with pytest.raises(NotFoundError, match="no decision 1"):
        shelf.undo(first)


@pytest.mark.parametrize(("verdict", "left", "right"), [("same", "b2", "c3"), ("different", "a2", "b2")])
def test_a_decision_outlives_runs_and_can_still_be_undone(shelf, verdict, left, right):
    shelf.decide(verdict, left, right)
    ids = shelf.ids()
    assert not shelf.run(*OFFERS).matched
    shelf.run(*OFFERS, rematch=True)
    assert shelf.ids() == ids
    shelf.undo()
    assert shelf.groups() == AS_MATCHED
    assert "person marked" not in "".join(shelf.column("reason").values())


def test_decisions_hold_through_a_gone_offer(shelf):
    shelf.decide("same", "a2", "c1")
    shelf.decide("same", "a2", "c3")
    shelf.run(*(row for row in OFFERS if row["id"] != "a2"))
    assert shelf.ids()["c1"] == shelf.ids()["c3"]


def test_a_contradiction_is_refused_with_its_cause(shelf):
    shelf.decide("same", "a1", "a2")
    shelf.decide("different", "a2", "c3")
    with pytest.raises(ContradictionError, match=r"decision 2 says a:a2 and c:c3 are different; decision 1 says a:a1"):
        shelf.decide("same", "a1", "c3")
    with pytest.raises(ContradictionError, match="decision 1 says a:a1 and a:a2 are the same"):
        shelf.decide("different", "a2", "a1")
    with pytest.raises(ContradictionError, match="itself"):
        shelf.decide("same", "a1", "a1")
    assert shelf.table("decisions").height == 2


def test_an_offer_that_followed_the_wrong_partner_goes_back(shelf):
    shelf.decide("different", "a1", "b1")
    shelf.decide("different", "b1", "c1")
    assert shelf.groups() == ["a1 c1", "a2 b2", "b1", "c3"]


def test_a_doubled_answer_is_one_decision_for_each_reviewer(shelf):
    hers = shelf.decide("same", "b2", "c3", reviewer="Ana")
    assert shelf.decide("same", "c3", "b2", reviewer="Ana") == hers
    his = shelf.decide("same", "c3", "b2", reviewer="Ben")
    shelf.undo(hers)
    assert shelf.groups() == ["a1 b1 c1", "a2 b2 c3"]
    shelf.undo(his)
    assert shelf.groups() == AS_MATCHED


@pytest.mark.parametrize(("wrong", "right"), [("a2", "b2"), ("b2", "a2")])
def test_the_offer_that_is_split_off_a_product_of_two_gets_the_new_id(shelf, wrong, right):
    before = shelf.ids()
    number = shelf.split(wrong)
    after = shelf.ids()
    assert after[right] == before[right] != after[wrong]
    shelf.undo(number)
    shelf.redo(number)
    shelf.run(*OFFERS, rematch=True)
    assert shelf.ids() == after


def test_a_decision_made_during_a_run_is_kept_and_obeyed(shelf):
    seen = {}

    def meanwhile():
        shelf.decide("different", "a2", "b2")
        seen.update(shelf.ids())

    shelf.while_matching = meanwhile
    shelf.run(*OFFERS, offer("d1", 1))
    assert shelf.groups() == ["a1 b1 c1 d1", "a2", "b2", "c3"]
    assert shelf.ids().items() >= seen.items()


def test_an_undo_made_during_a_run_is_kept(shelf):
    shelf.decide("same", "b2", "c3")
    shelf.while_matching = shelf.undo
    shelf.run(*OFFERS, rematch=True)
    assert shelf.groups() == AS_MATCHED


def test_split_and_merge_cover_every_offer_and_undo_as_one(shelf):
    shelf.split("c1")
    shelf.merge("a2", "c3")
    assert shelf.groups() == ["a1 b1", "a2 b2 c3", "c1"]
    assert shelf.table("decisions")["decision"].to_list() == [1, 1, 2, 2]
    for product, keys in ((1, [1, 2]), (1, [3])):
        with pytest.raises(ContradictionError), write_catalog(shelf.path) as db:
            corrections.split(db, product, keys)
    shelf.undo(1)
    assert shelf.groups() == ["a1 b1 c1", "a2 b2 c3"]


def test_the_queue_asks_the_doubtful_first_and_nothing_that_is_settled(shelf):
    assert set(questions(shelf)[:2]) == {("b2", "c3"), ("a1", "b1")}
    assert ("a2", "c3") not in questions(shelf)
    shelf.decide("skip", "a1", "b1")
    shelf.decide("different", "a2", "c3")
    assert not {("b2", "c3"), ("a1", "b1")} & set(questions(shelf))
    assert shelf.table("decisions")["verdict"].to_list() == ["different"]
    shelf.undo()
    assert questions(shelf)[0] == ("b2", "c3")


def test_a_missing_shop_is_asked_about_before_a_shops_second_offer(tmp_path):
    shelf = Shelf(tmp_path / "queue.db")
    shelf.score("a1", "b2", 0.6)
    shelf.score("a3", "c4", 0.25)
    shelf.run(offer("a1", 1), offer("b1", 1), offer("b2", 2), offer("a3", 3), offer("b3", 3), offer("c4", 4))
    assert questions(shelf)[:2] == [("a3", "c4"), ("a1", "b2")]


def test_the_kind_of_question_that_finds_mistakes_moves_up(tmp_path):
    shelf = Shelf(tmp_path / "queue.db")
    for number in range(4):
        shelf.score(f"a{number}", f"b{number}", 0.58 + number / 100)
    shelf.score("a8", "b9", 0.35)
    shelf.run(
        *(offer(f"{shop}{number}", number) for shop in "ab" for number in range(4)), offer("a8", 8), offer("b9", 9)
    )
    for number in range(2):
        assert questions(shelf)[0] == (f"a{number}", f"b{number}")
        shelf.decide("same", f"a{number}", f"b{number}")
    assert questions(shelf) == [("a8", "b9"), ("a2", "b2"), ("a3", "b3")]


def test_exported_decisions_import_into_another_catalogue_whole_or_not_at_all(shelf, tmp_path):
    shelf.decide("same", "b2", "c3")
    shelf.decide("different", "a1", "b1")
    table = shelf.table("decisions")
    other = Shelf(tmp_path / "other.db")
    other.scores = shelf.scores
    other.run(*reversed(OFFERS))
    table[1, "left_id"] = "a9"
    with pytest.raises(InputError, match="record 2: shop 'a' has no offer 'a9'"), write_catalog(other.path) as db:
        corrections.import_decisions(db, table, "file")
    assert other.groups() == AS_MATCHED
    with write_catalog(other.path) as db:
        assert [corrections.import_decisions(db, shelf.table("decisions"), "file") for _ in range(2)] == [2, 0]
    assert other.groups() == shelf.groups()


def test_a_decision_costs_no_more_in_a_catalogue_with_many_other_products(tmp_path):
    def steps_beside(others):
        shelf, steps = Shelf(tmp_path / f"{others}.db"), []
        shelf.run(*OFFERS, *(offer(f"{shop}{part}", part) for shop in "abc" for part in range(10, 10 + others)))
        with write_catalog(shelf.path) as db:
            pair = [products.find_offer(db, name[0], name) for name in ("a2", "c3")]
            db.set_progress_handler(lambda: steps.append(1), 1)
            verdicts.decide(db, verdicts.NewDecision("same", [pair]))
            verdicts.undo(db, None)
        return len(steps)

    assert steps_beside(200) < 1.1 * steps_beside(10)
