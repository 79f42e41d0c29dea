// Folds values into a tally for each group, and tallies into one.

typedef struct {
    long count;
#if $moments
    /* The mean is shift + offset, and `squares` sums the squared distances from it. */
    ashlar_real_t shift, offset, squares;
#else
    $total value;
#endif
#if $positions
    long index;
#endif
} tally_t;

#define TALLY(tallies, number) (*(global tally_t *)((tallies) + (number) * $tally_bytes))
#if $extreme

/* Comparing an integer with itself outright draws a warning, which PoCL prints. */
$function bool differs($total a, $total b)
{
    return a != b;
}

/* A NaN beats every number. */
$function bool beats($total a, $total b)
{
    return a $extreme b || (differs(a, a) && !differs(b, b));
}
#endif
#if $reduce

$function $total join(const $total a, const $total b)
{
    return (
#line 1 "$step_name"
$reduce
#line 1 "<aggregate>"
#if $of_bools
    ) != 0;
#else
    );
#endif
}
#endif

$function tally_t merge(tally_t a, tally_t b)
{
#if $sums
    a.value += b.value;
#else
    if (!a.count || !b.count)
        return a.count ? a : b;
#endif
#if $moments
    const ashlar_real_t distance = (b.shift - a.shift) + (b.offset - a.offset);
    const ashlar_real_t share = (ashlar_real_t)b.count / (a.count + b.count);
    a.offset += distance * share;
    a.squares += b.squares + distance * distance * share * a.count;
#endif
#if $positions
    if (beats(b.value, a.value) || (!beats(a.value, b.value) && b.index < a.index))
        a.index = b.index;
#endif
#if $extreme
    a.value = beats(b.value, a.value) ? b.value : a.value;
#endif
#if $reduce
    a.value = join(a.value, b.value);
#endif
    a.count += b.count;
    return a;
}

// A CPU has a tally for each lane, which its compiler can then keep in vectors.
#define TALLIES $tallies
typedef struct {
#if $moments
    /* Distances from the first value lose nothing to a large mean. */
    ashlar_real_t shift, count[TALLIES], sum[TALLIES], squares[TALLIES];
#else
    tally_t tally[TALLIES];
#endif
} lanes_t;

$function void absorb(lanes_t *lanes, int lane, ashlar_result_t value, long index)
{
#if $moments
    lanes->shift = lanes->count[lane] == 0 ? value : lanes->shift;
    const ashlar_real_t distance = value - lanes->shift;
    lanes->count[lane] += 1;
    lanes->sum[lane] += distance;
    lanes->squares[lane] += distance * distance;
#else
    tally_t one = {1};
#if !$counts
    one.value = value;
#endif
#if $positions
    one.index = index;
#endif
    lanes->tally[lane] = merge(lanes->tally[lane], one);
#endif
}
#if $vector_moments

// A CPU's compiler does not vectorise the moments by itself. A cell that is not kept counts as the
// first that is, which adds nothing to either sum. Eight lanes of sums fit its registers.
#define ABSORB_RUN(test) \
    { \
        ashlar_result_t values[LANES]; \
        int kept[LANES] = {0}; \
        UNROLL for (int lane = 0; lane < LANES; lane++) \
            values[lane] = first; \
        FOR_LANES(test, values[lane] = value; kept[lane] = 1) \
        const ${real}16 distance = convert_${real}16(vload16(0, values)) - lanes->shift; \
        count += vload8(0, kept) + vload8(1, kept); \
        sum += distance.lo + distance.hi; \
        squares += distance.lo * distance.lo + distance.hi * distance.hi; \
    }

$function void absorb_unit(PARAMS, lanes_t *lanes)
{
    const number_t end = unit_end(plan);
    ashlar_result_t first = 0;
    number_t at = unit_begin(plan);
    while (at < end && !take(PASS, at / LANES, at % LANES, seek(plan, at), &first))
        at++;
    lanes->shift = first;
    ${real}8 sum = 0, squares = 0;
    int8 count = 0;
    number_t run = at / LANES;
    for (; run < end / LANES; run++)
        ABSORB_RUN(true)
    if (run * LANES < end)
        ABSORB_RUN(run * LANES + lane < end)
    vstore8(convert_${real}8(count), 0, lanes->count);
    vstore8(sum, 0, lanes->sum);
    vstore8(squares, 0, lanes->squares);
}
#endif

$function tally_t settle(const lanes_t *lanes, int lane)
{
#if $moments
    const ashlar_real_t offset = lanes->sum[lane] / max(lanes->count[lane], (ashlar_real_t)1);
    const ashlar_real_t squares = lanes->squares[lane] - lanes->sum[lane] * offset;
    return (tally_t){lanes->count[lane], lanes->shift, offset, squares < 0 ? 0 : squares};
#else
    return lanes->tally[lane];
#endif
}

/* The first item gets the group's tally. The order is fixed, so runs repeat bit for bit. */
$function tally_t merge_group(tally_t own, local tally_t *shared)
{
#if !$loops
    for (uint others = ITEMS / 2; others > 0; others /= 2) {
        if (ITEM >= others && ITEM < 2 * others)
            shared[ITEM] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ITEM < others)
            own = merge(own, shared[ITEM + others]);
    }
#endif
    return own;
}

kernel void tally_units(PARAMS, global uchar *tallies)
{
    local tally_t shared[$group_items];
    lanes_t lanes = {0};
#if $vector_moments
    absorb_unit(PASS, &lanes);
#else
    FOR_UNIT(absorb(&lanes, lane % TALLIES, value, row_major_index(plan, cursor)))
#endif
    tally_t own = settle(&lanes, 0);
    _Pragma("unroll") for (int lane = 1; lane < TALLIES; lane++)
        own = merge(own, settle(&lanes, lane));
    own = merge_group(own, shared);
    if (ITEM == 0)
        TALLY(tallies, get_group_id(0) + 2) = own;
}

/* Merges `count` tallies from the third on into the first, and puts its result in the second. */
kernel void merge_tallies(global uchar *tallies, uint count)
{
    local tally_t shared[$group_items];
    tally_t all = {0};
    for (uint number = ITEM; number < count; number += ITEMS)
        all = merge(all, TALLY(tallies, number + 2));
    all = merge_group(all, shared);
    if (ITEM == 0) {
        TALLY(tallies, 0) = all;
        *(global $answer_type *)(tallies + $tally_bytes) = $answer;
    }
}
