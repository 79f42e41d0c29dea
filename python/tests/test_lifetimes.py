"""Memory outlives its last user, in any order of deletion and at the interpreter's exit."""

import gc
import random
import weakref

import numpy as np
import pytest

import ashlar

CELLS = np.arange(60, dtype=np.int32).reshape(3, 4, 5)


def family():
    """A context, a pool, and things that each read as `CELLS[1:]`."""
    context = ashlar.Context()
    pool = ashlar.Pool("host", context=context)
    own = ashlar.asarray(CELLS, pool=pool, copy=True)
    host = CELLS.copy()
    wrapped = ashlar.asarray(host, copy=False, context=context)
    streamed = ashlar.stream(CELLS.copy(), context=context)
    arrays = [own[1:], wrapped[1:], streamed[1:], ashlar.asarray(CELLS, context=context)[1:]]
    return [context, pool, host[1:], *arrays, np.asarray(arrays[0]), np.from_dlpack(arrays[1])]


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_deletion_leaves_the_rest_intact_and_frees_all(seed):
    members, choices = family(), random.Random(seed)
    context = weakref.ref(members[0])
    choices.shuffle(members)
    gc.freeze()  # so that a collection is quick
    try:
        while members:
            cycle = [members.pop()]
            cycle += [cycle] * choices.randrange(2)
            del cycle
            gc.collect()
            if context() is not None:
                ashlar.full(CELLS.shape, -1, CELLS.dtype, pool="host", context=context())
            assert all(np.array_equal(m, CELLS[1:]) for m in members if hasattr(m, "shape"))
    finally:
        gc.unfreeze()
    assert context() is None


def test_a_finalizer_in_a_cycle_gets_cells_or_an_error():
    seen = []

    class Holder:
        def __del__(self):
            seen.append(self.view.copy())
            try:
                seen.append(self.array.get())
            except ashlar.Error:
                seen.append(CELLS)

    holder = Holder()
    holder.array = ashlar.asarray(CELLS, pool=ashlar.Pool("host"), copy=True)
    holder.view, holder.cycle = np.asarray(holder.array), holder
    del holder
    gc.collect()
    assert np.array_equal(seen, [CELLS, CELLS])


AT_EXIT = """
import atexit, os, threading
atexit.register(lambda: os.write(1, b"%d " % (view.sum() + wrapped.get().sum())))
import numpy as np, ashlar

class Late:
    def __del__(self, write=os.write):
        write(1, b"%d" % self.view[5])

def work(array, started):
    while True:
        array.get()
        started.set()

view = np.asarray(ashlar.full(1 << 20, 2, np.int32, pool=ashlar.Pool("host")))
wrapped = ashlar.asarray(np.ones(4, np.int32), copy=False)
capsules = [wrapped.__dlpack__(), ashlar.zeros(4).__dlpack__(max_version=(1, 0))]
late = Late()
late.view, late.cycle = view, late
for array in (wrapped, ashlar.stream(np.ones(64), chunks=[1])):
    started = threading.Event()
    threading.Thread(target=work, args=(array, started), daemon=True).start()
    started.wait()
"""


def test_the_interpreter_exits_cleanly_with_views_capsules_and_busy_threads(run_python):
    ended = run_python(AT_EXIT)
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert ended.stdout.split()[0] == b"%d" % (2 * 2**20 + 4)
