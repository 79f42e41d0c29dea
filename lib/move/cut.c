/* Cutting a shape into pieces that follow one another in row-major order. */
#include "lib/move/cut.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

ash_cut ash_cut_blocks(const ashlar_shape *shape, const int64_t *block, uint64_t max_cells)
{
    ash_cut cut = {*shape, *shape, 1};
    uint64_t room = ASH_MAX(max_cells / ash_cell_count(shape->rank, block), 1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        uint64_t blocks = (uint64_t)ash_ceil_divide(shape->extent[axis], block[axis]);
        uint64_t taken = ASH_MAX(ASH_MIN(blocks, room), 1);
        cut.piece.extent[axis] = ASH_MIN((int64_t)taken * block[axis], shape->extent[axis]);
        cut.count *= (blocks + taken - 1) / taken;
        room /= taken;
    }
    return cut;
}

ash_cut ash_cut_shape(const ashlar_shape *shape, uint64_t max_cells)
{
    int64_t cell[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        cell[axis] = 1;
    return ash_cut_blocks(shape, cell, max_cells);
}

ashlar_box ash_cut_piece(const ash_cut *cut, uint64_t piece)
{
    ashlar_box box = {0};
    for (int axis = cut->whole.rank - 1; axis >= 0; axis--) {
        int64_t extent = cut->whole.extent[axis];
        int64_t step = cut->piece.extent[axis];
        uint64_t pieces = (uint64_t)ash_ceil_divide(extent, step);
        int64_t begin = (int64_t)(piece % pieces) * step;
        ash_box_set(&box, axis, begin, ASH_MIN(begin + step, extent));
        piece /= pieces;
    }
    return box;
}
