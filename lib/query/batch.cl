// What joins a query's steps to the walk.
#if $value_type
typedef $value_type value$slot_t;
#else

#if $stores
#define PARAMS $input_parameters out_PARAM, $value_parameters const long range_first, const plan_t plan
#define PASS $input_arguments out_PASS, $values range_first, plan
#else
#define PARAMS $input_parameters$value_parameters const long range_first, const plan_t plan
#define PASS $input_arguments$values range_first, plan
#endif

/* Runs the steps on a lane of a run, and returns whether it is kept. */
$function bool take(PARAMS, ashlar_run_t at, int lane, ashlar_result_t *value)
{
    const ashlar_spot_t spot = spot_of(at, lane);
    const long index = row_major_index(plan, spot);
    return ashlar_evaluate($source, $inputs$values$spot, index, value);
}
#endif
