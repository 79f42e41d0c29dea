"""The filters of cupyx.scipy.ndimage, or on a CPU those of scipy.ndimage, which it follows."""

from importlib import import_module
from typing import Any

import numpy as np

from workloads import Cells, Run, Step, Workload, stepping


class Library:
    def __init__(self, gpu: bool) -> None:
        self.gpu = gpu
        self.arrays = import_module("cupy" if gpu else "numpy")
        self.ndimage = import_module("cupyx.scipy.ndimage" if gpu else "scipy.ndimage")
        self.version = import_module("cupy" if gpu else "scipy").__version__
        self.device = "cpu"
        if gpu:
            self.device = self.arrays.cuda.runtime.getDeviceProperties(0)["name"].decode()

    def offers(self, work: Workload) -> bool:
        return work.linear or work.name in ("more-do", "transpose")

    def upload(self, work: Workload, cells: Cells) -> Any:
        return self.arrays.array(cells)

    def steps(self, work: Workload) -> dict[str, Step]:
        def calling(name: str, **keywords: Any) -> dict[str, Step]:
            function = getattr(self.ndimage, name)
            return {name: lambda src, dst: function(src, output=dst, mode="nearest", **keywords)}

        size = [2 * radius + 1 for radius in work.reach]
        if work.name == "transpose":
            return {"copyto": lambda src, dst: self.arrays.copyto(dst, src.T)}
        if not work.linear:
            return calling("maximum_filter", size=size)
        weights = work.weights()
        steps = calling("correlate", weights=self.arrays.array(weights))
        if np.count_nonzero(work.reach) == 1:
            line = self.arrays.array(weights.ravel())
            steps |= calling("correlate1d", weights=line, axis=int(np.argmax(work.reach)))
        if np.ptp(weights) == 0:
            steps |= calling("uniform_filter", size=size)
        return steps

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        pair = [self.arrays.empty_like(inputs[0]) for _ in range(min(work.steps, 2))]
        finish = (lambda result: result.device.synchronize()) if self.gpu else None
        return {
            name: stepping(step, work.steps, inputs[0], pair, finish)
            for name, step in self.steps(work).items()
        }

    def rows(self, result: Any, picks: list[int]) -> Cells:
        cells = self.arrays.stack([result[..., y, :] for y in picks])
        return np.asarray(cells.get() if self.gpu else cells)
