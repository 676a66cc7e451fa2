"""Runs steps on this machine's cores."""

import gc
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sameshelf.files import written_whole
from sameshelf.runtime.executors.base import Result, Shared, Task

# Starting a process costs about as much as a few tasks do.
FEWEST_TASKS_FOR_PROCESSES = 8
# A process that has matched a partition holds on to nearly 1 GB, which saving the catalogue needs.
IDLE_SECONDS = 20


@dataclass(frozen=True)
class LocalExecutor:
    workers: int = 1

    def map(
        self,
        step: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Iterable[Task],
        *,
        holds_gil: bool = False,
        takes_long: bool = False,
    ) -> Iterator[Result]:
        remaining = iter(tasks)
        enough = FEWEST_TASKS_FOR_PROCESSES if holds_gil and not takes_long else 2
        first = list(islice(remaining, enough))
        if self.workers == 1 or len(first) < enough:
            return (step(shared, task) for task in chain(first, remaining))
        in_processes = self._through_files if takes_long else self._in_processes
        in_parallel = in_processes if holds_gil else self._in_threads
        return in_parallel(step, shared, chain(first, remaining))

    def in_this_process(self) -> "LocalExecutor":
        return self

    def _in_threads(
        self, step: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(self.workers) as pool:
            for task in tasks:
                pending.append(pool.submit(step, shared, task))
                if len(pending) > 2 * self.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _in_processes(
        self, step: Callable[[Shared, Task], Any], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Any]:
        # Unlike multiprocessing, joblib's workers need no `__main__` guard in the caller's script.
        from joblib import Parallel, delayed

        # joblib replaces a worker that has grown or idled, which loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
        yield from Parallel(self.workers, return_as="generator", batch_size=1, idle_worker_timeout=IDLE_SECONDS)(
            delayed(_as_in_the_caller)(gc.get_threshold(), step, shared, task) for task in tasks
        )

    def _through_files(
        self, step: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """A pipe would copy a large result four times, and results that wait would fill the memory."""
        import joblib

        with TemporaryDirectory(prefix="sameshelf-", ignore_cleanup_errors=True) as folder:
            named = ((task, Path(folder, str(number))) for number, task in enumerate(tasks))
            for file in self._in_processes(_into_file, (step, shared), named):
                yield joblib.load(file, mmap_mode="c")
                # Windows deletes no file that is still mapped.
                with suppress(PermissionError):
                    file.unlink()


def _as_in_the_caller(
    threshold: tuple[int, int, int], step: Callable[[Shared, Task], Any], shared: Shared, task: Task
) -> Any:
    """A worker collects garbage as seldom as the command that started it."""
    gc.set_threshold(*threshold)
    return step(shared, task)


def _into_file(job: tuple[Callable[[Shared, Task], Any], Shared], named: tuple[Task, Path]) -> Path:
    import joblib

    (step, shared), (task, file) = job, named
    result = step(shared, task)
    with written_whole(file) as scratch:
        joblib.dump(result, scratch)
    return file


SERIAL = LocalExecutor()
