import gc

import pytest

from sameshelf.pages.document import Document
from sameshelf.pages.parse import parse_page
from sameshelf.pipeline.reading.page_batches import BYTES_IN_A_BATCH, ELEMENTS_IN_A_BATCH, run_jobs


def numbers_on(pages):
    return [int(page.text(0)) for page in pages]


def job(html):
    if not html:
        return "nothing to read"
    document = Document("page.html", html.encode())
    page = parse_page(document)
    try:
        return (yield document, page) or numbers_on([page])[0]
    except ValueError:
        return "fault"


def batch_sizes(htmls):
    sizes = []
    results = run_jobs(list(map(job, htmls)), lambda pages: sizes.append(len(pages)) or numbers_on(pages))
    return sizes, results


def test_the_jobs_that_wait_share_one_step_and_all_keep_their_order():
    assert batch_sizes(["<p>1", "", "<p>2", ""]) == ([2], [1, "nothing to read", 2, "nothing to read"])
    assert gc.isenabled()


def test_a_page_that_trips_the_shared_step_costs_no_other():
    assert batch_sizes(["<p>1", "<p>odd", "<p>3"]) == ([3], [1, "fault", 3])


@pytest.mark.parametrize("filling", ["<br>" * ELEMENTS_IN_A_BATCH, " " * BYTES_IN_A_BATCH], ids=["elements", "bytes"])
def test_a_large_page_waits_for_no_more(filling):
    assert batch_sizes(["<p>1", "<p>2" + filling, "<p>3"]) == ([2, 1], [1, 2, 3])
