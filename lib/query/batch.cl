// A batch's cells, numbered from 0. A group takes a unit of them, and an item a run of LANES at a time.
#define LANES $lanes
typedef $number number_t;
typedef struct {
    long cells, unit_cells, range_first, first[$operand_count];
    long origin[$rank], extent[$rank], stride[$rank];
} plan_t;
#define PARAMS $parameters const plan_t plan
#define PASS $arguments plan
#if $flat
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

typedef struct {
    $coord at[$rank];
} cursor_t;

$function cursor_t seek(const plan_t plan, number_t number)
{
    const int order[] = {$order};
    cursor_t cursor = {{0}};
#if !$flat
    _Pragma("unroll") for (int i = $rank - 1; i >= 0; i--) {
        const number_t extent = plan.extent[order[i]];
        cursor.at[order[i]] = plan.origin[order[i]] + (i ? number % extent : number);
        number /= extent;
    }
#endif
    return cursor;
}

$function cursor_t advance(const plan_t plan, cursor_t cursor)
{
    const int order[] = {$order};
#if !$flat
    _Pragma("unroll") for (int i = $rank - 1; i >= 0; i--) {
        if (++cursor.at[order[i]] < ($coord)(plan.origin[order[i]] + plan.extent[order[i]]))
            break;
        cursor.at[order[i]] = plan.origin[order[i]];
    }
#endif
    return cursor;
}

$function long row_major_index(const plan_t plan, cursor_t cursor)
{
    long index = 0;
    index += cursor.at[$i] * plan.stride[$i];
    return index;
}

#if !$flat
#define PLACE(array, slot) ashlar_##array##_locate(array##_PASS, $cursor)
#else
#if $aligned
// In this form alone the compiler sees that a run is one aligned vector.
#define PLACE(array, slot) (((ulong)plan.first[slot] / LANES + run) * LANES + lane)
#else
#define PLACE(array, slot) (plan.first[slot] + run * LANES + lane)
#endif
#endif

/* Runs the steps on the cell number `run * LANES + lane`, and returns whether it is kept. */
$function bool take(PARAMS, number_t run, int lane, cursor_t cursor, ashlar_result_t *value)
{
    return ashlar_evaluate($inputs$cursor, row_major_index(plan, cursor), value);
}

$function number_t unit_begin(const plan_t plan)
{
    return (number_t)get_group_id(0) * ((number_t)plan.unit_cells / LANES * LANES);
}

$function number_t unit_end(const plan_t plan)
{
    return min(unit_begin(plan) + (number_t)plan.unit_cells, (number_t)plan.cells);
}

#if $loops
#define ITEMS 1
#define ITEM 0
#else
#define ITEMS ((number_t)get_local_size(0))
#define ITEM ((number_t)get_local_id(0))
#endif

/* Runs `body` for each of the item's cells that is kept, with `run`, `lane`, `cursor` and
 * `value`. Whole runs have no test for the end, so that their loads can be joined. */
#define FOR_LANES(test, body) \
    { \
        cursor_t cursor = seek(plan, run * LANES); \
        UNROLL for (int lane = 0; lane < LANES; lane++) { \
            ashlar_result_t value; \
            if ((test) && take(PASS, run, lane, cursor, &value)) { \
                body; \
            } \
            cursor = advance(plan, cursor); \
        } \
    }
#define FOR_UNIT(body) \
    { \
        const number_t end = unit_end(plan); \
        number_t run = unit_begin(plan) / LANES + ITEM; \
        while (run + ($depth - 1) * ITEMS < end / LANES) \
            _Pragma("unroll") for (int turn = 0; turn < $depth; turn++, run += ITEMS) \
                FOR_LANES(true, body) \
        for (; run * LANES < end; run += ITEMS) \
            FOR_LANES(run * LANES + lane < end, body) \
    }
