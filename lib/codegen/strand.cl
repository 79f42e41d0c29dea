// Moves one strand of the element `whole`. Unrolled, it leaves out the items that nothing uses.
    $unroll for (uint at = $strand_begin; at < $strand_end; at += $item_bytes) {
        typedef $item_word __attribute__((may_alias)) word;
        global $const word *far = (global $const word *)$p_strand($a_PASS, index, at, $item_bytes);
        word *near = (word *)((uchar *)&whole + at);
        $unroll for (uint k = 0; k < $item_bytes / sizeof(word); k++)
#if $stores
            far[k] = near[k];
#else
            near[k] = far[k];
#endif
    }
