"""Running trainings side by side on this machine's GPUs or cores."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import cv2
import torch

from tongueseg.errors import TonguesegError
from tongueseg.files import available_cores
from tongueseg.progress import Progress
from tongueseg.stages.finetune import finetune
from tongueseg.stages.job import Job
from tongueseg.stages.pretrain import pretrain
from tongueseg.training.checkpoints import Record

STAGES = {"pretrain": pretrain, "finetune": finetune}
CurveListener = Callable[[Job, Record], None]

_updates: Any = None  # in a worker, the queue back to the process that started it


def run_jobs(jobs: Sequence[Job], on_point: CurveListener) -> None:
    """Train all `jobs`, in the order given, passing on each new point of their curves."""
    places = torch.cuda.device_count() or available_cores()
    # Under torchrun the processes are already there, and share each job.
    workers = 1 if torch.distributed.is_torchelastic_launched() else min(len(jobs), places)
    with Progress() as progress:

        def hear(index: int, done: int, steps: int, point: Record | None) -> None:
            job = jobs[index]
            progress.show(f"{job.stage} {job.out.name}", done, steps)
            if point:
                on_point(job, point)

        if workers > 1:
            run_in_workers(jobs, workers, hear)
            return
        for index, job in enumerate(jobs):
            STAGES[job.stage](job, partial(hear, index))


def run_in_workers(jobs: Sequence[Job], workers: int, hear: Callable[..., None]) -> None:
    context = multiprocessing.get_context("spawn")
    updates, started = context.Queue(), context.Value("i", 0)
    threads = max(1, available_cores() // workers)
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, context, start_worker, (updates, started, threads)) as pool:
        waiting = {pool.submit(work, index, job) for index, job in enumerate(jobs)}
        try:
            while waiting:
                for finished in [future for future in waiting if future.done()]:
                    finished.result()
                    waiting.remove(finished)
                with suppress(queue.Empty):
                    hear(*updates.get(timeout=0.2))
        except BrokenExecutor:
            raise TonguesegError(
                "A training process was killed, perhaps for lack of memory. "
                "Run again to carry on from its checkpoint."
            ) from None
        finally:
            # Checkpoints are written whole or not at all, so a worker may be stopped anywhere.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def start_worker(updates: Any, started: Any, threads: int) -> None:
    global _updates
    _updates = updates
    with started.get_lock():
        os.environ["LOCAL_RANK"] = str(started.value)  # its GPU, if there are any
        started.value += 1
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()


def die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def work(index: int, job: Job) -> None:
    STAGES[job.stage](job, lambda *update: _updates.put((index, *update)))
