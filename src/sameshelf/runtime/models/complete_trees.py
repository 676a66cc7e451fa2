"""Walks shallow trees quickly. Every tree is filled to one depth, so that a step needs no branch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sameshelf.runtime.models.compiled_trees import sum_leaves

Array = NDArray[Any]

# A leaf's number must fit in a byte.
GREATEST_DEPTH = 8
# More at once would outgrow the processor's cache.
EXAMPLES_AT_ONCE = 512


class _Tests(NamedTuple):
    """Most nodes repeat another's test. These are the distinct tests, and the number of each node's."""

    columns: Array
    thresholds: Array
    unknown_goes_right: Array
    of_nodes: Array


@dataclass(frozen=True, eq=False)
class CompleteTrees:
    """The splits have a row for each node and a column for each tree. `leaves` has a row for each tree.

    Nodes are listed level by level. The children of a level's k-th node are the k-th of each half of the next.
    """

    columns: Array
    thresholds: Array
    unknown_goes_right: Array
    leaves: Array
    output_count: int

    def sums(self, table: Array) -> NDArray[np.float32]:
        sums = np.empty((self.output_count, table.shape[1]), np.float32)
        for start in range(0, table.shape[1], EXAMPLES_AT_ONCE):
            part = slice(start, start + EXAMPLES_AT_ONCE)
            reached = self._leaves_reached(self._answers(np.ascontiguousarray(table[:, part])))
            reached += self._first_leaves
            values = self.leaves.take(reached)
            # NumPy adds a lone column in another order. Filled up to eight, an example has one sum in any company.
            filled = np.add.reduce(values.reshape(-1, self.output_count, values.shape[1]))
            sums[:, part] = filled[:, : table.shape[1] - start]
        return sums

    def compiled_sums(self, table: Array) -> NDArray[np.float32]:
        if sum_leaves.would_interpret(table.nbytes):
            return self.sums(table)
        tests = self._tests
        sums: NDArray[np.float32] = sum_leaves(
            np.require(table, np.float32, ["C", "W"]), *tests, self.leaves, self.output_count
        )
        return sums

    @cached_property
    def _first_leaves(self) -> Array:
        return np.arange(0, self.leaves.size, self.leaves.shape[1])[:, None]

    @cached_property
    def _tests(self) -> _Tests:
        keys = (self.columns.astype(np.int64) * 2 + self.unknown_goes_right) << 32 | self.thresholds.view(np.uint32)
        _, first, of_nodes = np.unique(keys, return_index=True, return_inverse=True)
        columns, thresholds = self.columns.take(first).astype(np.intp), self.thresholds.take(first)
        return _Tests(columns, thresholds, self.unknown_goes_right.take(first), of_nodes.reshape(keys.shape))

    @cached_property
    def _highest_bytes_going_left(self) -> Array | None:
        highest = np.ceil(self._tests.thresholds) - 1
        return highest.clip(0, 255).astype(np.uint8)[:, None] if (highest >= 0).all() else None

    def _answers(self, table: Array) -> Array:
        """For each distinct test and each example, whether it goes right."""
        tests = self._tests
        tested = table.take(tests.columns, axis=0)
        if table.dtype == np.uint8 and self._highest_bytes_going_left is not None:
            return np.asarray(tested > self._highest_bytes_going_left)
        tested = tested.astype(np.float32, copy=False)
        return np.asarray((tested >= tests.thresholds[:, None]) | np.isnan(tested) & tests.unknown_goes_right[:, None])

    def _leaves_reached(self, answers: Array) -> Array:
        """With a bit for each example, in whole bytes. The root's turn chooses a subtree, which is then the tree."""
        turns = np.packbits(answers, axis=1).take(self._tests.of_nodes, axis=0)
        path = [turns[0]]
        while len(turns) > 1:
            left, right = turns[1::2], turns[2::2]
            turns = left ^ (left ^ right) & turns[0]
            path.append(turns[0])
        reached, *earlier = np.unpackbits(np.array(path[::-1]), axis=2)
        for turn in earlier:
            reached += reached
            reached += turn
        return np.asarray(reached, np.intp)
