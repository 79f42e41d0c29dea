// Folds a batch's values into tallies: for each unit one, or for each slice those of its cells.
#if $vector_values

// A CPU's compiler finds this vector by itself only in the simplest loops.
#define ABSORB_RUN(test, unused) \
    { \
        $total values[LANES]; \
        UNROLL for (int lane = 0; lane < LANES; lane++) \
            values[lane] = $identity; \
        FOR_LANES(test, values[lane] = value) \
        const ${total}16 run = vload16(0, values), held = vload16(0, slots.value + slot); \
#if $adds
        vstore16(held + run, 0, slots.value + slot); \
#else
#if $of_floats
        vstore16(((run $extreme held) | (run != run)) ? run : held, 0, slots.value + slot); \
#else
        vstore16(run $extreme held ? run : held, 0, slots.value + slot); \
#endif
#endif
    }
#else
#if !$vector_moments
#define ABSORB_RUN FOR_LANES
#endif
#endif
#if $reduced

/* By the axes that are reduced, as NumPy's argmin counts along one. */
$function long position_of(const merging_t merging, ashlar_spot_t spot)
{
    long position = 0;
    position += REDUCED_AXES >> $i & 1 ? spot.at[$i] * merging.stride[$i] : 0;
    return position;
}

$function long cell_of(const plan_t plan, const merging_t merging, ashlar_spot_t spot)
{
    long cell = 0;
    cell = KEPT_AXES >> $i & 1 ? cell * merging.extent[$i] + (spot.at[$i] - plan.begin[$i]) : cell;
    return cell;
}

#if $serial
#define FOR_OWN_LANES for (int lane = 0; lane < LANES; lane++)
#else
#define FOR_OWN_LANES UNROLL for (int lane = 0; lane < LANES; lane++)
#endif

/* On a GPU, an index that is not constant would put the tallies in memory. */
$function tally_t pick(const tally_t *own, int wanted)
{
#if $serial
    return own[wanted];
#else
    tally_t one = own[0];
    FOR_OWN_LANES
        one = lane == wanted ? own[lane] : one;
    return one;
#endif
}

// The loop skips lanes by its step: with its barriers under a test, PoCL gave wrong answers.
#define NEXT_KEPT(lane) (((lane | $reduced_lanes) + 1) & ~$reduced_lanes)
#define DELIVER \
    { \
        tally_t own[LANES]; \
        FOR_OWN_LANES \
            own[lane] = settle(&slots, slot + lane); \
        FOR_OWN_LANES \
            if (lane & $reduced_lanes) \
                own[lane & ~$reduced_lanes] = merge(own[lane & ~$reduced_lanes], own[lane]); \
        _Pragma("unroll 1") for (int lane = 0; lane < LANES; lane = NEXT_KEPT(lane)) { \
            const tally_t all = merge_items(pick(own, lane), shared, 1 << shares.sharer_bits, \
                                            sharer_step(shares), sharer_of(shares)); \
#if !$serial
            barrier(CLK_LOCAL_MEM_FENCE); \
#endif
            const ashlar_spot_t spot = spot_of(at, lane); \
            const long cell = cell_of(plan, merging, spot); \
            if (present && !sharer_of(shares) && lies_within(plan, KEPT_AXES, spot, spot)) { \
                if (merging.answers && shares.slice_runs == shares.reduced_runs) \
                    answer(tallies, answers, merging.first_answer + cell, all); \
                else \
                    TALLY(tallies, merging.partial + slice_of(shares) * merging.cells + cell) = all; \
            } \
        } \
    }

kernel void tally_cells(PARAMS, const ashlar_shares_t shares, global uchar *tallies,
                        global $answer_type *answers, const merging_t merging)
{
    local tally_t shared[$group_items];
    slots_t slots;
    FOR_SHARE(clear_slots(&slots), ABSORB_RUN,
              absorb(&slots, slot + lane, value, position_of(merging, spot_of(at, lane))), DELIVER)
}
#else
#if $vector_moments

// A CPU's compiler does not vectorise the moments by itself. A cell that is not kept counts as the
// first that is, which adds nothing to either sum. Eight lanes of sums fit its registers.
#define ABSORB_RUN(test, nothing) \
    { \
        ashlar_result_t values[LANES]; \
        int kept[LANES] = {0}; \
        UNROLL for (int lane = 0; lane < LANES; lane++) \
            values[lane] = first; \
        FOR_LANES(test, values[lane] = value; kept[lane] = 1) \
        const ${real}16 distance = convert_${real}16(vload16(0, values)) - shift; \
        count += vload8(0, kept) + vload8(1, kept); \
        sum += distance.lo + distance.hi; \
        squares += distance.lo * distance.lo + distance.hi * distance.hi; \
    }

$function ashlar_result_t first_kept(PARAMS)
{
    for (number_t run = unit_begin(plan) / LANES; run * LANES < unit_end(plan); run++) {
        const ashlar_run_t at = seek(plan, run);
        ashlar_result_t value;
        for (int lane = 0; lane < LANES; lane++)
            if (has_cell(plan, at, lane) && take(PASS, at, lane, &value))
                return value;
    }
    return 0;
}

$function void absorb_unit(PARAMS, slots_t *slots)
{
    const ashlar_result_t first = first_kept(PASS);
    const ashlar_real_t shift = first;
    ${real}8 sum = 0, squares = 0;
    int8 count = 0;
    FOR_UNIT_RUNS(ABSORB_RUN, )
    vstore8(as_uint8(count), 0, slots->count);
    vstore8((${real}8)shift, 0, slots->shift);
    vstore8(sum, 0, slots->sum);
    vstore8(squares, 0, slots->squares);
}
#endif

kernel void tally_cells(PARAMS, global uchar *tallies, global $answer_type *answers,
                        const merging_t merging)
{
    local tally_t shared[$group_items];
    slots_t slots;
    clear_slots(&slots);
#if $vector_moments
    absorb_unit(PASS, &slots);
#else
    const int slot = 0;
    FOR_UNIT_RUNS(ABSORB_RUN, absorb(&slots, (slot + lane) % SLOTS, value, row_major_index(plan, spot_of(at, lane))))
#endif
    tally_t own = settle(&slots, 0);
    UNROLL for (int other = 1; other < SLOTS; other++)
        own = merge(own, settle(&slots, other));
    own = merge_items(own, shared, ITEMS, 1, ITEM);
    if (ITEM == 0)
        TALLY(tallies, merging.partial + get_group_id(0)) = own;
}
#endif
