// From numbers to cells, as numbering.h describes. A set of axes has a bit for each.

#define LANES $lanes
#define UNROLL _Pragma("unroll")
#define ALL_AXES ((1 << $rank) - 1)
typedef $number number_t;
typedef struct {
    long numbers, unit_numbers, first[$array_count], stride[$rank];
    $coord begin[$rank], end[$rank], corner[$rank], blocks[$rank];
} plan_t;

typedef struct {
    $coord at[$rank];
} ashlar_spot_t;

/* A block's corner, and which of its runs. */
typedef struct {
    ashlar_spot_t corner;
    number_t run;
} ashlar_run_t;

$function long row_major_index(const plan_t plan, ashlar_spot_t spot)
{
    long index = 0;
    index += spot.at[$i] * plan.stride[$i];
    return index;
}
#if $flat

$function ashlar_run_t seek(const plan_t plan, number_t run)
{
    return (ashlar_run_t){{{0}}, run};
}

$function ashlar_run_t next_block(const plan_t plan, ashlar_run_t at)
{
    return seek(plan, at.run + 1);
}

$function ashlar_spot_t spot_of(ashlar_run_t at, int lane)
{
    return at.corner;
}

$function bool has_cell(const plan_t plan, ashlar_run_t at, int lane)
{
    return at.run * LANES + lane < (number_t)plan.numbers;
}

$function bool is_whole(const plan_t plan, ashlar_run_t at)
{
    return at.run < (number_t)plan.numbers / LANES;
}
#else
#define BLOCK_RUNS ((1 << $block_bits) / LANES)

/* Moves to a block by its number among those along some axes. */
$function ashlar_run_t seek_along(const plan_t plan, uint axes, number_t block, ashlar_run_t at)
{
    const int order[] = {$order}, edge[] = {$edge};
    UNROLL for (int i = $rank - 1; i >= 0; i--)
        if (axes >> order[i] & 1) {
            const number_t blocks = plan.blocks[order[i]];
            axes ^= 1 << order[i];
            at.corner.at[order[i]] =
                plan.corner[order[i]] + ($coord)(axes ? block % blocks : block) * edge[order[i]];
            block /= blocks;
        }
    return at;
}

$function ashlar_run_t next_along(const plan_t plan, uint axes, ashlar_run_t at)
{
    const int order[] = {$order}, edge[] = {$edge};
    UNROLL for (int i = $rank - 1; i >= 0; i--)
        if (axes >> order[i] & 1) {
            if ((at.corner.at[order[i]] += edge[order[i]]) < plan.end[order[i]])
                break;
            at.corner.at[order[i]] = plan.corner[order[i]];
        }
    return at;
}

$function ashlar_run_t seek(const plan_t plan, number_t run)
{
    return seek_along(plan, ALL_AXES, run / BLOCK_RUNS, (ashlar_run_t){{{0}}, run % BLOCK_RUNS});
}

$function ashlar_run_t next_block(const plan_t plan, ashlar_run_t at)
{
    return next_along(plan, ALL_AXES, at);
}

/* Packs together the bits of a number that count along one axis. */
$function int gather_bits(int number, int bits)
{
    int packed = 0, count = 0;
    UNROLL for (int bit = 0; bit < $block_bits; bit++)
        if (bits >> bit & 1)
            packed |= number >> (bit - count) & 1 << count, count++;
    return packed;
}

$function ashlar_spot_t spot_of(ashlar_run_t at, int lane)
{
    at.corner.at[$i] += gather_bits((int)at.run * LANES, $axis_bits) + gather_bits(lane, $axis_bits);
    return at.corner;
}

/* Whether a box lies within the walk's along some axes. Where a block is one cell wide, all do. */
$function bool lies_within(const plan_t plan, uint axes, ashlar_spot_t low, ashlar_spot_t high)
{
    bool within = true;
    if ($edge > 1 && axes >> $i & 1) within &= (low.at[$i] >= plan.begin[$i]) & (high.at[$i] < plan.end[$i]);
    return within;
}

$function bool has_cell(const plan_t plan, ashlar_run_t at, int lane)
{
    return lies_within(plan, ALL_AXES, spot_of(at, lane), spot_of(at, lane));
}

$function bool is_whole(const plan_t plan, ashlar_run_t at)
{
    return lies_within(plan, ALL_AXES, spot_of(at, 0), spot_of(at, LANES - 1));
}
#endif

/* Runs `body` for each cell of the run `at` that `take` keeps, with `lane` and `value`. A whole run
 * has no `test`, so that its loads can be joined. */
#define FOR_LANES(test, body) \
    UNROLL for (int lane = 0; lane < LANES; lane++) { \
        ashlar_result_t value; \
        if ((test) && take(PASS, at, lane, &value)) { \
            body; \
        } \
    }

/* `each` is FOR_LANES, or a macro like it. */
#define FOR_RUN(each, body) \
    if (is_whole(plan, at)) { \
        each(true, body) \
    } else { \
        each(has_cell(plan, at, lane), body) \
    }
#if $reduced

// An item folds a strip of runs of the axes that are kept, over a slice of the runs of the others.
// Several items of a group may share that work.
#define REDUCED_AXES $reduced
#define KEPT_AXES (ALL_AXES & ~REDUCED_AXES)
typedef struct {
    long kept_runs, reduced_runs, slice_runs, slice_groups, sharer_bits, turns;
} ashlar_shares_t;

$function number_t slice_of(const ashlar_shares_t shares)
{
    return (number_t)get_group_id(0) / (number_t)shares.slice_groups;
}

$function number_t slice_begin(const ashlar_shares_t shares)
{
    return slice_of(shares) * (number_t)shares.slice_runs;
}

$function number_t slice_end(const ashlar_shares_t shares)
{
    return min(slice_begin(shares) + (number_t)shares.slice_runs, (number_t)shares.reduced_runs);
}
#else

// A group takes a unit of numbers.
$function number_t unit_begin(const plan_t plan)
{
    return (number_t)get_group_id(0) * ((number_t)plan.unit_numbers / LANES * LANES);
}

$function number_t unit_end(const plan_t plan)
{
    return min(unit_begin(plan) + (number_t)plan.unit_numbers, (number_t)plan.numbers);
}

#define FOR_UNIT(body) FOR_UNIT_RUNS(FOR_LANES, body)
#if $flat
#define FOR_UNIT_RUNS(each, body) \
    { \
        const number_t end = unit_end(plan); \
        ashlar_run_t at = seek(plan, unit_begin(plan) / LANES + ITEM); \
        while (at.run + ($depth - 1) * ITEMS < end / LANES) \
            UNROLL for (int turn = 0; turn < $depth; turn++, at.run += ITEMS) \
                each(true, body) \
        for (; at.run * LANES < end; at.run += ITEMS) \
            each(at.run * LANES + lane < end, body) \
    }
#endif
#endif
