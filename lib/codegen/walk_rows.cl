// A walk for CPUs: an item takes a tile row by row, in loops that the compiler can vectorise.
#if !$foreach

typedef struct {
    $coord begin[$rank], end[$rank];
    $coord first[$rank], groups[$rank];
    $coord edge[$rank];
    /* The cells of a row whose zones along it are all in bounds. */
    $coord safe_begin, safe_end;
} ashlar_walk_t;

// OpenCL's own prefetch() does nothing on PoCL.
# if defined __x86_64__ || defined __aarch64__
#define ASHLAR_PREFETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer))
# else
#define ASHLAR_PREFETCH(pointer) (void)0
# endif

enum { ASHLAR_ENDS = 1, ASHLAR_MIDDLE };

$function bool ashlar_within(ashlar_visit_t visit, int axis, $coord c, int below, int above)
{
    return (visit.on == ASHLAR_MIDDLE) & ashlar_near(visit, axis, c, below, above);
}

typedef struct {
    $coord more, cell[$rank], begin[$rank], end[$rank], safe_begin, safe_end;
} ashlar_row_t;

$function ashlar_row_t ashlar_first_row(ashlar_walk_t walk)
{
    $coord group[$rank];
    uint rest = get_global_id(0);
$unfold
    group[$slowest] = rest;
    ashlar_row_t row = {1};
    const $coord low$i = walk.first[$i] + group[$i] * walk.edge[$i];
    row.cell[$i] = row.begin[$i] = max(low$i, walk.begin[$i]);
    row.end[$i] = min(low$i + walk.edge[$i], walk.end[$i]);
#if $edges
    row.safe_begin = clamp(walk.safe_begin, row.begin[$fastest], row.end[$fastest]);
    row.safe_end = clamp(walk.safe_end, row.safe_begin, row.end[$fastest]);
#else
    row.safe_begin = row.begin[$fastest];
    row.safe_end = row.end[$fastest];
#endif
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

/* One pass takes the safe cells, and the other those on either side. */
$function $coord ashlar_from(ashlar_row_t row, int pass)
{
    return pass == ASHLAR_MIDDLE ? row.safe_begin : row.begin[$fastest];
}

$function $coord ashlar_to(ashlar_row_t row, int pass)
{
    return pass == ASHLAR_MIDDLE ? row.safe_end : row.end[$fastest] - (row.safe_end - row.safe_begin);
}

$function ashlar_visit_t ashlar_visit(ashlar_row_t row, int pass, $coord k)
{
    ashlar_visit_t visit = {pass};
    const bool skips = pass == ASHLAR_ENDS && k >= row.safe_begin;
    visit.corner[$i] = row.begin[$i];
    visit.cell[$i] = row.cell[$i];
    visit.cell[$fastest] = skips ? k + (row.safe_end - row.safe_begin) : k;
    visit.number = visit.cell[$fastest] - row.begin[$fastest];
    return visit;
}
#else

#define $a_FOREACH($c) \
    for (ashlar_row_t ashlar_at = ashlar_first_row($p_walk); ashlar_at.more;) \
    $for_tile \
    for (; ashlar_at.more; ashlar_at = ashlar_next_row(ashlar_at)) \
    $for_row \
#if $edges
    _Pragma("unroll") for (int ashlar_pass = ASHLAR_ENDS; ashlar_pass <= ASHLAR_MIDDLE; ashlar_pass++) \
#else
    _Pragma("unroll") for (int ashlar_pass = ASHLAR_MIDDLE; ashlar_pass <= ASHLAR_MIDDLE; ashlar_pass++) \
#endif
#if $masked
    _Pragma("clang loop vectorize_predicate(enable)") \
#endif
    for ($coord ashlar_k = ashlar_from(ashlar_at, ashlar_pass), \
         ashlar_end = ashlar_to(ashlar_at, ashlar_pass); ashlar_k < ashlar_end; ashlar_k++) \
#endif
