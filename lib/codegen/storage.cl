// From an array's coordinates to its storage. $a is its name, $p the prefix of all else.

/* $a: $spec, rank $rank */
#if $additive
typedef ulong $p_index_t;
#else
typedef $index $p_index_t;
#endif
typedef $stored $p_stored_t;
typedef struct {
    $word extent[$rank];
#if $shifted
    $word origin[$storage_rank];
#endif
#if $stepped
    $word step[$storage_rank];
#endif
#if $value_count
    $word value[$value_count];
#endif
#if $parted
    $word first_index, segment_shift, group, last_group;
#endif
} $p_sizes_t;
#if $checked
typedef struct {
    $coord low[$rank], high[$rank];
} $p_limits_t;
#endif

#define $a_PARAM $parameters
#define $a_PASS $arguments

$function $p_index_t $p_place($a_PARAM, $storage_cell)
{
    typedef $index index_t;
$layout_inputs
$layout_code
}
#if $copies

$function $p_index_t $p_place_near($a_PARAM, $storage_cell, $storage_offset)
{
    typedef $index index_t;
$layout_inputs
$near_code
}
#endif
#if $cyclic

/* A halo that wraps holds the cells of the array's other end. */
$function $coord $p_cycle($coord c, $coord extent)
{
    return c < 0 ? c + extent : c >= extent ? c - extent : c;
}
#endif
#if $additive

/* From the corner of an item's cells to one of them. */
$function $p_index_t $p_offset($a_PARAM, $cell)
{
    return $p_place($a_PASS, $c) - $p_place($a_PASS, $zeros);
}

/* A bit for each coordinate that is one of the item's own. For its neighbours this folds. */
$function uint $p_own($a_PARAM, $cell)
{
    uint own = 0;
    own |= ashlar_within($p_inside, $i, c$i) << $i;
    return own & $inside;
}

// An item's cells share one computed index, and the compiler sees which loads repeat.
$function $p_index_t $p_locate_own($a_PARAM, $cell, uint own)
{
    const $coord d$i = own >> $i & 1 ? c$i - $p_inside.low[$i] : 0;
    c$i = own >> $i & 1 ? $p_inside.low[$i] : c$i;
    return $p_place($a_PASS, $in_storage) + $p_offset($a_PASS, $d);
}
#endif

$function $p_index_t $p_locate($a_PARAM, $cell)
{
#if $additive
    return $p_locate_own($a_PASS, $c, $p_own($a_PASS, $c));
#else
    return $p_place($a_PASS, $in_storage);
#endif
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
