// What stage.cl and held.cl move a row by.

typedef struct {
    $p_stored_t cells[$run];
} $p_run_t;

/* From the first cell of a block to another. */
$function $p_index_t $p_in_block($a_PARAM, int k)
{
#if $scattered
    return $p_place($a_PASS, $along_row) - $p_place($a_PASS, $storage_zeros);
#else
    return k;
#endif
}
