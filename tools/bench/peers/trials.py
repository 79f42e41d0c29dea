"""Times a library in a process of its own, so that no two share memory, threads or an LLVM."""

import gc
import multiprocessing
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from workloads import Cells, Noise, Peer, Run, Workload

ENOUGH_S = 2  # of timing one form, after which it takes no more turns


@dataclass(frozen=True)
class Trial:
    """One form of a workload: its time and some of its result, or why it has neither."""

    workload: str
    form: str
    seconds: float = 0
    sample: Cells | None = None
    failure: str = ""


def median_seconds(run: Run, turns: int) -> float:
    times: list[float] = []
    while len(times) < turns and sum(times) < ENOUGH_S:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def try_forms(peer: Peer, work: Workload, inputs: list[Any], turns: int, edge: int) -> list[Trial]:
    """The first run compiles, and gives the sample: the first, a middle and the last of y."""
    trials = []
    for form, run in peer.forms(work, inputs).items():
        try:
            sample = peer.rows(run(), [0, edge // 2 - 1, edge - 1])
            trials.append(Trial(work.name, form, median_seconds(run, turns), sample))
        except Exception as error:  # noqa: BLE001, since each library has its own
            trials.append(Trial(work.name, form, failure=repr(error)))
    return trials


def serve(
    module: str, gpu: bool, works: list[Workload], noise: Noise, turns: int, out: Any
) -> None:
    peer: Peer = import_module(module).Library(gpu)
    out.send((peer.version, peer.device))
    held: object = None
    inputs: list[Any] = []
    for work in filter(peer.offers, works):
        shape = work.shape(noise.machine)
        # Steps may overwrite their input.
        if held != (held := (shape, work.dtype, work.others, work.steps)):
            inputs.clear()
            gc.collect()
            inputs += [peer.upload(work, cells) for cells in noise.inputs(work)]
        out.send(try_forms(peer, work, inputs, turns, shape[-2]))
        gc.collect()


def received(pipe: Connection) -> Iterator[Any]:
    try:
        while True:
            yield pipe.recv()
    except EOFError:
        pipe.close()


def measure(
    module: str, gpu: bool, works: list[Workload], noise: Noise, turns: int
) -> Iterator[Any]:
    """Gives the library's version and device, and then the trials of each workload."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    forked = multiprocessing.get_context("fork")  # which shares the noise
    process = forked.Process(target=serve, args=(module, gpu, works, noise, turns, theirs))
    process.start()
    theirs.close()
    yield from received(ours)
    process.join()
    if process.exitcode:
        raise ChildProcessError(f"its process ended with {process.exitcode}")


def difference(sample: Cells, expected: Cells) -> float:
    """The largest, as a share of the expected value where that is above 1."""
    wide = expected.astype(np.float64)
    return float(np.max(abs(sample - wide) / np.maximum(1, abs(wide))))
