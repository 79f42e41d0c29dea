// A walk for CPUs: an item takes a tile row by row, in loops that the compiler can vectorise.
#if !$foreach

typedef struct {
    $coord begin[$rank], end[$rank];
    $coord first[$rank], groups[$rank];
    $coord edge[$rank];
    /* The cells of a row whose neighbours along it are all in bounds. */
    $coord safe_begin, safe_end;
} ashlar_walk_t;

typedef struct {
    $coord on;
} ashlar_span_t;

$function bool ashlar_within(ashlar_span_t span, int axis, $coord c)
{
    return span.on;
}

typedef struct {
    $coord more, cell[$rank], begin[$rank], end[$rank], safe_begin, safe_end;
} ashlar_row_t;

$function ashlar_row_t ashlar_first_row(ashlar_walk_t walk)
{
    $coord group[$rank];
    uint rest = get_global_id(0);
$unfold
    ashlar_row_t row = {1};
    const $coord low$i = (walk.first[$i] + group[$i]) * walk.edge[$i];
    row.cell[$i] = row.begin[$i] = max(low$i, walk.begin[$i]);
    row.end[$i] = min(low$i + walk.edge[$i], walk.end[$i]);
    row.safe_begin = clamp(walk.safe_begin, row.begin[$fastest], row.end[$fastest]);
    row.safe_end = clamp(walk.safe_end, row.safe_begin, row.end[$fastest]);
    return row;
}

$function ashlar_row_t ashlar_next_row(ashlar_row_t row)
{
    const int order[] = {$order};
    _Pragma("unroll") for (int i = $rank - 2; i >= 0; i--) {
        if (++row.cell[order[i]] < row.end[order[i]])
            return row;
        row.cell[order[i]] = row.begin[order[i]];
    }
    row.more = 0;
    return row;
}

/* Pass 1 takes the safe cells, and pass 0 those on either side. */
$function $coord ashlar_from(ashlar_row_t row, int pass)
{
    return pass ? row.safe_begin : row.begin[$fastest];
}

$function $coord ashlar_to(ashlar_row_t row, int pass)
{
    return pass ? row.safe_end : row.end[$fastest] - (row.safe_end - row.safe_begin);
}

$function $coord ashlar_cell(ashlar_row_t row, int pass, int axis, $coord k)
{
    if (axis != $fastest)
        return row.cell[axis];
    return pass || k < row.safe_begin ? k : k + (row.safe_end - row.safe_begin);
}
#else

#define $a_FOREACH($c) \
    for (ashlar_row_t ashlar_at = ashlar_first_row($p_walk); ashlar_at.more; \
         ashlar_at = ashlar_next_row(ashlar_at)) \
    _Pragma("unroll") for (int ashlar_pass = $first_pass; ashlar_pass < 2; ashlar_pass++) \
#if $spans
    for (ashlar_span_t ashlar_span = {ashlar_pass}$spans, \
         ashlar_spans = {1}; ashlar_spans.on; ashlar_spans.on = 0) \
#endif
    for ($coord ashlar_k = ashlar_from(ashlar_at, ashlar_pass), \
         ashlar_end = ashlar_to(ashlar_at, ashlar_pass); ashlar_k < ashlar_end; ashlar_k++) \
    for ($coord \
         c$i = ashlar_cell(ashlar_at, ashlar_pass, $i, ashlar_k), \
         ashlar_once = 1; ashlar_once; ashlar_once = 0)$limits
#endif
