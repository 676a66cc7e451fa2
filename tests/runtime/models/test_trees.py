import json
from dataclasses import replace

import numpy as np
import pytest
import xgboost

from sameshelf.runtime.models.growing import forest_of, grow_forest
from sameshelf.runtime.models.trees import Forest, LinkedTree, log_odds, sigmoid

STUMP = Forest.from_trees([LinkedTree([1, -1, -1], [2], [0], [0.5, -1.0, 1.0], [True])], features=["size"])


def examples(seed, count=700):
    random = np.random.default_rng(seed)
    table = random.integers(-3, 40, (5, count)).astype(np.float32)
    targets = (table[0] + table[1] - table[2] + random.normal(0, 9, count) > 18).astype(int)
    table[random.random(table.shape) < 0.1] = np.nan
    return table, targets


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("depth", [1, 3, 8, 12])
def test_every_walk_of_a_stored_forest_answers_as_xgboost_does(depth, classes):
    table, targets = examples(depth)
    objective = {"objective": "multi:softprob", "num_class": 3} if classes == 3 else {"objective": "binary:logistic"}
    data = xgboost.DMatrix(table.T, targets + (classes == 3) * (table[3] > 30))
    booster = xgboost.train(objective | {"max_depth": depth, "min_child_weight": 0, "nthread": 1}, data, 6)
    forest = Forest.from_json(json.loads(json.dumps(forest_of(booster).to_json())))
    unseen, _ = examples(99)
    for given in (unseen, np.nan_to_num(unseen).clip(0).astype(np.uint8)):
        expected = booster.inplace_predict(given.T, predict_type="margin").reshape(700, -1).T
        for compiled in (False, True):
            assert forest.outputs(given, compiled=compiled) == pytest.approx(expected, abs=1e-4)
            assert forest.outputs(given[:, :0], compiled=compiled).shape == (len(expected), 0)


def test_an_example_alone_has_exactly_the_answer_that_it_has_among_others():
    table, targets = examples(1)
    forest = forest_of(xgboost.train({"max_depth": 3, "nthread": 1}, xgboost.DMatrix(table.T, targets), 60))
    alone = [forest.outputs(table[:, [example]]).item() for example in range(table.shape[1])]
    assert forest.outputs(table).tolist() == [alone]


def test_a_value_at_the_threshold_goes_right_and_an_unknown_one_where_the_split_says():
    assert STUMP.log_odds({"size": np.array([0.4, 0.5, np.nan])}).tolist() == [-1, 1, 1]


def test_a_tree_of_one_leaf_gives_it_to_every_example():
    forest = Forest.from_trees([LinkedTree([-1], [], [], [2.0], [])], bias=[1])
    assert forest.outputs(np.zeros((1, 2))).tolist() == [[3, 3]]


def test_the_answer_moves_with_a_feature_only_as_its_sign_says():
    table, targets = examples(0)
    features = dict(zip("abcde", table, strict=True))
    forest = grow_forest(features, {"a": 1, "b": -1, "c": 0}, targets, np.ones(700), {"trees": 10, "depth": 3})
    assert forest.features == ("a", "b", "c")
    before = forest.log_odds(features)
    with_more_a, with_more_b = (forest.log_odds(features | {name: features[name] + 5}) - before for name in "ab")
    assert with_more_a.min() >= -1e-6
    assert with_more_a.max() > 0.1
    assert with_more_b.max() <= 1e-6


def test_trees_grown_on_a_start_correct_it_and_leave_out_the_offset():
    table, targets = examples(0)
    features, signs, weights = dict(zip("abc", table, strict=False)), dict.fromkeys("abc", 0), np.ones(700)
    start = grow_forest(features, signs, 1 - targets, weights, {"trees": 2, "depth": 2})
    grown = grow_forest(features, signs, targets, weights, {"trees": 30}, start, offset=3.0)
    assert len(grown.roots) == 32
    assert sigmoid(grown.log_odds(features) + 3).mean() == pytest.approx(targets.mean(), abs=0.02)
    assert ((grown.log_odds(features) > -3) == targets).mean() > 0.85


@pytest.mark.parametrize(
    "change",
    [
        {"roots": np.array([3])},
        {"skips": np.array([3, 0, 0])},
        {"skips": np.array([2, -1, 0])},
        {"columns": np.array([1, 0, 0])},
        {"columns": np.array([0, 0])},
        {"values": np.array([0, np.nan, 0])},
        {"bias": (0.0, 0.0)},
    ],
)
def test_trees_that_lead_outside_their_arrays_are_refused(change):
    with pytest.raises(ValueError, match="damaged"):
        replace(STUMP, **change)


def test_log_odds_undo_the_sigmoid_and_stay_finite():
    odds = np.linspace(-20, 20, 9)
    assert log_odds(sigmoid(odds)) == pytest.approx(odds, abs=1e-6)
    assert np.isfinite(log_odds(np.array([0, 1], np.float32))).all()
