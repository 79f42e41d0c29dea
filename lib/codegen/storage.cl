// From an array's coordinates to its storage. $a is its name, $p the prefix of all else.

/* $a: $spec, rank $rank */
#if $additive
typedef ulong $p_index_t;
#else
typedef $index $p_index_t;
#endif
#if $words
typedef struct {
    $stored w[$words];
} $p_stored_t;
#else
typedef $stored $p_stored_t;
#endif
typedef struct {
    $word extent[$rank];
#if $shifted
    $word origin[$storage_rank];
#endif
#if $stepped
    $word step[$storage_rank];
#endif
#if $value_count
    u$word value[$value_count];
#endif
#if $parted
    u$word first_index, segment_shift, group, last_group;
#endif
} $p_sizes_t;
#if $checked
typedef struct {
    $coord low[$rank], high[$rank];
} $p_limits_t;
#endif

#define $a_PARAM $buffer_parameters \
#if $table
    , global const uint *restrict $p_table \
#endif
    , const $p_sizes_t $p_sizes \
#if $aliases
    , $alias_parameters \
#endif
#if $constant
    , const $value $p_constant \
#endif
#if $textured
    , read_only image${rank}d_t $p_image \
#endif
#if $visit
    , const ashlar_visit_t $p_visit \
#endif
#if $staged
    , local $p_stored_t *restrict $p_tile \
#endif
#if $reports
    , global ashlar_fault_t *$p_fault \
#endif
#if $noted
    , global int *$p_spans, const ashlar_blocks_t $p_blocks \
#endif
#if $checked
    , const $p_limits_t $p_limits \
#endif
#if $drives
    , const ashlar_walk_t $p_walk \
#endif
#if $levelled
    , const int4 $p_edges, local $p_stored_t *restrict $p_planes, global int *$p_astray \
#endif

#define $p_ARGUMENTS $buffers \
#if $table
    , $p_table \
#endif
    , $p_sizes \
#if $aliases
    , $aliases \
#endif
#if $constant
    , $p_constant \
#endif
#if $textured
    , $p_image \
#endif
#if $visit
    , $p_visit \
#endif
#if $staged
    , $p_tile \
#endif
#if $reports
    , $p_fault \
#endif
#if $noted
    , $p_spans, $p_blocks \
#endif
#if $checked
    , $p_limits \
#endif
#if $drives
    , $p_walk \
#endif
#if $levelled
    , $p_edges, $p_planes, $p_astray \
#endif

#define $a_PASS $p_ARGUMENTS

$function $p_index_t $p_place($a_PARAM, $storage_cell)
{
    typedef $index index_t;
$layout_values
#if $table
    global const uint *table = $p_table;
#endif
$layout_code
}
#if $copies

$function $p_index_t $p_place_near($a_PARAM, $storage_cell, $storage_offset)
{
    typedef $index index_t;
$layout_values
#if $table
    global const uint *table = $p_table;
#endif
$near_code
}
#endif
#if $moved

/* Along one of the storage's axes, the coordinate of a view's. */
$function $index $p_along($a_PARAM, int axis, $coord c, $coord extent)
{
#if $cyclic
    /* A halo that wraps holds the cells of the array's other end. */
    if ($cyclic >> axis & 1) {
        const $word place = c + $p_sizes.origin[axis];
        return place < 0 ? place + extent : place >= extent ? place - extent : place;
    }
#endif
    $index place = c;
#if $stepped
    place *= $stepped >> axis & 1 ? ($index)$p_sizes.step[axis] : 1;
#endif
#if $shifted
    const $index origin = $p_sizes.origin[axis];
    place += axis == $fastest ? origin$round_origin : origin;
#endif
    return place;
}
#endif
#if $additive

/* From the corner of an item's cells to one of them. */
$function $p_index_t $p_offset($a_PARAM, $cell)
{
    return $p_place($a_PASS, $c) - $p_place($a_PASS, $zeros);
}
#endif

/* A bit for each coordinate that the walk knows to be in bounds. For a neighbour this folds. */
$function uint $p_inside($a_PARAM, $cell)
{
    uint inside = 0;
#if $inside
    inside |= ashlar_within($p_visit, $follows, c$i, $below, $above) << $i;
    inside &= $inside;
#endif
    return inside;
}

$function $p_index_t $p_locate_inside($a_PARAM, $cell, uint inside)
{
#if $additive
    // An item's cells share one computed index, and the compiler sees which loads repeat.
    const $coord d$i = inside >> $i & 1 ? ashlar_offset($p_visit, $follows, c$i) : 0;
    c$i = inside >> $i & 1 ? $p_visit.corner[$follows] : c$i;
    return $p_place($a_PASS, $in_storage) + $p_offset($a_PASS, $d);
#else
    return $p_place($a_PASS, $in_storage);
#endif
}

$function $p_index_t $p_locate($a_PARAM, $cell)
{
    return $p_locate_inside($a_PASS, $c, $p_inside($a_PASS, $c));
}

/* The segment that holds an index, and the index within it. */
$function global $const $p_stored_t *$p_segment($a_PARAM, $p_index_t *index)
{
    global $const $p_stored_t *data = $p_data0;
#if $based
    *index -= ($index)$p_sizes.first_index$round_origin;
#endif
#if $segmented
    const uint segment = (uint)(*index >> $p_sizes.segment_shift);
    *index &= (($index)1 << $p_sizes.segment_shift) - 1;
$choose_segment
#endif
    return data;
}

#if $apart
$function global $const uchar *$p_strand($a_PARAM, $p_index_t index, uint offset, uint bytes)
{
#if $whole_fields
#if $segmented
    const bool last = (index - ($index)$p_sizes.first_index) >> $p_sizes.segment_shift == $last;
    const size_t group = ($index)(last ? $p_sizes.last_group : $p_sizes.group);
#else
    const size_t group = ($index)$p_sizes.group;
#endif
    global $const uchar *data = (global $const uchar *)$p_segment($a_PASS, &index);
#if $aliases
    const uint alias = offset / 4 % $alias_count;
$choose_alias
#endif
    return data + offset * group + (size_t)index * bytes;
#else
    global $const uchar *data = (global $const uchar *)$p_segment($a_PASS, &index);
    const size_t lane = index % $group;
    return data + (index - lane) * sizeof($p_stored_t) + (size_t)offset * $group + lane * bytes;
#endif
}

$function $p_stored_t $p_load($a_PARAM, $p_index_t index)
{
    $p_stored_t whole __attribute__((aligned(128)));
$load_strands
    return whole;
}
#else
$function global $const $p_stored_t *$p_cell($a_PARAM, $p_index_t index)
{
    global $const $p_stored_t *data = $p_segment($a_PASS, &index);
    return data + index;
}

$function $p_stored_t $p_load($a_PARAM, $p_index_t index)
{
    return *$p_cell($a_PASS, index);
}
#endif
#if $writable

$function bool $p_absent($a_PARAM, $p_index_t index)
{
#if $sparse
    return index == ($index)$p_sizes.value[$value_count - 1];
#else
    return false;
#endif
}

$function void $p_store($a_PARAM, $p_index_t index, $p_stored_t value)
{
#if $sparse
    if ($p_absent($a_PASS, index))
        return;
#endif
#if $apart
    $p_stored_t whole __attribute__((aligned(128))) = value;
$store_strands
#else
    *$p_cell($a_PASS, index) = value;
#endif
}
#endif
