import itertools
import tempfile

import numpy as np
import polars as pl
import pytest

from sameshelf.runtime.executors.local import LocalExecutor
from tests.runtime.executors import steps

SHARED = {"array": np.ones(3), "frame": pl.DataFrame({"a": [1]})}


@pytest.mark.parametrize(("workers", "holds_gil"), [(1, False), (2, False), (2, True)])
def test_results_come_in_the_order_of_their_tasks(workers, holds_gil):
    results = LocalExecutor(workers).map(steps.scaled, SHARED, range(30), holds_gil=holds_gil)
    assert pl.concat(results)["value"].to_list() == [3 * task + 1 for task in range(30)]


def test_long_tasks_come_back_whole_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    results = LocalExecutor(2).map(steps.with_array, SHARED, range(5), holds_gil=True, takes_long=True)
    found = [(parts["array"].tolist(), parts["frame"]["value"].item()) for parts in list(results)]
    assert found == [([task] * 3, 3 * task + 1) for task in range(5)]
    assert not list(tmp_path.iterdir())


def test_threads_take_tasks_only_as_results_are_used():
    tasks = itertools.count()
    next(LocalExecutor(2).map(steps.scaled, SHARED, tasks))
    assert next(tasks) < 10
