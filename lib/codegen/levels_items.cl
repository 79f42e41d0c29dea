// A pass for GPUs. For each level, an item keeps its box of a few planes in registers, and the rim
// round it, which it gets through local memory. What the body never reads is compiled away.
// A box lies all inside the array or all outside. One outside has the coordinates of one inside.

enum {
    ASHLAR_ITEMS = $y_items * $x_items,
    ASHLAR_CELLS = $y_cells * $x_cells,
    ASHLAR_ROWS = $y_cells + 2 * $y_radius,
    ASHLAR_COLUMNS = $x_cells + 2 * $x_radius,
    /* The plane that gets its rim must have been computed before this turn. */
#if $diagonal
    ASHLAR_RIMMED = 2 * $z_radius,
    ASHLAR_LAG = $z_radius + 1,
#else
    ASHLAR_RIMMED = $z_radius,
    ASHLAR_LAG = $z_radius ? $z_radius : 1,
#endif
    ASHLAR_NEWEST = $z_radius + ASHLAR_LAG
};

typedef union {
    $word bits;
    ashlar_cell_t cells[$x_cells];
} ashlar_vector_t;

typedef struct {
    int z, begin, end; /* the plane that enters the first level, and those that the group stores */
    int top, left;     /* of the box, in the tile */
    int y, x;          /* ...and in the array */
    int inside;
    int row_place[ASHLAR_ROWS], column_place[ASHLAR_COLUMNS]; /* in local memory */
    ashlar_result_t result;
    $word ahead[$y_cells];
    ashlar_cell_t last[$x_cells];
    ashlar_cell_t planes[$depth][ASHLAR_NEWEST + 1][ASHLAR_ROWS][ASHLAR_COLUMNS];
} ashlar_march_t;

$function bool ashlar_is_own(int row, int column)
{
    return (uint)(row - $y_radius) < $y_cells && (uint)(column - $x_radius) < $x_cells;
}

$function int ashlar_plane(const ashlar_march_t *march, int level)
{
    return march->z - (level + 1) * ASHLAR_LAG;
}

$function void ashlar_fetch(ashlar_march_t *march, $read_PARAM, int z)
{
    z = ASHLAR_Z_BOUND(z);
    $unroll for (int j = 0; j < $y_cells; j++)
        march->ahead[j] = *(global const $word *)ashlar_from($r_ARGUMENTS, z, march->y + j, march->x);
}

// Items that are neighbours use neighbouring banks.
$function void ashlar_find_rim(ashlar_march_t *march, $read_PARAM, int y, int x)
{
    $unroll for (int j = -$y_radius; j < $y_cells + $y_radius; j++) {
        int row = march->top + j;
#if $reflects
        row += ASHLAR_Y_BOUND(y + j) - (y + j);
#endif
        const uint at = clamp(row, 0, $y_items * $y_cells - 1);
        march->row_place[j + $y_radius] = (uint)j < $y_cells
            ? j * $x_cells * ASHLAR_ITEMS + (uint)march->top / $y_cells * $x_items
            : at % $y_cells * $x_cells * ASHLAR_ITEMS + at / $y_cells * $x_items;
    }
    $unroll for (int k = -$x_radius; k < $x_cells + $x_radius; k++) {
        int column = march->left + k;
#if $reflects
        column += ASHLAR_X_BOUND(x + k) - (x + k);
#endif
        const uint at = clamp(column, 0, $x_items * $x_cells - 1);
        march->column_place[k + $x_radius] = (uint)k < $x_cells
            ? k * ASHLAR_ITEMS + (uint)march->left / $x_cells
            : at % $x_cells * ASHLAR_ITEMS + at / $x_cells;
    }
}

$function void ashlar_start(ashlar_march_t *march, ASHLAR_PAIR_PARAM)
{
    march->top = (uint)get_local_id(0) / $x_items * $y_cells;
    march->left = (uint)get_local_id(0) % $x_items * $x_cells;
    const int y = (int)get_group_id(1) * $w_edges.s1 - $y_margin + march->top;
    const int x = (int)get_group_id(0) * $w_edges.s2 - $x_margin + march->left;
    march->y = ASHLAR_Y_BOUND(y) & -$y_cells;
    march->x = ASHLAR_X_BOUND(x) & -$x_cells;
    march->inside = ((uint)y < ASHLAR_Y_EXTENT) & ((uint)x < ASHLAR_X_EXTENT);
    march->begin = (int)get_group_id(2) * $w_edges.s0;
    march->end = min(march->begin + $w_edges.s0, ASHLAR_Z_EXTENT);
    march->z = march->begin - $depth * $z_radius;
    ashlar_find_rim(march, $r_ARGUMENTS, y, x);
    ashlar_fetch(march, $r_ARGUMENTS, march->z);
    $unroll for (int level = 0; level < $depth; level++)
        $unroll for (int plane = 0; plane <= ASHLAR_NEWEST; plane++)
            $unroll for (int j = 0; j < ASHLAR_ROWS; j++)
                $unroll for (int k = 0; k < ASHLAR_COLUMNS; k++)
                    march->planes[level][plane][j][k] = 0;
}

$function void ashlar_enter(ashlar_march_t *march, $read_PARAM, int level, int j, int k,
                            ashlar_cell_t cell)
{
#if $constant
    if (!march->inside | ((uint)ashlar_plane(march, level - 1) >= ASHLAR_Z_EXTENT))
        cell = $r_encode($r_constant);
#endif
    march->planes[level][ASHLAR_NEWEST][j + $y_radius][k + $x_radius] = cell;
}

$function void ashlar_copy_plane(ashlar_march_t *march, int level, int to, int from, bool copies)
{
    $unroll for (int j = 0; j < ASHLAR_ROWS; j++)
        $unroll for (int k = 0; k < ASHLAR_COLUMNS; k++) {
            const ashlar_cell_t old = march->planes[level][to][j][k];
            const ashlar_cell_t other = march->planes[level][from][j][k];
            march->planes[level][to][j][k] = copies ? other : old;
        }
}

$function local ashlar_cell_t *ashlar_shared(const ashlar_march_t *march, $written_PARAM, int level,
                                             int row, int column)
{
    return $w_planes + level * ASHLAR_CELLS * ASHLAR_ITEMS +
           (march->row_place[row] + march->column_place[column]);
}

/* Moves every level on by a plane, and shows other items the cells that their rims need. */
$function int ashlar_turn(ashlar_march_t *march, ASHLAR_PAIR_PARAM)
{
    $unroll for (int level = 0; level < $depth; level++)
        $unroll for (int plane = 0; plane < ASHLAR_NEWEST; plane++)
            ashlar_copy_plane(march, level, plane, plane + 1, true);
    $unroll for (int j = 0; j < $y_cells; j++) {
        const ashlar_vector_t vector = {march->ahead[j]};
        $unroll for (int k = 0; k < $x_cells; k++)
            ashlar_enter(march, $r_ARGUMENTS, 0, j, k, vector.cells[k]);
    }
    ashlar_fetch(march, $r_ARGUMENTS, march->z + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    $unroll for (int level = 0; level < $depth; level++)
        $unroll for (int j = $y_radius; j < $y_radius + $y_cells; j++)
            $unroll for (int k = $x_radius; k < $x_radius + $x_cells; k++)
                if (!ashlar_is_own(j - $y_radius, k - $x_radius) ||
                    !ashlar_is_own(j + $y_radius, k + $x_radius))
                    *ashlar_shared(march, $w_ARGUMENTS, level, j, k) =
                        march->planes[level][ASHLAR_RIMMED][j][k];
    barrier(CLK_LOCAL_MEM_FENCE);
    return 0;
}

/* Gets a level's rim, and replaces its planes outside the array by those that they stand for. */
$function int ashlar_open(ashlar_march_t *march, ASHLAR_PAIR_PARAM, int level)
{
    $unroll for (int j = 0; j < ASHLAR_ROWS; j++)
        $unroll for (int k = 0; k < ASHLAR_COLUMNS; k++)
            if (!ashlar_is_own(j, k))
                march->planes[level][ASHLAR_RIMMED][j][k] =
                    *ashlar_shared(march, $w_ARGUMENTS, level, j, k);
#if $reflects
    const int z = ashlar_plane(march, level);
    if (z < $z_radius || z >= ASHLAR_Z_EXTENT - $z_radius)
        $unroll for (int d = -$z_radius; d <= $z_radius; d++)
            $unroll for (int other = 1 - $z_radius; other < $z_radius; other++)
                if (other * other < d * d)
                    ashlar_copy_plane(march, level, $z_radius + d, $z_radius + other,
                                      ASHLAR_Z_BOUND(z + d) == z + other);
#endif
    return 0;
}

/* A cell is left out if the tile lacks what it depends on. */
$function ashlar_visit_t ashlar_visit_in(ashlar_march_t *march, $read_PARAM, int level, int number)
{
    const int z = ashlar_plane(march, level), j = number / $x_cells, k = number % $x_cells;
    bool on = true;
#if $careful
    const int rows = (level + 1) * $y_radius, columns = (level + 1) * $x_radius;
    on &= z >= march->begin - ($depth - 1 - level) * $z_radius;
    on &= (uint)(march->top + j - rows) < $y_items * $y_cells - 2 * rows;
    on &= (uint)(march->left + k - columns) < $x_items * $x_cells - 2 * columns;
#if !$wrap
    on &= march->inside & ((uint)z < ASHLAR_Z_EXTENT);
#endif
#endif
    march->result = (ashlar_result_t){0};
    return ashlar_visit_at(on, ASHLAR_Z_BOUND(z), march->y + j, march->x + k, level, number);
}

$function ashlar_cell_t ashlar_tap(const ashlar_march_t *march, ashlar_visit_t visit, int dz, int dy,
                                   int dx)
{
    const int j = visit.number / $x_cells + $y_radius, k = visit.number % $x_cells + $x_radius;
    return march->planes[visit.level][$z_radius + dz][j + dy][k + dx];
}

$function void ashlar_keep(ashlar_march_t *march, ASHLAR_PAIR_PARAM, int level, int number)
{
    const int z = ashlar_plane(march, level), j = number / $x_cells, k = number % $x_cells;
    if (level < $depth - 1) {
        ashlar_enter(march, $r_ARGUMENTS, level + 1, j, k, march->result.value);
        return;
    }
    march->last[k] = march->result.value;
    if (k < $x_cells - 1)
        return;
    ashlar_vector_t vector;
    $unroll for (int lane = 0; lane < $x_cells; lane++)
        vector.cells[lane] = march->last[lane];
    if (march->inside & (z >= march->begin) & ((uint)(march->left - $x_margin) < $w_edges.s2) &
        ((uint)(march->top + j - $depth * $y_radius) < $w_edges.s1))
        *(global $word *)ashlar_to($w_ARGUMENTS, z, march->y + j, march->x) = vector.bits;
}

#define $a_FOREACH($c) \
    for (ashlar_march_t ashlar_march, *ashlar_more = &ashlar_march; ashlar_more; ashlar_more = 0) \
    for (ashlar_start(&ashlar_march, ASHLAR_PAIR); \
         ashlar_plane(&ashlar_march, $depth - 1) < ashlar_march.end; ashlar_march.z++) \
    $unroll for (int ashlar_level = ashlar_turn(&ashlar_march, ASHLAR_PAIR); ashlar_level < $depth; \
                 ashlar_level++) \
    $unroll for (int ashlar_k = ashlar_open(&ashlar_march, ASHLAR_PAIR, ashlar_level); \
                 ashlar_k < ASHLAR_CELLS; ashlar_keep(&ashlar_march, ASHLAR_PAIR, ashlar_level, ashlar_k++)) \
    for (ashlar_visit_t ashlar_next = ashlar_visit_in(&ashlar_march, $r_ARGUMENTS, ashlar_level, ashlar_k); \
         ashlar_next.on; ashlar_next.on = 0, ashlar_expect($w_astray, ashlar_march.result.set)) \
