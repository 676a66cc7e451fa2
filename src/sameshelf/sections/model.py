"""The section parser's fitted trees, which ship with the package."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sameshelf.runtime.models.model_files import ModelKind, StoredModel, load_model, save_model
from sameshelf.runtime.models.trees import Forest

SHIPPED = Path(__file__).with_name("model.json.gz")

# One for each label and for each region's stretches, and "overlap", "purity" and "line" for the main text.
Models = dict[str, Forest]
Scores = NDArray[np.float32]


SECTION_PARSER = ModelKind("section-parser", 2, "a model of the section parser")


@cache
def load_models(path: Path = SHIPPED) -> Models:
    return load_model(path, SECTION_PARSER, _forests)


def _forests(stored: StoredModel) -> Models:
    return {name: Forest.from_json(forest) for name, forest in stored.parts.items()}


def chances_by_page(forest: Forest, tables: Sequence[NDArray[np.uint8]]) -> list[Scores]:
    """A walk of the trees costs about as much for a few examples as for a hundred, so the pages share one."""
    if not tables:
        return []
    chances = forest.chances(np.concatenate(tables, axis=1))
    bounds = accumulate((table.shape[1] for table in tables), initial=0)
    return [chances[start:end] for start, end in pairwise(bounds)]


def save_models(models: Models, settings: dict[str, Any], path: Path = SHIPPED) -> None:
    save_model(path, SECTION_PARSER, settings, {name: forest.to_json() for name, forest in models.items()})
