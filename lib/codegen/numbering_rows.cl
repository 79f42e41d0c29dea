// The walk by numbers on a CPU: a group is one item, which steps from block to block.

#define ITEMS 1
#define ITEM 0
#if $one_lane
#define BY_RUNS
#else
/* A run is the vector. Across runs, the compiler would gather. */
#define BY_RUNS _Pragma("clang loop vectorize(disable)")
#endif
#if $reduced

$function uint sharer_step(const ashlar_shares_t shares)
{
    return 1;
}

$function uint sharer_of(const ashlar_shares_t shares)
{
    return 0;
}

/* So many runs from `at` on. The whole ones of a row have a loop of their own, or the compiler would
 * share code with the others, and no longer vectorise it. */
#define FOR_RUNS(axes, runs, slots_a_run, each, body) \
    for (number_t left = runs; left > 0; at = next_along(plan, axes, at)) { \
        const $coord room = (plan.end[$row_axis] - at.corner.at[$row_axis]) / $row_edge; \
        const number_t whole = is_whole(plan, at) ? min((number_t)room, left) : 0; \
        BY_RUNS for (number_t k = 0; k < whole; k++, at.corner.at[$row_axis] += $row_edge, slot += slots_a_run) \
            each(true, body) \
        if (whole) { \
            at.corner.at[$row_axis] -= $row_edge; \
        } else { \
            each(has_cell(plan, at, lane), body) \
            slot += slots_a_run; \
        } \
        left -= max(whole, (number_t)1); \
    }

/* As in numbering_items.cl, for several strips in turn. */
#define FOR_SHARE(clear, each, body, deliver) \
    for (number_t turn = 0; turn < shares.turns; turn++) { \
        const number_t first = (get_group_id(0) % shares.slice_groups * shares.turns + turn) * $strip; \
        if (first >= shares.kept_runs) \
            break; \
        const int strip_runs = $strip > 1 ? min(shares.kept_runs - first, (long)$strip) : 1; \
        const bool present = true; \
        ashlar_run_t start = seek_along(plan, KEPT_AXES, first, (ashlar_run_t){0}); \
        ashlar_run_t at = start = seek_along(plan, REDUCED_AXES, slice_begin(shares), start); \
        int slot = 0; \
        clear; \
#if $folds_rows
        FOR_RUNS(REDUCED_AXES, slice_end(shares) - slice_begin(shares), 0, each, body) \
#else
        for (number_t rows = slice_end(shares) - slice_begin(shares); rows > 0; rows--, slot = 0) { \
            FOR_RUNS(KEPT_AXES, strip_runs, LANES, each, body) \
            at = start = next_along(plan, REDUCED_AXES, start); \
        } \
#endif
        for (at = start; slot < strip_runs * LANES; slot += LANES, at = next_along(plan, KEPT_AXES, at)) \
            deliver; \
    }
#else
#if !$flat

$function bool is_whole_block(const plan_t plan, ashlar_run_t at)
{
    const ashlar_run_t last = {at.corner, BLOCK_RUNS - 1};
    return lies_within(plan, ALL_AXES, at.corner, spot_of(last, LANES - 1));
}

#define FOR_UNIT_RUNS(each, body) \
    { \
        ashlar_run_t at = seek(plan, unit_begin(plan) / LANES); \
        for (number_t left = (unit_end(plan) - unit_begin(plan)) >> $block_bits; left > 0; left--) { \
            const bool whole = is_whole_block(plan, at); \
#if $one_lane
            if (whole) \
                for (at.run = 0; at.run < BLOCK_RUNS; at.run++) \
                    each(true, body) \
            else \
                for (at.run = 0; at.run < BLOCK_RUNS; at.run++) \
                    each(has_cell(plan, at, lane), body) \
#else
            for (at.run = 0; at.run < BLOCK_RUNS; at.run++) { \
                BY_RUNS for (; at.run < BLOCK_RUNS && (whole || is_whole(plan, at)); at.run++) \
                    each(true, body) \
                if (at.run < BLOCK_RUNS && lies_within(plan, ALL_AXES, spot_of(at, LANES - 1), spot_of(at, 0))) \
                    each(has_cell(plan, at, lane), body) \
            } \
#endif
            at = next_block(plan, at); \
        } \
    }
#endif
#endif
