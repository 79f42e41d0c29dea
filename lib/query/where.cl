// Counts the cells that each unit keeps, and then stores them from that unit's offset on.
#if !$serial

/* The sum of `own` over the items up to this one. shared[ITEMS - 1] then has the group's. */
$function ulong sum_so_far(ulong own, local ulong *shared)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = 1; span < ITEMS; span *= 4) {
        for (uint back = span; back < 4 * span; back += span)
            own += ITEM >= back ? shared[ITEM - back] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[ITEM] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return own;
}
#endif
#if !$stores

kernel void count_kept(PARAMS, global ulong *counts)
{
    uint kept = 0;
    FOR_UNIT(kept++)
#if !$serial
    local ulong shared[$group_items];
    kept = sum_so_far(kept, shared);
#endif
    if (ITEM == ITEMS - 1)
        counts[get_group_id(0)] = kept;
}
#else

$function void put(PARAMS, ashlar_out_index_t at, ashlar_result_t value)
{
    ashlar_out_put(out_PASS, at, value);
}
#if $serial

#define BLOCK (1 + 1020 / (int)sizeof(ashlar_result_t))

/* Every value is stored, and the next overwrites one that is not kept: a branch would guess wrong.
 * The values of a block are made first, so that the compiler cannot bring that branch back. */
kernel void store_kept(PARAMS, global const ulong *offsets)
{
    const ulong last = offsets[get_group_id(0) + 1];
    const number_t end = unit_end(plan);
    ulong at = offsets[get_group_id(0)];
    for (number_t begin = unit_begin(plan); begin < end && at < last; begin += BLOCK) {
        const int count = min(end - begin, (number_t)BLOCK);
        ashlar_run_t cell = seek(plan, begin);
        ashlar_result_t values[BLOCK];
        int kept[BLOCK];
        for (int k = 0; k < count; k++) {
            ashlar_result_t value = $zero;
            kept[k] = take(PASS, cell, 0, &value);
            values[k] = value;
            cell = next_block(plan, cell);
        }
        for (int k = 0; k < count && at < last; at += kept[k++])
            put(PASS, at, values[k]);
    }
}
#else

/* Four rounds share a scan, with 16 bits of it each. */
#define ROUNDS 4

$function uint take_round(PARAMS, number_t run, number_t end, ashlar_result_t *values)
{
    uint kept = 0;
    const ashlar_run_t at = seek(plan, run);
    if (run < end / LANES && is_whole(plan, at))
        FOR_LANES(true, values[lane] = value; kept |= 1 << lane)
    else
        FOR_LANES(run * LANES < end && has_cell(plan, at, lane), values[lane] = value; kept |= 1 << lane)
    return kept;
}

kernel void store_kept(PARAMS, global const ulong *offsets)
{
    local ulong shared[$group_items];
#if $staged
    local ashlar_result_t staged[ROUNDS * LANES * $group_items];
#endif
    const number_t end = unit_end(plan);
    ashlar_out_index_t at = offsets[get_group_id(0)];
    for (number_t begin = unit_begin(plan); begin < end; begin += ROUNDS * ITEMS * LANES) {
        ashlar_result_t values[ROUNDS][LANES];
        uint kept[ROUNDS];
        ulong own = 0;
        _Pragma("unroll") for (int round = 0; round < ROUNDS; round++) {
            const number_t run = begin / LANES + round * ITEMS + ITEM;
            kept[round] = take_round(PASS, run, end, values[round]);
            own |= (ulong)popcount(kept[round]) << 16 * round;
        }
        const ulong before = sum_so_far(own, shared) - own, all = shared[ITEMS - 1];
        uint count = 0;
        _Pragma("unroll") for (int round = 0; round < ROUNDS; round++) {
            uint place = count + (ushort)(before >> 16 * round);
            _Pragma("unroll") for (int lane = 0; lane < LANES; lane++)
                if (kept[round] >> lane & 1)
#if $staged
                    staged[place++] = values[round][lane];
#else
                    put(PASS, at + place++, values[round][lane]);
#endif
            count += (ushort)(all >> 16 * round);
        }
#if $staged
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint place = ITEM; place < count; place += ITEMS)
            put(PASS, at + place, staged[place]);
#endif
        at += count;
    }
}
#endif
#endif
