// A walk for GPUs: an item takes a small box of cells, whose loop is unrolled.
#if !$foreach

typedef struct {
    $coord begin[$rank], end[$rank];
    $coord first[$rank], groups[$rank];
    /* Two fields of the local id give an item's place in its group: a shift, and above it a mask. */
    $coord inner[$rank], outer[$rank];
    $coord panel_bits;
} ashlar_walk_t;

#define ASHLAR_CELLS $cell_count

/* If `on`, the cells of an item that starts at `low` are in bounds. */
typedef struct {
    $coord on, low[$rank];
} ashlar_span_t;

// For a neighbour of the item's own cells this folds, and so lets them share their loads.
$function bool ashlar_within(ashlar_span_t span, int axis, $coord c)
{
    const u$coord cells[] = {$cells};
    return span.on && (u$coord)c - (u$coord)span.low[axis] < cells[axis];
}

$function $coord ashlar_lowest(ashlar_walk_t walk, int axis, $coord group)
{
    const uint lane = get_local_id(0), inner = walk.inner[axis], outer = walk.outer[axis];
    const uint place = (lane >> inner & inner >> 8) | (lane >> outer & outer >> 8);
    return (walk.first[axis] + group) * ($coord)(((inner | outer) >> 8) + 1) + ($coord)place;
}

/* Groups sweep a panel of rows through the slower axes, so that neighbours meet in the cache. */
$function ashlar_span_t ashlar_item(ashlar_walk_t walk)
{
    const $coord cells[] = {$cells};
    const uint across = get_group_id(0), panel = get_group_id(2);
    $coord group[$rank];
    group[$fastest] = across >> walk.panel_bits;
#if $second
    group[$second] = panel << walk.panel_bits | (across & ((1U << walk.panel_bits) - 1));
#endif
    uint rest = get_group_id(1);
$unfold
    ashlar_span_t item = {1};
    item.low[$i] = ashlar_lowest(walk, $i, group[$i]) * cells[$i];
    return item;
}

$function bool ashlar_is_whole(ashlar_walk_t walk, ashlar_span_t item)
{
    const $coord cells[] = {$cells};
    bool whole = true;
    whole &= (item.low[$i] >= walk.begin[$i]) & (item.low[$i] + cells[$i] <= walk.end[$i]);
    return whole;
}

$function $coord ashlar_cell(ashlar_span_t item, int axis, int number)
{
    const int cells[] = {$cells}, stride[] = {$strides};
    return item.low[axis] + number / stride[axis] % cells[axis];
}

$function bool ashlar_visits(ashlar_walk_t walk, ashlar_span_t item, int number)
{
    bool visits = true;
    visits &= ashlar_cell(item, $i, number) >= walk.begin[$i];
    visits &= ashlar_cell(item, $i, number) < walk.end[$i];
    return visits;
}

$function ashlar_span_t ashlar_vouch(ashlar_span_t item, int on)
{
    item.on = on;
    return item;
}
#else

// The body is compiled twice: for an item that lies whole in the box, and for one that does not.
#define $a_FOREACH($c) \
    for (ashlar_span_t ashlar_at = ashlar_item($p_walk); ashlar_at.on; \
#if $fills_lines
         $p_fill_lines($a_PASS, ashlar_at), \
#endif
         ashlar_at.on = 0) \
    _Pragma("unroll") for (int ashlar_pass = $first_pass; ashlar_pass < 2; ashlar_pass++) \
    if (ashlar_is_whole($p_walk, ashlar_at) != ashlar_pass) {} else \
#if $spans
    for (ashlar_span_t ashlar_span = ashlar_vouch(ashlar_at, ashlar_pass)$spans, \
         ashlar_spans = {1}; ashlar_spans.on; ashlar_spans.on = 0) \
#endif
    _Pragma("unroll") for (int ashlar_k = 0; ashlar_k < ASHLAR_CELLS; ashlar_k++) \
    if (!ashlar_pass && !ashlar_visits($p_walk, ashlar_at, ashlar_k)) {} else \
    for ($coord \
         c$i = ashlar_cell(ashlar_at, $i, ashlar_k), \
         ashlar_once = 1; ashlar_once; ashlar_once = 0)$limits
#endif
