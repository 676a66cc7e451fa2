"""Later runs, with the real matcher and its stored index."""

import shutil
import zlib

import polars as pl

import sameshelf
from sameshelf.pipeline.daily.kept_scorer import scorer_digest
from sameshelf.pipeline.daily.stored_index import VERSION, load_index
from sameshelf.runtime.mapped_files import flattened
from tests.linking.shops import feed, listing


def products(catalog):
    return dict(sameshelf.export(catalog).filter(status="listed").select("offer_id", "product_id").rows())


def partition(labels):
    return {frozenset(name for name in labels if labels[name] == label) for label in labels.values()}


def assert_grouped_by_number(catalog, **numbers):
    found = products(catalog)
    assert partition(found) == partition({name: numbers.get(name, int(name[1:])) for name in found})


def test_new_edited_and_gone_offers_are_matched_with_the_stored_statistics(command, catalog, tmp_path, monkeypatch):
    monkeypatch.setattr("sameshelf.catalog.runs.saving.SMALL_CATALOGUE", 0)
    before = products(catalog)
    offers = feed(a=[*range(41), 70], b=range(22, 60))
    pl.concat([offers, pl.DataFrame([listing("b", 5) | {"id": "b21"}])]).write_csv(tmp_path / "day.csv")
    said = command("run", "day.csv", "--catalog", catalog)
    assert "statistics of run 1" in said and "1 regrouped" in said
    assert_grouped_by_number(catalog, b21=5)
    after = products(catalog)
    assert {name for name in before if after.get(name) != before[name]} == {"b20", "b21"}
    moved = sameshelf.export(catalog, "changes").filter(change="regrouped")
    assert moved.select("offer_id", "previous_product_id", "product_id").rows() == [("b21", before["a21"], after["a5"])]
    assert sameshelf.export(catalog)["family_id"].null_count() == 0


def test_the_statistics_are_renewed_when_asked_and_when_the_catalogue_has_drifted(catalog):
    asked = sameshelf.run(feed(a=range(40)), catalog, rematch=True)
    assert (asked.statistics_run, asked.renewal) == (2, "as asked")
    drifted = sameshelf.run(feed(a=range(80)), catalog)
    assert drifted.statistics_run == 3 and "new or edited since run 2" in drifted.renewal
    assert_grouped_by_number(catalog)


def test_an_index_that_is_ahead_of_its_catalogue_is_put_right(first_run, catalog):
    sameshelf.run(feed(a=range(43)), catalog)
    shutil.copy(first_run, catalog)
    assert sameshelf.run(feed(b=range(17, 60)), catalog).statistics_run == 1
    assert len(products(catalog)) == 83
    assert_grouped_by_number(catalog)


def test_an_offer_that_is_edited_every_day_does_not_grow_the_index_without_end(catalog):
    def day(number):
        edited = feed(a=range(40)).with_columns(description=pl.when(pl.col("id") < "a23").then(pl.lit(f"Day {number}")))
        return sameshelf.run(edited, catalog)

    assert [day(number).statistics_run for number in range(6)] == [1, 1, 1, 1, 1, 7]
    assert_grouped_by_number(catalog)


def test_another_layout_of_the_index_has_another_version(catalog):
    """Kernels read the mapped arrays unchecked, so a file of another layout must be built anew."""
    arrays = flattened(load_index(catalog, scorer_digest(None)).partition(0))
    layout = repr(sorted((name, str(array.dtype), array.ndim) for name, array in arrays.items()))
    assert (VERSION, zlib.crc32(layout.encode())) == (8, 3757028157)
