// The walk by numbers on a GPU: neighbouring items take neighbouring runs.

#define ITEMS ((number_t)get_local_size(0))
#define ITEM ((number_t)get_local_id(0))
#if $reduced

/* The items that share a strip lie so far apart, which leaves a row to neighbours in either case. */
$function uint sharer_step(const ashlar_shares_t shares)
{
#if $folds_rows
    return 1;
#else
    return ITEMS >> shares.sharer_bits;
#endif
}

$function uint sharer_of(const ashlar_shares_t shares)
{
#if $folds_rows
    return ITEM & ((1 << shares.sharer_bits) - 1);
#else
    return ITEM / sharer_step(shares);
#endif
}

$function number_t strip_of(const ashlar_shares_t shares)
{
    const number_t strips = ITEMS >> shares.sharer_bits;
    const number_t first = (number_t)get_group_id(0) % (number_t)shares.slice_groups * strips;
#if $folds_rows
    return first + (ITEM >> shares.sharer_bits);
#else
    return first + (ITEM & (strips - 1));
#endif
}

/* Runs `clear`, then `each` with `body` for each run that the item folds, and then `deliver` for
 * each run `at` of its strip, which is `present` unless past the last. Its lanes start at `slot`. */
#define FOR_SHARE(clear, each, body, deliver) \
    { \
        const int slot = 0; \
        const bool present = strip_of(shares) < shares.kept_runs; \
        const number_t step = 1 << shares.sharer_bits, end = present ? slice_end(shares) : 0; \
        const ashlar_run_t kept = seek_along(plan, KEPT_AXES, strip_of(shares), (ashlar_run_t){0}); \
        ashlar_run_t at = kept; \
        clear; \
        for (number_t run = slice_begin(shares) + sharer_of(shares); run < end; run += $depth * step) { \
            bool whole = run + ($depth - 1) * step < end; \
            UNROLL for (int turn = 0; turn < $depth; turn++) \
                whole &= is_whole(plan, seek_along(plan, REDUCED_AXES, run + turn * step, kept)); \
            if (whole) \
                UNROLL for (int turn = 0; turn < $depth; turn++) { \
                    at = seek_along(plan, REDUCED_AXES, run + turn * step, kept); \
                    each(true, body) \
                } \
            else \
                for (number_t one = run; one < min(run + $depth * step, end); one += step) { \
                    at = seek_along(plan, REDUCED_AXES, one, kept); \
                    each(has_cell(plan, at, lane), body) \
                } \
        } \
        at = kept; \
        deliver; \
    }
#else
#if !$flat
#define FOR_UNIT_RUNS(each, body) \
    for (number_t run = unit_begin(plan) / LANES + ITEM; run < unit_end(plan) / LANES; run += ITEMS) { \
        const ashlar_run_t at = seek(plan, run); \
        FOR_RUN(each, body) \
    }
#endif
#endif
