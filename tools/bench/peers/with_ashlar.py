"""Ashlar, in the order of cells that the peers have, with nothing declared and nothing tuned."""

from typing import Any

import numpy as np

import ashlar
from workloads import Cells, Run, Workload

GATHER = """
kernel void gather(planes_PARAM, sites_PARAM)
{
    sites_FOREACH(z, y, x)
        for (int i = 0; i < planes_EXTENT(0); i++)
            sites_ITEM(f, i, z, y, x) = planes_GET(i, z, y, x);
}"""


class Library:
    def __init__(self, gpu: bool) -> None:
        context = ashlar.Context("gpu" if gpu else "cpu")
        ashlar.set_default_context(context)
        self.version = ashlar.__version__
        self.device = context.devices[0].name

    def offers(self, work: Workload) -> bool:
        return True

    def upload(self, work: Workload, cells: Cells) -> ashlar.Array:
        if not work.is_lattice:
            return ashlar.asarray(cells)
        sites = ashlar.empty(cells.shape[1:], [("f", np.float32, len(cells))], layout="linear+soa")
        ashlar.Kernel(GATHER)(planes=ashlar.asarray(cells), sites=sites)
        return sites

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        kernel = ashlar.Kernel(work.source())
        src, dst = inputs[0], ashlar.empty_like(inputs[0])
        keywords = dict(zip(work.others, inputs[1:]), dst=dst, progress=False)
        keywords["src"] = ashlar.bind(src, boundary="wrap") if work.is_lattice else src
        if work.radius:
            keywords["radius"] = work.radius
        if work.steps > 1:
            keywords.update(steps=work.steps, swap=("src", "dst"))

        def run() -> Any:
            kernel(**keywords)
            return dst if work.steps % 2 else src

        return {"kernel": run}

    def rows(self, result: Any, picks: list[int]) -> Cells:
        cells = np.stack([result[..., y, :].get() for y in picks])
        return np.moveaxis(cells["f"], -1, 1) if cells.dtype.names else cells
