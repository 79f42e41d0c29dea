// What an array adds to a_FOREACH: for a tile, for a row, and for one cell. Within
// the body, variables of the same names hide the parameters that speak of a cell.

#define $p_FOR_TILE \
#if $staged
    for ($p_stage($p_ARGUMENTS, ashlar_at); ashlar_at.more;) \
#endif

#define $p_FOR_ROW \
#if $held
    for (int $p_open = 1; $p_open;) \
    for ($p_held_t $p_held; $p_open;) \
    for ($p_hold_none(&$p_held); $p_open; \
#if $lanes
         $p_store_held($p_ARGUMENTS, &$p_held, ashlar_at, ashlar_row), $p_open = 0) \
#else
         $p_store_held($p_ARGUMENTS, &$p_held, ashlar_at), $p_open = 0) \
#endif
#endif

#define $p_FOR_CELL \
#if $visit
    for (const ashlar_visit_t $p_visit = ashlar_here; ashlar_once; ashlar_once = 0) \
#endif
#if $checked
    for (const $p_limits_t $p_limits = $p_limits_at($p_fault, ashlar_here); \
         ashlar_once; ashlar_once = 0) \
#endif

#if $held
#undef $a_PASS
#endif
