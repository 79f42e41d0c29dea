// Tallies: folding values into them, merging them, and the answers that they give.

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
    return (a $extreme b) | (differs(a, a) & !differs(b, b));
}
#endif
#if $positions

$function bool comes_before($total a, long a_index, $total b, long b_index)
{
    return beats(a, b) | (!beats(b, a) & (a_index < b_index));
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
    a.index = comes_before(b.value, b.index, a.value, a.index) ? b.index : a.index;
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

// An item's tallies lie field by field, so that a CPU's compiler folds a run in vectors.
#define SLOTS $slots
typedef struct {
#if !$identity
    uint count[SLOTS];
#endif
#if $moments
    /* Distances from the first value lose nothing to a large mean. */
    ashlar_real_t shift[SLOTS], sum[SLOTS], squares[SLOTS];
#else
    $total value[SLOTS];
#endif
#if $positions
    long index[SLOTS];
#endif
} slots_t;

// Where no answer needs the count, it stays 1, and the value starts as one that changes nothing.
$function void clear_slots(slots_t *slots)
{
    *slots = (slots_t){0};
#if $identity
    for (int slot = 0; slot < SLOTS; slot++)
        slots->value[slot] = $identity;
#endif
}

$function void absorb(slots_t *slots, int slot, ashlar_result_t value, long index)
{
#if $identity
    const bool first = false;
#else
    const bool first = slots->count[slot]++ == 0;
#endif
#if $moments
    slots->shift[slot] = first ? value : slots->shift[slot];
    const ashlar_real_t distance = value - slots->shift[slot];
    slots->sum[slot] += distance;
    slots->squares[slot] += distance * distance;
#endif
#if $adds
    slots->value[slot] += value;
#endif
#if $extreme
    const $total held = slots->value[slot];
#if $positions
    const long held_index = slots->index[slot];
    const bool better = first | comes_before(value, index, held, held_index);
    slots->index[slot] = better ? index : held_index;
#else
    const bool better = first | (value $extreme held) | differs(value, value);
#endif
    slots->value[slot] = better ? value : held;
#endif
#if $reduce
    slots->value[slot] = first ? value : join(slots->value[slot], value);
#endif
}

$function tally_t settle(const slots_t *slots, int slot)
{
#if $moments
    const ashlar_real_t offset = slots->sum[slot] / max(slots->count[slot], 1u);
    const ashlar_real_t squares = slots->squares[slot] - slots->sum[slot] * offset;
    return (tally_t){slots->count[slot], slots->shift[slot], offset, squares < 0 ? 0 : squares};
#else
#if $positions
    return (tally_t){slots->count[slot], slots->value[slot], slots->index[slot]};
#else
#if $identity
    return (tally_t){1, slots->value[slot]};
#else
    return (tally_t){slots->count[slot], slots->value[slot]};
#endif
#endif
#endif
}

/* Of so many items that lie `step` apart, the first gets the tally of all. The order is fixed, so
 * runs repeat bit for bit. */
$function tally_t merge_items(tally_t own, local tally_t *shared, uint count, uint step, uint turn)
{
#if !$serial
    for (uint others = count / 2; others > 0; others /= 2) {
        if (turn >= others && turn < 2 * others)
            shared[ITEM] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (turn < others)
            own = merge(own, shared[ITEM + others * step]);
    }
#endif
    return own;
}

// A device's tallies are a flag for a cell with no elements, then the running one of each cell of
// the result, and from `partial` on those of a batch: `cells` for each of its slices.
typedef struct {
    long cells, partial, first_running, first_answer, answers, fresh;
    /* Of those cells, and of the running tallies; along a reduced axis, of positions. */
    long extent[$rank], stride[$rank];
} merging_t;

$function void answer(global uchar *tallies, global $answer_type *answers, long place, tally_t all)
{
#if $needs_cells
    if (!all.count)
        atomic_or((global int *)tallies, 1);
#endif
    answers[place] = $answer;
}

/* Merges slices into the running tallies, or with those into the answers. */
kernel void merge_tallies(global uchar *tallies, global $answer_type *answers, const merging_t merging,
                          uint slices, uint sharers, uint turns)
{
    local tally_t shared[$group_items];
    const uint side_by_side = ITEMS / sharers, sharer = ITEM / side_by_side;
#if $serial
    for (uint cell = get_group_id(0) * turns, end = min(cell + turns, (uint)merging.cells); cell < end; cell++) {
#else
    {
        const uint cell = get_group_id(0) * side_by_side + ITEM % side_by_side;
#endif
        tally_t all = {0};
        for (uint slice = sharer; slice < slices && cell < merging.cells; slice += sharers)
            all = merge(all, TALLY(tallies, merging.partial + slice * merging.cells + cell));
        all = merge_items(all, shared, sharers, side_by_side, sharer);
        if (sharer == 0 && cell < merging.cells) {
            long running = merging.first_running;
#if $reduced
            uint rest = cell;
            UNROLL for (int axis = $rank - 1; axis >= 0; axis--)
                if (KEPT_AXES >> axis & 1) {
                    running += rest % (uint)merging.extent[axis] * merging.stride[axis];
                    rest /= (uint)merging.extent[axis];
                }
#endif
            if (!merging.fresh)
                all = merge(TALLY(tallies, running), all);
            if (merging.answers)
                answer(tallies, answers, merging.first_answer + cell, all);
            else
                TALLY(tallies, running) = all;
        }
    }
}
