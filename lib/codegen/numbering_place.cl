// Where the array $a has a lane of a run.

$function ashlar_$a_index_t $a_at($a_PARAM, const plan_t plan, ashlar_run_t at, int lane)
{
#if $single
    return plan.first[$slot];
#else
#if $joined
#if $flat
    const long first = plan.first[$slot];
#else
    const ashlar_spot_t spot = at.corner;
    const ashlar_$a_index_t first = ashlar_$a_locate($a_PASS, $spot);
#endif
#if $aligned
    // In this form alone the compiler sees that a run is one aligned vector.
    return ((ulong)first / LANES + at.run) * LANES + lane;
#else
    return first + at.run * LANES + lane;
#endif
#else
    const ashlar_spot_t spot = spot_of(at, lane);
    return ashlar_$a_locate($a_PASS, $spot);
#endif
#endif
}
#if $scalar

// The lanes of a run name one vector, which the compiler loads once.
$function $scalar $a_lane($a_PARAM, const plan_t plan, ashlar_run_t at, int lane)
{
    const union {
        $scalar$lanes whole;
        $scalar lanes[LANES];
    } run = {*(global const $scalar$lanes *)ashlar_$a_cell($a_PASS, $a_at($a_PASS, plan, at, 0))};
    return run.lanes[lane];
}
#define $a_LANE $a_lane($a_PASS, plan, at, lane)
#else
#define $a_LANE ashlar_$a_fetch($a_PASS, $a_at($a_PASS, plan, at, lane))
#endif
