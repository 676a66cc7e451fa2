"""The sums of `complete_trees`, compiled."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sameshelf.runtime.kernels import inlined_kernel, kernel

Array = NDArray[Any]

EXAMPLES_AT_ONCE = 256
EVERY_BYTE = np.uint64(0x0101010101010101)


@kernel
def sum_leaves(
    table: Array,
    columns: Array,
    thresholds: Array,
    unknown_goes_right: Array,
    test_of_nodes: Array,
    leaves: Array,
    output_count: int,
) -> Array:
    # Visiting every node for a block of examples beats following each one's path: the loops over bytes vectorise.
    sums = np.zeros((output_count, table.shape[1]), np.float32)
    answers = np.zeros((len(columns), EXAMPLES_AT_ONCE), np.uint8)
    reached = np.zeros((leaves.shape[1] // 2, EXAMPLES_AT_ONCE), np.uint8)
    # The same bytes, eight at a time.
    answer_words, reached_words = answers.view(np.uint64), reached.view(np.uint64)
    for first in range(0, table.shape[1], EXAMPLES_AT_ONCE):
        count = min(EXAMPLES_AT_ONCE, table.shape[1] - first)
        for test in range(len(columns)):
            values = table[columns[test], first : first + count]
            _answer(values, thresholds[test], unknown_goes_right[test], answers[test])
        for tree in range(len(leaves)):
            _find_leaves(answer_words, test_of_nodes, tree, reached_words, (count + 7) // 8)
            totals, own_leaves = sums[tree % output_count, first : first + count], leaves[tree]
            for example in range(count):
                totals[example] += own_leaves[reached[0, example]]
    return sums


@inlined_kernel
def _find_leaves(answers: Array, test_of_nodes: Array, tree: int, reached: Array, words: int) -> None:
    """Works up from the last level, until the first row of `reached` holds the leaf of each example."""
    width = len(reached)
    for place in range(width):
        test = test_of_nodes[width - 1 + place, tree]
        left, change = np.uint64(place) * EVERY_BYTE, np.uint64(width) * EVERY_BYTE
        for word in range(words):
            reached[place, word] = left | (answers[test, word] & change)
    while width > 1:
        width //= 2
        for place in range(width):
            test = test_of_nodes[width - 1 + place, tree]
            for word in range(words):
                goes_right = answers[test, word]
                reached[place, word] = (reached[place, word] & ~goes_right) | (
                    reached[place + width, word] & goes_right
                )


@inlined_kernel
def _answer(values: Array, threshold: float, unknown_goes_right: bool, answers: Array) -> None:
    """255 for each value that goes right, else 0."""
    for example in range(len(values)):
        value = values[example]
        answers[example] = 255 if (value >= threshold) | (unknown_goes_right & (value != value)) else 0
