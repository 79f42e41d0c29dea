/*
 * Copies between separable layouts. A work-group reads one tile into local memory in the source's
 * order, and writes it out in the destination's. tile_plan.h describes the terms and the slots.
 */
#define FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
typedef $index index_t;
#define ABSENT ((index_t)-1)
#define ROW(slot) ((slot) >> 16)
#define COLUMN(slot) ((slot)&0xffff)

/* A CPU's vectors and pieces start at any word, so it moves them by COPY, which takes any address.
 * Where the code goes straight to the CPU, that is a memcpy, since PoCL splits vloadn and vstoren
 * into scalars; and it can steer the caches. */
# if $steers && (defined __x86_64__ || defined __aarch64__)
#define FETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 3)
#define STREAM(value, address) __builtin_nontemporal_store(value, address)
#define COPY(to_space, to, from_space, from, bytes) \
    __builtin_memcpy(to, from, bytes)
# else
#define FETCH(address) (void)0
#define STREAM(value, address) (*(address) = (value))
#define COPY_BY(n, to_space, to, from_space, from, number) \
    vstore##n(vload##n(number, (from_space const uchar *)(from)), number, (to_space uchar *)(to))
#define COPY(to_space, to, from_space, from, bytes) \
    do { \
        if ((bytes) == 1) \
            *(to_space uchar *)(to) = *(from_space const uchar *)(from); \
        if ((bytes) == 2) \
            COPY_BY(2, to_space, to, from_space, from, 0); \
        if ((bytes) == 4) \
            COPY_BY(4, to_space, to, from_space, from, 0); \
        if ((bytes) == 8) \
            COPY_BY(8, to_space, to, from_space, from, 0); \
        FOR(part, (int)(bytes) / 16) \
            COPY_BY(16, to_space, to, from_space, from, part); \
    } while (0)
# endif
#define LINE_BYTES 64
#define AHEAD_BYTES 3072
#define AHEAD_WORDS 48

#define ALIASING __attribute__((may_alias))
typedef $word ALIASING word_t;
typedef uint4 ALIASING range_vector_t;
#if !$loops
typedef $from_vector ALIASING from_vector_t;
typedef $to_vector ALIASING to_vector_t;
typedef $from_piece ALIASING from_piece_t;
typedef $to_piece ALIASING to_piece_t;
#endif

#define FROM_WORDS (int)(sizeof($from_vector) / sizeof($word))
#define TO_WORDS (int)(sizeof($to_vector) / sizeof($word))
#define FROM_PIECES (int)(sizeof($from_vector) / sizeof($from_piece))
#define TO_PIECES (int)(sizeof($to_vector) / sizeof($to_piece))

typedef union {
    $from_vector vector;
    $from_piece piece[FROM_PIECES];
    $word word[FROM_WORDS];
} from_value;

typedef union {
    $to_vector vector;
    $to_piece piece[TO_PIECES];
} to_value;

typedef struct {
    uint first_slot, vectors, slots, last_step;
    uint piece_offset[$max_pieces];
} side;

typedef struct {
    ulong from_words;
    uint rows, columns, pitch, column_axis, skew, streams, first_term, starts_whole;
    side from, to;
    struct {
        uint edge, tiles, first_term, first_full, full_tiles;
    } axis[$max_axes];
} geometry;

/* One side of this group's tile. */
typedef struct {
    global const uint *restrict slots;
    local index_t *rows, *columns;
    local word_t *words;
    uint pitch;
} tile;

$function index_t far_index(tile t, uint slot)
{
    return t.rows[ROW(slot)] + t.columns[COLUMN(slot)];
}

$function bool is_copied(tile to, uint slot)
{
    return (to.rows[ROW(slot)] != ABSENT) & (to.columns[COLUMN(slot)] != ABSENT);
}

$function bool has_ends(tile to, uint slot, uint last_step)
{
    return is_copied(to, slot) & is_copied(to, slot + last_step);
}

$function local word_t *near_word(tile t, uint slot)
{
    return t.words + (ROW(slot) * t.pitch + COLUMN(slot));
}

/* Asks for what a later vector needs, once for each cache line's worth of vectors. */
$function void fetch_ahead(global const word_t *far, tile t, uint number, uint last, uint bytes)
{
    if (number % (LINE_BYTES / bytes) == 0)
        FETCH(far + far_index(t, t.slots[min(number + AHEAD_BYTES / bytes, last)]));
}

/* Takes the planes of tiles $band at a time, so that the cells they share are still cached. */
$function uint find_in_band(const geometry g, uint number)
{
    const uint width = g.axis[0].tiles, height = g.axis[1].tiles;
    uint strip = number / width / $band, plane = strip / height * $band + number / width % $band;
    return (plane * height + strip % height) * width + number % width;
}

/* Finds the terms of the rows, and of the columns that follow them. Gives whether the copy has all
 * of the tile. */
$function bool find_terms(const geometry g, global const index_t *terms, tile from, tile to)
{
    uint first[$axes], number = get_group_id(0);
    bool full = true;
    if ($band > 1)
        number = find_in_band(g, number);
    FOR(a, $axes) {
        first[a] = g.axis[a].first_term + number % g.axis[a].tiles * g.axis[a].edge;
        full &= number % g.axis[a].tiles - g.axis[a].first_full < g.axis[a].full_tiles;
        number /= g.axis[a].tiles;
    }
    for (uint line = get_local_id(0); line < g.rows + g.columns; line += $group) {
        bool is_column = line >= g.rows;
        uint rest = is_column ? line - g.rows : line;
        index_t from_sum = 0, to_sum = 0;
        FOR(a, $axes) {
            if ((a == g.column_axis) == is_column) {
                uint at = first[a] + rest % g.axis[a].edge;
                rest /= g.axis[a].edge;
                from_sum += terms[2 * at];
                to_sum = add_sat(to_sum, terms[2 * at + 1]);
            }
        }
        from.rows[line] = from_sum;
        to.rows[line] = to_sum;
    }
    return full;
}

/* Words beyond the box are read like any others, so long as they lie within the buffer. */
#if $loops
$function void read_vectors(const geometry g, global const word_t *from, tile t)
{
    for (uint number = 0; number < g.from.vectors; number++) {
        fetch_ahead(from, t, number, g.from.vectors - 1, sizeof($from_vector));
        uint slot = t.slots[number];
        index_t at = far_index(t, slot);
        if ($overruns && at + FROM_WORDS > g.from_words) {
#pragma unroll 1
            for (uint i = 0; i < FROM_WORDS && at + i < g.from_words; i++)
                *near_word(t, slot + t.slots[g.from.slots + i]) = from[at + i];
            continue;
        }
        /* Piece by piece, since taking a loaded vector apart costs more than loading its pieces. */
        local word_t *near = near_word(t, slot);
        FOR(i, FROM_PIECES)
            COPY(local, near + (i ? g.from.piece_offset[i] : 0), global,
                 from + at + i * (FROM_WORDS / FROM_PIECES), sizeof($from_piece));
    }
}
#else
$function void load_vector(from_value *value, global const word_t *from, index_t at, index_t end)
{
    if ($overruns && at + $loaded_vectors * FROM_WORDS > end) {
        FOR(i, FROM_WORDS)
            value->word[i] = from[min(at + i, end - 1)];
        return;
    }
    global const from_vector_t *aligned = (global const from_vector_t *)from + at / FROM_WORDS;
    value->vector = aligned[0];
#if $from_shifts
    uint bytes = at % FROM_WORDS * sizeof($word);
    uint8 both = (uint8)(value->vector, aligned[1]);
    both = bytes & 8 ? both.s23456777 : both;
    both = bytes & 4 ? both.s12345555 : both;
    value->vector = convert_uint4(upsample(both.s1234, both.s0123) >> bytes % 4 * 8);
#endif
}

/* A batch's loads all come first, so that they wait together. */
$function void read_vectors(const geometry g, global const word_t *from, tile t)
{
    const uint last = g.from.vectors - 1;
    for (uint first = get_local_id(0); first <= last; first += $batch * $group) {
        from_value value[$batch];
        uint slot[$batch];
        FOR(k, $batch)
            slot[k] = t.slots[min(first + k * $group, last)];
        FOR(k, $batch)
            load_vector(&value[k], from, far_index(t, slot[k]), g.from_words);
        FOR(k, $batch) {
            local word_t *near = near_word(t, slot[k]);
            FOR(i, FROM_PIECES)
                if (k == 0 || first + k * $group <= last)
                    *(local from_piece_t *)(near + (i ? g.from.piece_offset[i] : 0)) =
                        value[k].piece[i];
        }
    }
}
#endif

/* The step from one of the destination's slots to where its words are in the tile. */
$function uint find_fold(const geometry g, tile t, uint number)
{
    return $folds ? t.slots[g.to.slots + TO_WORDS + number] : 0;
}

$function void write_word(global word_t *to, tile t, uint slot, uint fold, bool full)
{
    if (full || is_copied(t, slot))
        to[far_index(t, slot)] = *near_word(t, slot + fold);
}

/* Writes what the copy has of a vector that its border cuts. */
$function void write_part(const geometry g, global word_t *to, tile t, uint slot, uint fold)
{
#pragma unroll 1
    for (uint i = 0; i < TO_WORDS; i++) {
        uint word = slot + t.slots[g.to.slots + i];
#if $loops
        const uint run = sizeof($run) / sizeof($word);
        const bool has_runs = (TO_PIECES == 1) & (TO_WORDS > run);
        if (has_runs && i % run == 0 && is_copied(t, word) && is_copied(t, word + run - 1)) {
            COPY(global, to + far_index(t, word), local, near_word(t, word + fold), sizeof($run));
            i += run - 1;
            continue;
        }
#endif
        write_word(to, t, word, fold, false);
    }
}

$function void gather(to_value *value, const geometry g, local word_t *near)
{
#if $to_shifts
    uint bytes = (size_t)near % 4;
    local uint *aligned = (local uint *)((local uchar *)near - bytes);
    FOR(i, TO_PIECES)
        value->piece[i] =
            sizeof($word) == 4 ? aligned[i] : upsample(aligned[i + 1], aligned[i]) >> bytes * 8;
#else
#if $loops
    FOR(i, TO_PIECES)
        COPY(private, &value->piece[i], local, near + (i ? g.to.piece_offset[i] : 0),
             sizeof($to_piece));
#else
    FOR(i, TO_PIECES)
        value->piece[i] = *(local to_piece_t *)(near + (i ? g.to.piece_offset[i] : 0));
#endif
#endif
}

$function void write_vector(const geometry g, global word_t *to, tile t, uint number, uint slot,
                           bool full)
{
    uint fold = find_fold(g, t, number);
#if $to_shifts
    /* A row's vectors move back to where they are aligned, and its first wraps round to its end. */
    int column = COLUMN(slot) - (uint)(t.rows[ROW(slot)] + g.skew) % TO_WORDS;
    slot -= COLUMN(slot);
    if (column < 0 || !(full || has_ends(t, slot + column, TO_WORDS - 1))) {
        if (g.starts_whole && column >= 0 && !is_copied(t, slot + column))
            return;
        FOR(i, TO_WORDS)
            write_word(to, t, slot + column + i + (column + i < 0 ? g.columns : 0), fold, full);
        return;
    }
    slot += column;
#else
    if (!full && !has_ends(t, slot, TO_WORDS > 1 ? g.to.last_step : 0)) {
        if (TO_WORDS > 1 && (!g.starts_whole || is_copied(t, slot)))
            write_part(g, to, t, slot, fold);
        return;
    }
#endif
    to_value value;
    gather(&value, g, near_word(t, slot + fold));
    global word_t *far = to + far_index(t, slot);
    if (sizeof value == LINE_BYTES && g.streams && (size_t)far % LINE_BYTES == 0) {
        STREAM(value.vector, (global $to_vector *)far);
    } else {
        fetch_ahead(to, t, number, g.to.vectors - 1, sizeof($to_vector));
#if $loops
        COPY(global, far, private, &value, sizeof value);
#else
        *(global to_vector_t *)far = value.vector;
#endif
    }
}

/* Each vector takes along its share of the lone words, which lie beside it. */
$function void write_tile(const geometry g, global word_t *to, tile t, bool full)
{
    const uint last = g.to.vectors - 1, share = (g.to.slots - 1) / g.to.vectors;
    uint next = t.slots[min((uint)get_local_id(0), last)];
    for (uint number = get_local_id(0); number <= last; number += $group) {
        /* A slot is loaded a turn early, so that no turn waits for it. */
        uint slot = next, first = g.to.vectors + number * share;
        next = t.slots[min(number + $group, last)];
        write_vector(g, to, t, number, slot, full);
#pragma unroll 1
        for (uint word = first; $folds && word < min(first + share, g.to.slots); word++) {
#if $loops
            FETCH(to + far_index(t, t.slots[min(word + AHEAD_WORDS, g.to.slots - 1)]));
#endif
            write_word(to, t, t.slots[word], find_fold(g, t, word), full);
        }
    }
}

/* An item keeps to one column, so it needs no slots. The words land in the destination's order. */
$function void read_range(const geometry g, global const word_t *from, tile in, tile out)
{
    const uint step = $group / g.columns, column = get_local_id(0) % g.columns;
    const uint start = out.rows[0] + out.columns[0] - out.columns[column];
    if (get_local_id(0) >= step * g.columns)
        return;
    from += in.columns[column];
    for (uint row = get_local_id(0) / g.columns; row < g.rows; row += $range_batch * step) {
        $word value[$range_batch];
        FOR(k, $range_batch)
            value[k] = from[in.rows[min(row + k * step, g.rows - 1)]];
        FOR(k, $range_batch)
            if (row + k * step < g.rows)
                out.words[(uint)out.rows[row + k * step] - start] = value[k];
    }
}

$function void write_range(const geometry g, global word_t *to, tile t)
{
    global range_vector_t *far = (global range_vector_t *)(to + far_index(t, 0));
    const uint vectors = g.rows * g.columns * sizeof($word) / sizeof *far;
    for (uint number = get_local_id(0); number < vectors; number += $group)
        far[number] = ((local range_vector_t *)t.words)[number];
}

kernel __attribute__((reqd_work_group_size($group, 1, 1))) void
move_tiles(global word_t *restrict to, global const word_t *restrict from,
           global const uint *restrict table, const geometry g, local uint16 *memory)
{
    const uint lines = g.rows + g.columns;
    local index_t *terms = (local index_t *)memory;
    local word_t *words = (local word_t *)(memory + (2 * lines * sizeof(index_t) + 63) / 64);
    tile in = {table + g.from.first_slot, terms, terms + g.rows, words, g.pitch};
    tile out = {table + g.to.first_slot, terms + lines, terms + lines + g.rows, words, g.pitch};

    bool full = find_terms(g, (global const index_t *)(table + g.first_term), in, out);
    barrier(CLK_LOCAL_MEM_FENCE);
    if ($ranges && full)
        read_range(g, from, in, out);
    else
        read_vectors(g, from, in);
    barrier(CLK_LOCAL_MEM_FENCE);
    if ($ranges && full)
        write_range(g, to, out);
    else
        write_tile(g, to, out, full && !$ranges);
}
