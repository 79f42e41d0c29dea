/* From an array's metadata, in either version, to its shape, its keys and its chains. */
#include "lib/formats/zarr/shared.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NUMCODECS "numcodecs."
#define JOINED_BYTES (2 << 20)
#define JOINED_ROW_BYTES 512
/* What the decompressors can count. */
#define MAX_STEP_BYTES ((size_t)UINT_MAX)

/* Version 3 names a thing by a string, or by an object with a name and a configuration. */
static const char *name_of(json_object *thing)
{
    json_object *name = ashf_json_get(thing, "name");
    return ashf_json_text(name ? name : thing);
}

static json_object *option_of(json_object *thing, const char *key)
{
    return ashf_json_get(ashf_json_get(thing, "configuration"), key);
}

/* Reads the extents of a piece, which are listed in the order that the chain has so far. */
static ashlar_status read_extents(const zarr_array *array, json_object *list, zarr_chain *chain)
{
    ashlar_shape shape;
    ASHF_TRY(ashf_json_extents(list, "chunk shape", &shape));
    int rank = array->is_scalar ? 0 : array->shape.rank;
    if (shape.rank != rank)
        return ASHF_BAD_FILE("it has %d axes, but its chunks have %d", rank, shape.rank);
    chain->extent[0] = 1;
    for (int place = 0; place < rank; place++) {
        int axis = chain->order[place];
        if (shape.extent[place] == 0 && array->shape.extent[axis] != 0)
            return ASHF_BAD_FILE("its chunks have an extent of 0");
        chain->extent[axis] = ASHF_MAX(shape.extent[place], 1);
    }
    return ASHLAR_OK;
}

static ashlar_status add_step(zarr_chain *chain, const char *name, json_object *options)
{
    if (strncmp(name, NUMCODECS, strlen(NUMCODECS)) == 0)
        name += strlen(NUMCODECS);
    /* It only clears bits, as it encodes. */
    if (strcmp(name, "bitround") == 0)
        return ASHLAR_OK;
    if (chain->step_count == ZARR_MAX_STEPS)
        return ASHF_BAD_FILE("it has more than the limit of %d codecs in a row", ZARR_MAX_STEPS);
    zarr_step *step = &chain->steps[chain->step_count++];
    step->plain_bytes = chain->stored_bytes;
    ASHF_TRY(ashf_zarr_prepare_codec(name, options, step));
    ASHF_TRY(ashf_zarr_prepare_filter(name, options, step));
    if (!step->decode)
        return ASHF_BAD_FILE("it uses the codec '%.80s', which is unknown or not supported", name);
    if (step->plain_bytes > MAX_STEP_BYTES || step->stored_bytes > MAX_STEP_BYTES)
        return ASHF_BAD_FILE("its codec '%s' works on more than the limit of %zu bytes at once",
                             name, MAX_STEP_BYTES);
    chain->stored_bytes = step->stored_bytes;
    return ASHLAR_OK;
}

static ashlar_status count_cell_bytes(const zarr_array *array, zarr_chain *chain)
{
    return ashf_count_chunk_bytes(array->shape.rank, chain->extent, array->element.bytes,
                                  &chain->stored_bytes);
}

static ashlar_status read_separator(json_object *given, char fallback, zarr_array *array)
{
    const char *text = ashf_json_text(given);
    if (given && strcmp(text, "/") != 0 && strcmp(text, ".") != 0)
        return ASHF_BAD_FILE("its separator is %.40s, not \"/\" or \".\"", ashf_json_show(given));
    array->separator = (char)(given ? *text : fallback);
    return ASHLAR_OK;
}

static ashlar_status read_version_2(json_object *document, zarr_array *array)
{
    zarr_chain *chain = array->chains;
    ASHF_TRY(read_separator(ashf_json_get(document, "dimension_separator"), '.', array));
    ASHF_TRY(read_extents(array, ashf_json_get(document, "chunks"), chain));
    ASHF_TRY(count_cell_bytes(array, chain));
    bool reversed = ashf_json_is(document, "order", "F");
    if (!reversed && !ashf_json_is(document, "order", "C"))
        return ASHF_BAD_FILE("its order is neither \"C\" nor \"F\"");
    for (int place = 0; reversed && place < array->shape.rank; place++)
        chain->order[place] = array->shape.rank - 1 - place;
    chain->swapped = true;
    json_object *filters = ashf_json_get(document, "filters");
    if (filters && !json_object_is_type(filters, json_type_array))
        return ASHF_BAD_FILE("its filters are no list");
    for (size_t i = 0; i < ashf_json_length(filters); i++) {
        json_object *filter = ashf_json_at(filters, i);
        ASHF_TRY(add_step(chain, ashf_json_text(ashf_json_get(filter, "id")), filter));
    }
    json_object *compressor = ashf_json_get(document, "compressor");
    return compressor ? add_step(chain, ashf_json_text(ashf_json_get(compressor, "id")), compressor)
                      : ASHLAR_OK;
}

static ashlar_status add_transpose(const zarr_array *array, json_object *order, zarr_chain *chain)
{
    int rank = array->is_scalar ? 0 : array->shape.rank;
    ashlar_shape taken = {rank};
    /* Drafts of the specification had "C" and "F". */
    const char *letter = ashf_json_text(order);
    if (strcmp(letter, "C") == 0 || strcmp(letter, "F") == 0)
        for (int place = 0; place < rank; place++)
            taken.extent[place] = *letter == 'C' ? place : rank - 1 - place;
    else
        ASHF_TRY(ashf_json_extents(order, "transpose order", &taken));
    int former[ASHLAR_MAX_RANK];
    memcpy(former, chain->order, sizeof former);
    unsigned seen = 0;
    for (int place = 0; place < taken.rank && taken.extent[place] < rank; place++) {
        seen |= 1U << taken.extent[place];
        chain->order[place] = former[taken.extent[place]];
    }
    if (taken.rank != rank || seen != (1U << rank) - 1)
        return ASHF_BAD_FILE("its transpose order %.80s does not name each of %d axes once",
                             ashf_json_show(order), rank);
    return ASHLAR_OK;
}

/* Drafts of the specification called it "endian". */
static bool is_bytes_codec(json_object *codec)
{
    return strcmp(name_of(codec), "bytes") == 0 || strcmp(name_of(codec), "endian") == 0;
}

static ashlar_status read_endian(json_object *codec, bool *swapped)
{
    json_object *endian = option_of(codec, "endian");
    bool big = strcmp(ashf_json_text(endian), "big") == 0;
    if (endian && !big && strcmp(ashf_json_text(endian), "little") != 0)
        return ASHF_BAD_FILE("its endian is %.40s, not \"little\" or \"big\"",
                             ashf_json_show(endian));
    *swapped = big != ASHF_BIG_ENDIAN;
    return ASHLAR_OK;
}

static ashlar_status read_index_codecs(json_object *codec, zarr_chain *chain)
{
    json_object *codecs = option_of(codec, "index_codecs");
    chain->index_has_checksum = strcmp(name_of(ashf_json_at(codecs, 1)), "crc32c") == 0;
    if (!is_bytes_codec(ashf_json_at(codecs, 0)) ||
        ashf_json_length(codecs) != 1U + chain->index_has_checksum)
        return ASHF_BAD_FILE("its index_codecs are %.200s; only bytes, then crc32c, are supported",
                             ashf_json_show(codecs));
    json_object *location = option_of(codec, "index_location");
    chain->index_at_start = strcmp(ashf_json_text(location), "start") == 0;
    if (location && !chain->index_at_start && strcmp(ashf_json_text(location), "end") != 0)
        return ASHF_BAD_FILE("its index_location is neither \"start\" nor \"end\"");
    return read_endian(ashf_json_at(codecs, 0), &chain->index_swapped);
}

static ashlar_status read_chain(zarr_array *array, json_object *codecs, zarr_chain *chain);

static ashlar_status add_sharding(zarr_array *array, json_object *codec, zarr_chain *chain)
{
    ptrdiff_t level = chain - array->chains;
    if (level == ZARR_MAX_SHARD_LEVELS)
        return ASHF_BAD_FILE("it nests shards more than the limit of %d deep",
                             ZARR_MAX_SHARD_LEVELS);
    zarr_chain *inner = chain + 1;
    chain->inner = inner;
    chain->checked = array->checked[level];
    memcpy(inner->order, chain->order, sizeof inner->order);
    ASHF_TRY(read_extents(array, option_of(codec, "chunk_shape"), inner));
    int64_t grid[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < array->shape.rank; axis++) {
        if (chain->extent[axis] % inner->extent[axis])
            return ASHF_BAD_FILE("on axis %d its chunks of %" PRId64 " do not divide its shards "
                                 "of %" PRId64,
                                 axis, inner->extent[axis], chain->extent[axis]);
        grid[axis] = chain->extent[axis] / inner->extent[axis];
    }
    size_t index_bytes = 0;
    ASHF_TRY(ashf_say_where(ashf_count_chunk_bytes(array->shape.rank, grid, 16, &index_bytes),
                            "the index of a shard"));
    chain->index_bytes = index_bytes;
    ASHF_TRY(read_index_codecs(codec, chain));
    ASHF_TRY(read_chain(array, option_of(codec, "codecs"), inner));
    /* This matters only if the whole shard is compressed, and then it must be small. */
    if (__builtin_mul_overflow(index_bytes / 16, inner->stored_bytes, &chain->stored_bytes) ||
        __builtin_add_overflow(chain->stored_bytes, index_bytes + 4, &chain->stored_bytes))
        chain->stored_bytes = SIZE_MAX;
    return ASHLAR_OK;
}

static bool is_sharding(json_object *codec)
{
    return strcmp(name_of(codec), "sharding_indexed") == 0;
}

/* The codecs from array to array, up to the one at `*middle`, which gives bytes. */
static ashlar_status read_array_codecs(zarr_array *array, json_object *codecs, zarr_chain *chain,
                                       size_t *middle)
{
    for (size_t i = 0; i < ashf_json_length(codecs); i++) {
        json_object *codec = ashf_json_at(codecs, i);
        *middle = i;
        if (is_bytes_codec(codec) || is_sharding(codec))
            return ASHLAR_OK;
        if (strcmp(name_of(codec), "transpose") == 0) {
            ASHF_TRY(add_transpose(array, option_of(codec, "order"), chain));
            continue;
        }
        if (!chain->step_count)
            ASHF_TRY(count_cell_bytes(array, chain));
        ASHF_TRY(add_step(chain, name_of(codec), ashf_json_get(codec, "configuration")));
    }
    return ASHF_BAD_FILE("its codecs have neither 'bytes' nor 'sharding_indexed'");
}

static ashlar_status read_chain(zarr_array *array, json_object *codecs, zarr_chain *chain)
{
    size_t middle = 0;
    ASHF_TRY(read_array_codecs(array, codecs, chain, &middle));
    json_object *codec = ashf_json_at(codecs, middle);
    if (!is_sharding(codec))
        ASHF_TRY(read_endian(codec, &chain->swapped));
    /* A filter works on NumPy's memory, which then is not what is stored. */
    bool reordered = is_sharding(codec) || chain->swapped;
    for (int place = 0; place < array->shape.rank; place++)
        reordered |= chain->order[place] != place;
    if (chain->step_count && reordered)
        return ASHF_BAD_FILE("it has a filter with a transpose, with another byte order or round "
                             "its shards, which is not supported");
    if (is_sharding(codec))
        ASHF_TRY(add_sharding(array, codec, chain));
    else if (!chain->step_count)
        ASHF_TRY(count_cell_bytes(array, chain));
    for (size_t i = middle + 1; i < ashf_json_length(codecs); i++) {
        codec = ashf_json_at(codecs, i);
        ASHF_TRY(add_step(chain, name_of(codec), ashf_json_get(codec, "configuration")));
    }
    return ASHLAR_OK;
}

/* The specification has a reader refuse what it does not know, unless that says otherwise. */
static ashlar_status check_keys(json_object *document)
{
    static const char *const known[] = {
        "zarr_format",         "node_type",  "shape",  "data_type",       "chunk_grid",
        "chunk_key_encoding",  "fill_value", "codecs", "dimension_names", "attributes",
        "storage_transformers"};
    json_object_iter member;
    json_object_object_foreachC(document, member)
    {
        json_object *needed = ashf_json_get(member.val, "must_understand");
        bool fine = needed && !json_object_get_boolean(needed);
        for (size_t i = 0; i < ASHF_COUNT(known); i++)
            fine |= strcmp(member.key, known[i]) == 0;
        if (!fine)
            return ASHF_BAD_FILE("it uses the extension '%.80s', which is unknown", member.key);
    }
    json_object *transformers = ashf_json_get(document, "storage_transformers");
    if (ashf_json_length(transformers))
        return ASHF_BAD_FILE("it uses the storage transformer '%.80s', which is unknown",
                             name_of(ashf_json_at(transformers, 0)));
    return ASHLAR_OK;
}

static ashlar_status read_version_3(json_object *document, zarr_array *array)
{
    ASHF_TRY(check_keys(document));
    json_object *grid = ashf_json_get(document, "chunk_grid");
    if (strcmp(name_of(grid), "regular") != 0)
        return ASHF_BAD_FILE("its chunk_grid is '%.80s'; only 'regular' is supported",
                             name_of(grid));
    json_object *keys = ashf_json_get(document, "chunk_key_encoding");
    array->prefixed = strcmp(name_of(keys), "default") == 0;
    if (!array->prefixed && strcmp(name_of(keys), "v2") != 0)
        return ASHF_BAD_FILE("its chunk_key_encoding is '%.80s', not 'default' or 'v2'",
                             name_of(keys));
    ASHF_TRY(read_separator(option_of(keys, "separator"), array->prefixed ? '/' : '.', array));
    ASHF_TRY(read_extents(array, option_of(grid, "chunk_shape"), array->chains));
    return read_chain(array, ashf_json_get(document, "codecs"), array->chains);
}

/* Chooses what the store sees as a chunk, and the order in which most need no copy. */
static ashlar_status choose_unit(zarr_array *array)
{
    int rank = array->shape.rank;
    const zarr_chain *unit = array->chains;
    while (unit->inner && !unit->step_count)
        unit++;
    const zarr_chain *innermost = unit;
    while (innermost->inner)
        innermost++;
    array->column_major = rank > 1 && innermost->order[rank - 1] == 0;
    size_t bytes;
    ASHF_TRY(ashf_count_chunk_bytes(rank, unit->extent, array->element.bytes, &bytes));
    memcpy(array->unit, unit->extent, sizeof array->unit);
    /* Short rows are slow to spread over a large array, so such chunks are read side by side. */
    int fastest = array->column_major ? 0 : rank - 1;
    int64_t *row = &array->unit[fastest];
    for (; 2 * bytes <= JOINED_BYTES && *row < array->shape.extent[fastest] &&
           (size_t)*row * array->element.bytes < JOINED_ROW_BYTES;
         bytes *= 2)
        *row *= 2;
    return ASHLAR_OK;
}

ashlar_status ashf_zarr_array_open(const char *folder, const zarr_node *node, zarr_array **opened)
{
    zarr_array *array = *opened = calloc(1, sizeof *array);
    if (!array)
        return ASHF_NO_MEMORY();
    /* Chunks are opened later, when the working folder may be another. */
    if (!realpath(folder, array->folder))
        return ashf_fail_system(errno, "find its folder");
    ASHF_TRY(ashf_json_extents(ashf_json_get(node->document, "shape"), "shape", &array->shape));
    array->is_scalar = array->shape.rank == 0;
    if (array->is_scalar)
        array->shape = (ashlar_shape){1, {1}};
    ASHF_TRY(ashf_zarr_read_element(node, &array->element));
    uint64_t bytes;
    ASHF_TRY(ashf_count_bytes(&array->shape, array->element.bytes, &bytes));
    for (int axis = 0; axis < array->shape.rank; axis++)
        array->chains[0].order[axis] = axis;
    ASHF_TRY(node->version == 2 ? read_version_2(node->document, array)
                                : read_version_3(node->document, array));
    return choose_unit(array);
}

void ashf_zarr_array_release(void *array)
{
    if (array) {
        ashf_zarr_free_idle(array);
        ashlar_type_release(((zarr_array *)array)->element.type);
    }
    free(array);
}
