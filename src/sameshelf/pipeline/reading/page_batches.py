"""Lets the jobs on several pages share one step, since the section models cost far less for many pages at once."""

import gc
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from typing import TypeVar

from sameshelf.files import MEGABYTE
from sameshelf.pages.document import Document
from sameshelf.pages.page import Page

# Large pages gain nothing by waiting for more, and would fill the memory.
BYTES_IN_A_BATCH, ELEMENTS_IN_A_BATCH = 4 * MEGABYTE, 20_000

Found = TypeVar("Found")
Result = TypeVar("Result")
# A job may yield its page once, and is sent what the shared step found for it. If the step failed, the job is sent
# None and takes the step alone, so that an error falls on the page that caused it.
PageJob = Generator[tuple[Document, Page], Found | None, Result]


def run_jobs(jobs: Sequence[PageJob[Found, Result]], step: Callable[[list[Page]], Sequence[Found]]) -> list[Result]:
    """The results, in the jobs' order."""
    results: dict[PageJob[Found, Result], Result] = {}

    def resume(job: PageJob[Found, Result], found: Found | None) -> tuple[Document, Page] | None:
        try:
            return job.send(found)
        except StopIteration as end:
            results[job] = end.value
            return None

    def run_batch() -> None:
        waiting, pages, size = [], [], 0
        for job in jobs[len(results) :]:
            if read := resume(job, None):
                waiting.append(job)
                pages.append(read[1])
                size += len(read[0].body)
            if size >= BYTES_IN_A_BATCH or sum(map(len, pages)) >= ELEMENTS_IN_A_BATCH:
                break
        findings: Sequence[Found] = ()
        with suppress(Exception):
            findings = step(pages) if pages else ()
        for job, found in zip_longest(waiting, findings):
            resume(job, found)

    while len(results) < len(jobs):
        with _one_collection():
            run_batch()
    return [results[job] for job in jobs]


@contextmanager
def _one_collection() -> Iterator[None]:
    """A page is a great many small objects that die together, which the collector would go through again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
