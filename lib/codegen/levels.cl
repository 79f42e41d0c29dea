// What both marches of a pass share: its opening, and then the macros of the pair that takes turns.
// $r is the prefix of the array that is read, and $w that of the one that is written.
#if !$closes

typedef $r_stored_t ashlar_cell_t;

/* The cell that is being visited, and where the march keeps it. */
typedef struct {
    int on, cell[$rank], level, number;
} ashlar_visit_t;

/* What the body has set. */
typedef struct {
    ashlar_cell_t value;
    int set;
} ashlar_result_t;

#define ASHLAR_PAIR_PARAM $read_PARAM, $written_PARAM
#define ASHLAR_PAIR $r_ARGUMENTS, $w_ARGUMENTS
#define ASHLAR_Z_EXTENT $r_extent($r_ARGUMENTS, $z_axis)
#define ASHLAR_X_EXTENT $r_extent($r_ARGUMENTS, $x_axis)
#define ASHLAR_Z_BOUND(c) $r_bound($r_ARGUMENTS, $z_axis, c, 0, 0)
#define ASHLAR_X_BOUND(c) $r_bound($r_ARGUMENTS, $x_axis, c, 0, 0)
#if $has_rows
#define ASHLAR_Y_EXTENT $r_extent($r_ARGUMENTS, $y_axis)
#define ASHLAR_Y_BOUND(c) $r_bound($r_ARGUMENTS, $y_axis, c, 0, 0)
#else
#define ASHLAR_Y_EXTENT 1
#define ASHLAR_Y_BOUND(c) 0
#endif

$function global const ashlar_cell_t *ashlar_from($read_PARAM, int z, int y, int x)
{
    const int at[] = {z, y, x};
    return $r_cell($r_ARGUMENTS, $r_locate($r_ARGUMENTS, $at));
}

$function global ashlar_cell_t *ashlar_to($written_PARAM, int z, int y, int x)
{
    const int at[] = {z, y, x};
    return $w_cell($w_ARGUMENTS, $w_locate($w_ARGUMENTS, $at));
}

$function ashlar_visit_t ashlar_visit_at(bool on, int z, int y, int x, int level, int number)
{
    const int at[] = {z, y, x};
    return (ashlar_visit_t){on, {$at}, level, number};
}

/* Unless the body keeps to what the pass was made for, the host takes single steps instead. For
 * constant offsets this test folds away. */
$function bool ashlar_expect(global int *astray, bool holds)
{
    if (!holds)
        atomic_xchg(astray, 1);
    return holds;
}
#if $counter

#define ASHLAR_COUNT_STEP \
    for (__typeof__($counter) ashlar_step = (ulong)$counter + ashlar_level, \
                              $counter = ashlar_step; \
         ashlar_once; ashlar_once = 0)
#endif
#else

$function $value ashlar_read(const ashlar_march_t *march, ashlar_visit_t visit, global int *astray,
                             $cell, $offset)
{
    const int radius[] = {$z_radius, $y_radius, $x_radius};
    int d[3] = {0};
    bool near = true;
    d$i = (ulong)d$i + (int)((uint)c$i - (uint)visit.cell[$i]);
    near &= d$i >= -radius[$place] && d$i <= radius[$place];
    d[$place] = d$i;
#if !$diagonal
    near &= !d[0] || !(d[1] | d[2]);
#endif
    if (!ashlar_expect(astray, near))
        d[0] = d[1] = d[2] = 0;
    return $r_decode(ashlar_tap(march, visit, d[0], d[1], d[2]));
}

$function void ashlar_set(ashlar_result_t *result, ashlar_visit_t visit, global int *astray, $cell,
                          $value value)
{
    bool own = true;
    own &= c$i == visit.cell[$i];
    ashlar_expect(astray, own);
    *result = (ashlar_result_t){$w_encode(value), 1};
}

// Without a_PASS, no other way to the pair's cells compiles.
#undef $read_PASS
#undef $written_PASS
#undef $read_GET
#undef $read_READ
#undef $read_NEAR
#undef $written_SET
#define $read_NEAR($c, $d) ashlar_read(&ashlar_march, ashlar_here, $w_astray, $c, $d)
#define $read_READ($c) ashlar_read(&ashlar_march, ashlar_here, $w_astray, $c, $zeros)
#define $read_GET($c) $read_READ($c)
#define $written_SET($c, value) \
    ashlar_set(&ashlar_march.result, ashlar_here, $w_astray, $c, (value)$to_bool)
#endif
