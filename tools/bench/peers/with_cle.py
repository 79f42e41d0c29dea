"""pyclesperanto: its own filters, and Ashlar's text as a custom kernel in its dialect."""

from importlib import import_module
from typing import Any

import numpy as np

from workloads import Cells, Run, Step, Workload, stepping

cle = import_module("pyclesperanto")

MOST_TAPS = 27  # `convolve` visits its zeros too

DIALECT = """
__constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE |
                               CLK_FILTER_NEAREST;
#define AT(name, z, y, X) READ_##name##_IMAGE(name, sampler, POS_##name##_INSTANCE(X, y, z, 0)).x
#define PUT(z, y, x, value) WRITE_dst_IMAGE(dst, POS_dst_INSTANCE(x, y, z, 0), (dst_T)(value))
#define dst_T IMAGE_dst_PIXEL_TYPE
#define src_PARAM IMAGE_src_TYPE src
#define old_PARAM IMAGE_old_TYPE old
#define speed_PARAM IMAGE_speed_TYPE speed
#define dst_PARAM IMAGE_dst_TYPE dst
#define src_PASS src
#define src_READ src_GET
#define old_GET(z, y, x) AT(old, z, y, x)
#define speed_GET(z, y, x) AT(speed, z, y, x)
"""

BY_RANK = {
    2: """
#define dst_FOREACH(y, x) const int x = get_global_id(0), y = get_global_id(1);
#define dst_SET(y, x, value) PUT(0, y, x, value)
#define src_GET(y, x) AT(src, 0, y, x)
#define src_NEAR(y, x, dy, dx) AT(src, 0, y + (dy), x + (dx))
""",
    3: """
#define dst_FOREACH(z, y, x) \\
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
#define dst_SET PUT
#define src_GET(z, y, x) AT(src, z, y, x)
#define src_NEAR(z, y, x, dz, dy, dx) AT(src, z + (dz), y + (dy), x + (dx))
""",
}


def custom(work: Workload, others: list[Any], group: tuple[int, ...]) -> Step:
    source = DIALECT + BY_RANK[work.size.rank] + work.source()

    def step(src: Any, dst: Any) -> None:
        parameters = {"src": src, **dict(zip(work.others, others)), "dst": dst}
        parameters |= {"radius": work.radius} if work.radius else {}
        cle.execute(None, source, work.kernel, dst.shape, group, parameters)

    return step


def built_in(work: Workload) -> dict[str, Step]:
    radii = dict(zip(("radius_x", "radius_y", "radius_z"), reversed(work.reach)))
    if work.name == "transpose":
        return {"transpose_xz": cle.transpose_xz}
    if work.name == "more-do":
        return {"maximum_filter": lambda src, dst: cle.maximum_filter(src, dst, **radii)}
    if not work.linear or work.dtype != "float32" or work.weights().size > MOST_TAPS:
        return {}
    if np.ptp(work.weights()) == 0:
        return {"mean_filter": lambda src, dst: cle.mean_filter(src, dst, **radii)}
    weights = cle.push(work.weights())
    return {"convolve": lambda src, dst: cle.convolve(src, weights, dst)}


class Library:
    def __init__(self, gpu: bool) -> None:
        self.version = cle.__version__
        self.device = cle.select_device(device_type="gpu" if gpu else "cpu").name
        cle.wait_for_kernel_to_finish()

    def offers(self, work: Workload) -> bool:
        return work.size.rank <= 3 and work.dtype != "float64" and not work.is_lattice

    def upload(self, work: Workload, cells: Cells) -> Any:
        return cle.push(cells)

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        src, *others = inputs
        pair = [cle.create(src.shape, src.dtype) for _ in range(min(work.steps, 2))]
        steps = built_in(work) | {"execute": custom(work, others, (0, 0, 0))}
        if src.shape[-1] % 32 == 0:
            steps["execute in groups"] = custom(work, others, (1, 8, 32)[-work.size.rank :])
        return {name: stepping(step, work.steps, src, pair) for name, step in steps.items()}

    def rows(self, result: Any, picks: list[int]) -> Cells:
        size = {"width": result.width, "height": 1, "depth": result.depth}
        cut = [cle.crop(result, start_y=y, **size).get() for y in picks]
        return np.reshape(cut, (len(picks), *result.shape[:-2], result.width))
