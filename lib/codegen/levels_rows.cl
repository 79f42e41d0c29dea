// A pass for CPUs. An item takes a tile, and keeps a ring of planes for each level in local memory,
// which stays in its core's cache. The body runs along rows, in a loop that can be vectorised.
// Under `wrap` the cells outside the array are computed too. In the other modes a row outside is
// read from the one that it stands for, and the ends of each row are filled in.

enum { ASHLAR_RING = 2 * $z_radius + 1, ASHLAR_SPAN = 2 * $y_radius + 1 };

typedef struct {
    ashlar_cell_t cells[$x_cells];
} ashlar_run_t;

typedef struct {
    int begin[3], end[3]; /* of the cells that the tile stores */
    int front;            /* the plane that enters the first level */
    int z, y, y_end, x_begin, x_end, real_z, real_y;
    local const ashlar_cell_t *rows[ASHLAR_RING][ASHLAR_SPAN];
    ashlar_result_t result;
} ashlar_march_t;

/* Where the tile's first column lies in a row of a level's input. The constant's row comes first. */
$function local ashlar_cell_t *ashlar_row(const ashlar_march_t *march, $written_PARAM, int level,
                                          int z, int y)
{
    const uint slot = (uint)(z - march->begin[0] + $depth * $z_radius) % ASHLAR_RING;
    const int rows = $w_edges.s1 + 2 * $depth * $y_radius;
    const int row = (level * ASHLAR_RING + slot) * rows + y - march->begin[1] + $depth * $y_radius;
    return $w_planes + (long)(row + 1) * $w_edges.s3 + $x_margin;
}

/* Sets the rows of a plane that have `steps` still to take. There may be none. */
$function void ashlar_cover(ashlar_march_t *march, $read_PARAM, int z, int steps)
{
    march->z = z;
    march->y = march->begin[1] - steps * $y_radius;
    march->y_end = march->end[1] + steps * $y_radius;
    march->x_begin = march->begin[2] - steps * $x_radius;
    march->x_end = march->end[2] + steps * $x_radius;
    bool any = z >= march->begin[0] - steps * $z_radius;
#if !$wrap
    march->y = max(march->y, 0);
    march->y_end = min(march->y_end, ASHLAR_Y_EXTENT);
    march->x_begin = max(march->x_begin, 0);
    march->x_end = min(march->x_end, ASHLAR_X_EXTENT);
    any &= (uint)z < ASHLAR_Z_EXTENT;
#endif
    march->y_end = any ? march->y_end : march->y;
    march->real_z = ASHLAR_Z_BOUND(z);
}

$function void ashlar_fill_ends(const ashlar_march_t *march, $read_PARAM, local ashlar_cell_t *row)
{
#if !$wrap
    const int first = march->begin[2], extent = ASHLAR_X_EXTENT;
    $unroll for (int d = -$x_radius; d < $x_radius; d++) {
        const int x = d < 0 ? d : extent + d;
        if (d < 0 ? march->x_begin == 0 : march->x_end == extent)
#if $constant
            row[x - first] = $r_encode($r_constant);
#else
            row[x - first] = row[ASHLAR_X_BOUND(x) - first];
#endif
    }
#endif
}

$function void ashlar_start(ashlar_march_t *march, ASHLAR_PAIR_PARAM)
{
    const int edges[] = {$w_edges.s0, $w_edges.s1, $w_edges.s2};
    const int extents[] = {ASHLAR_Z_EXTENT, ASHLAR_Y_EXTENT, ASHLAR_X_EXTENT};
    $unroll for (int i = 0; i < 3; i++) {
        march->begin[i] = (int)get_group_id(2 - i) * edges[i];
        march->end[i] = min(march->begin[i] + edges[i], extents[i]);
    }
    march->front = march->begin[0] - $depth * $z_radius;
#if $constant
    for (int x = 0; x < $w_edges.s3; x++)
        $w_planes[x] = $r_encode($r_constant);
#endif
}

/* Copies a plane into the first level's ring. */
$function int ashlar_turn(ashlar_march_t *march, ASHLAR_PAIR_PARAM)
{
    ashlar_cover(march, $r_ARGUMENTS, march->front, $depth);
    const int z = march->real_z, first = march->begin[2];
    const int runs_begin = (max(march->x_begin, 0) + $x_cells - 1) & -$x_cells;
    const int runs_end = min(march->x_end, ASHLAR_X_EXTENT) & -$x_cells;
    const int skipped = max(runs_end - runs_begin, 0);
    for (; march->y < march->y_end; march->y++) {
        local ashlar_cell_t *row = ashlar_row(march, $w_ARGUMENTS, 0, march->z, march->y);
        const int y = ASHLAR_Y_BOUND(march->y);
        for (int x = runs_begin; x < runs_end; x += $x_cells)
            *(local ashlar_run_t *)(row + (x - first)) =
                *(global const ashlar_run_t *)ashlar_from($r_ARGUMENTS, z, y, x);
        _Pragma("nounroll") for (int k = march->x_begin; k < march->x_end - skipped; k++) {
            const int x = k < runs_begin ? k : k + skipped;
            row[x - first] = *ashlar_from($r_ARGUMENTS, z, y, ASHLAR_X_BOUND(x));
        }
        ashlar_fill_ends(march, $r_ARGUMENTS, row);
    }
    return 0;
}

/* Finds the rows that the body reads, and gives the first cell. */
$function int ashlar_open(ashlar_march_t *march, ASHLAR_PAIR_PARAM, int level)
{
    march->real_y = ASHLAR_Y_BOUND(march->y);
    $unroll for (int i = 0; i < ASHLAR_RING; i++)
        $unroll for (int j = 0; j < ASHLAR_SPAN; j++) {
            int z = march->z + i - $z_radius, y = march->y + j - $y_radius;
#if $reflects
            z = ASHLAR_Z_BOUND(z);
            y = ASHLAR_Y_BOUND(y);
#endif
            march->rows[i][j] = ashlar_row(march, $w_ARGUMENTS, level, z, y);
#if $constant
            if ((uint)z >= ASHLAR_Z_EXTENT || (uint)y >= ASHLAR_Y_EXTENT)
                march->rows[i][j] = $w_planes + $x_margin;
#endif
        }
    return march->x_begin - march->begin[2];
}

$function ashlar_visit_t ashlar_visit_in(ashlar_march_t *march, $read_PARAM, int level, int number)
{
    int x = march->begin[2] + number;
#if $wrap
    x += x < 0 ? ASHLAR_X_EXTENT : x >= ASHLAR_X_EXTENT ? -ASHLAR_X_EXTENT : 0;
#endif
    march->result.set = 0;
    return ashlar_visit_at(true, march->real_z, march->real_y, x, level, number);
}

$function ashlar_cell_t ashlar_tap(const ashlar_march_t *march, ashlar_visit_t visit, int dz, int dy,
                                   int dx)
{
    return march->rows[$z_radius + dz][$y_radius + dy][(long)visit.number + dx];
}

// A compiler knows that a private row overlaps none of those that are read.
$function void ashlar_keep(const ashlar_march_t *march, ashlar_cell_t *kept, int number)
{
    kept[(long)number + $x_margin] = march->result.value;
}

/* Hands a row on to the next level, or to memory. */
$function void ashlar_close(const ashlar_march_t *march, ASHLAR_PAIR_PARAM, const ashlar_cell_t *kept,
                            int level)
{
    const int first = march->begin[2];
    kept += $x_margin;
    if (level < $depth - 1) {
        local ashlar_cell_t *row = ashlar_row(march, $w_ARGUMENTS, level + 1, march->z, march->y);
        for (int k = (march->x_begin - first) & -$x_cells; k < march->x_end - first; k += $x_cells)
            *(local ashlar_run_t *)(row + k) = *(const ashlar_run_t *)(kept + k);
        ashlar_fill_ends(march, $r_ARGUMENTS, row);
        return;
    }
    int x = first;
    for (; x < (march->x_end & -$x_cells); x += $x_cells)
        *(global ashlar_run_t *)ashlar_to($w_ARGUMENTS, march->z, march->y, x) =
            *(const ashlar_run_t *)(kept + (x - first));
    _Pragma("nounroll") for (; x < march->x_end; x++)
        *ashlar_to($w_ARGUMENTS, march->z, march->y, x) = kept[x - first];
}

#define $a_FOREACH($c) \
    for (ashlar_march_t ashlar_march, *ashlar_more = &ashlar_march; ashlar_more;) \
    for (ashlar_cell_t ashlar_kept[$row_limit] __attribute__((aligned(64))); ashlar_more; ashlar_more = 0) \
    for (ashlar_start(&ashlar_march, ASHLAR_PAIR); \
         ashlar_march.front < ashlar_march.end[0] + $depth * $z_radius; ashlar_march.front++) \
    _Pragma("nounroll") for (int ashlar_level = ashlar_turn(&ashlar_march, ASHLAR_PAIR); \
                             ashlar_level < $depth; ashlar_level++) \
    for (ashlar_cover(&ashlar_march, $r_ARGUMENTS, ashlar_march.front - (ashlar_level + 1) * $z_radius, \
                      $depth - 1 - ashlar_level); \
         ashlar_march.y < ashlar_march.y_end; \
         ashlar_close(&ashlar_march, ASHLAR_PAIR, ashlar_kept, ashlar_level), ashlar_march.y++) \
    for (int ashlar_k = ashlar_open(&ashlar_march, ASHLAR_PAIR, ashlar_level); \
         ashlar_k < ashlar_march.x_end - ashlar_march.begin[2]; \
         ashlar_keep(&ashlar_march, ashlar_kept, ashlar_k++)) \
    for (ashlar_visit_t ashlar_next = ashlar_visit_in(&ashlar_march, $r_ARGUMENTS, ashlar_level, ashlar_k); \
         ashlar_next.on; ashlar_next.on = 0, ashlar_expect($w_astray, ashlar_march.result.set)) \
