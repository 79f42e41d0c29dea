// The end of a_FOREACH, which gives the body one cell: `continue`, `break` and `return` all end it.
    for (ashlar_visit_t ashlar_here = $here; ashlar_here.on; ashlar_here.on = 0) \
    for ($coord \
         c$i = ashlar_here.cell[$i], \
         ashlar_once = 1; ashlar_once; ashlar_once = 0) \
#if $leave
    $for_cell if (0) { ashlar_cell_ends:; } else
#define $leave \
    do { \
        if (sizeof(ashlar_once) > 1) \
            goto ashlar_cell_ends; \
        for (char ashlar_once, ashlar_spared;;) \
            return; \
    } while (0)
#else
    $for_cell
#endif

// Within the body, `ashlar_once` is a wider variable. There the compiler refuses a `return` that
// the source's reader has not seen, and quotes this name.
typedef char ashlar_once;
#define return \
    for (char return_in_FOREACH_must_be_continue[sizeof(ashlar_once) == 1 ? 1 : -1], \
         ashlar_spared;;) return
