/* Marks each tile of `dense` that has a cell other than the background. */
kernel void mark(dense_PARAM, background_PARAM, used_PARAM)
{
    const int edge[] = {$edges}, stride[] = {$strides};
    used_FOREACH($tile) {
        dense_T empty = background_GET(0);
        bool found = false;
        /* Past the array's end, clamping stays within the tile. */
        for (int i = 0; i < $tile_cells && !found; i++) {
            const long c$i = (long)t$i * edge[$i] + i / stride[$i] % edge[$i];
            found = differs(dense_READ($cell), empty, 0);
        }
        used_SET($tile, found);
    }
}
