/* Copying one backing store into another, with no device. */
#include "lib/base/box.h"
#include "lib/move/backing_transfer.h"
#include "lib/move/grain.h"

#include <stdlib.h>

#define BOX_BYTES ((uint64_t)64 << 20)

static ashlar_status copy_boxes(ashlar_store *to, ashlar_store *from, const ash_cut *cut,
                                char *buffer)
{
    int rank = cut->whole.rank;
    ash_view whole = ash_view_whole(&cut->whole);
    for (uint64_t piece = 0; piece < cut->count; piece++) {
        ashlar_box box = ash_cut_piece(cut, piece);
        ash_view view = ash_view_crop(&whole, &box);
        ash_host_region region = ash_host_region_packed(to->table.type, &view.shape, buffer);
        int64_t pitch_bytes = (int64_t)to->table.type->size_bytes;
        for (int axis = 0; from->table.column_major && axis < rank; axis++) {
            region.pitch_bytes[axis] = pitch_bytes;
            pitch_bytes *= box.extent[axis];
        }
        ASH_TRY(ash_backing_transfer(ASH_DOWN, from, &view, &region, NULL));
        ASH_TRY(ash_backing_transfer(ASH_UP, to, &view, &region, NULL));
    }
    return ashlar_store_flush(to);
}

ashlar_status ashlar_store_copy(ashlar_store *to, ashlar_store *from)
{
    ASH_NEED(to);
    ASH_NEED(from);
    const ashlar_shape *shape = &from->table.shape;
    const ashlar_type *type = from->table.type;
    if (to->table.type->digest != type->digest || !ash_shape_equal(&to->table.shape, shape))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "cannot copy to a store of %s %s from one of %s %s",
                        ash_format(to->table.shape.rank, to->table.shape.extent, "x").text,
                        to->table.type->name, ash_format(shape->rank, shape->extent, "x").text,
                        type->name);
    if (!ash_cell_count(shape->rank, shape->extent))
        return ASHLAR_OK;
    ash_view whole = ash_view_whole(shape);
    ash_grain to_grain = ash_grain_of_backing(to, &whole);
    ash_grain from_grain = ash_grain_of_backing(from, &whole);
    ash_cut cut = ash_grain_cut(&to_grain, &from_grain, BOX_BYTES);
    char *buffer = malloc((size_t)ash_cell_count(shape->rank, cut.piece.extent) * type->size_bytes);
    if (!buffer)
        return ASH_FAIL_MEMORY();
    ashlar_status status = copy_boxes(to, from, &cut, buffer);
    free(buffer);
    return status;
}
