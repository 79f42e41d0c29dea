/* Reads the cells of a chunk: finds it, through any shards, and decodes it. */
#include "lib/formats/zarr/shared.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INDEX_BLOCK_BYTES 16384
#define MAX_IDLE_BYTES ((size_t)8 << 20)

typedef struct buffer {
    uint8_t *data;
    size_t bytes;
} buffer;

/* What one read works in. It is kept for the next, since fresh pages cost as much as decoding. */
typedef struct zarr_scratch {
    void *context;
    buffer stored;
    buffer cells;
} zarr_scratch;

/* Gives room for so many bytes, or NULL. What it held may be lost. */
static uint8_t *make_room(buffer *room, size_t bytes)
{
    if (bytes >= room->bytes) {
        free(room->data);
        room->bytes = bytes + bytes / 8 + 1;
        room->data = malloc(room->bytes);
        room->bytes = room->data ? room->bytes : 0;
    }
    return room->data;
}

static void free_scratch(zarr_scratch *scratch)
{
    if (!scratch)
        return;
    ashf_zarr_free_context(scratch->context);
    free(scratch->stored.data);
    free(scratch->cells.data);
    free(scratch);
}

static zarr_scratch *take_scratch(zarr_array *array)
{
    zarr_scratch *scratch = NULL;
    for (int i = 0; !scratch && i < ZARR_IDLE_SLOTS; i++)
        scratch = atomic_exchange(&array->idle[i], NULL);
    return scratch ? scratch : calloc(1, sizeof *scratch);
}

static void return_scratch(zarr_array *array, zarr_scratch *scratch)
{
    bool is_small = scratch->stored.bytes + scratch->cells.bytes <= MAX_IDLE_BYTES;
    for (int i = 0; is_small && scratch && i < ZARR_IDLE_SLOTS; i++)
        scratch = atomic_exchange(&array->idle[i], scratch);
    free_scratch(scratch);
}

void ashf_zarr_free_idle(zarr_array *array)
{
    for (int i = 0; i < ZARR_IDLE_SLOTS; i++)
        free_scratch(array->idle[i]);
}

/* A stored piece: part of a file, or of memory. */
typedef struct piece {
    int descriptor;
    const uint8_t *memory;
    uint64_t offset_bytes;
    uint64_t bytes;
    ashlar_box box; /* its cells, with those past the array's end */
    zarr_scratch *scratch;
} piece;

static ashlar_status fetch(const piece *from, uint64_t offset_bytes, void *to, size_t bytes)
{
    if (!from->memory)
        return ashf_read_at(from->descriptor, from->offset_bytes + offset_bytes, to, bytes);
    memcpy(to, from->memory + from->offset_bytes + offset_bytes, bytes);
    return ASHLAR_OK;
}

/* Undoes the chain's steps. `to` has room for what the first of them takes. */
static ashlar_status undo_steps(const zarr_chain *chain, const piece *from, uint8_t *to,
                                size_t *bytes)
{
    if (from->bytes > chain->stored_bytes)
        return ASHF_BAD_FILE("it is corrupt: it has %" PRIu64 " bytes, and can have at most %zu",
                             from->bytes, chain->stored_bytes);
    *bytes = (size_t)from->bytes;
    uint8_t *stored = chain->step_count ? make_room(&from->scratch->stored, *bytes) : to;
    ashlar_status status = stored ? fetch(from, 0, stored, *bytes) : ASHF_NO_MEMORY();
    uint8_t *between = NULL;
    for (int i = chain->step_count; status == ASHLAR_OK && i--;) {
        const zarr_step *step = &chain->steps[i];
        uint8_t *next = i ? malloc(step->plain_bytes + 1) : NULL;
        ashf_unpacking job = {between ? between : stored, *bytes, i ? next : to, step->plain_bytes,
                              &from->scratch->context};
        status = job.to ? step->decode(step, &job) : ASHF_NO_MEMORY();
        free(between);
        between = next;
        *bytes = job.to_bytes;
    }
    free(between);
    return status;
}

static ashlar_status read_chunk(const zarr_array *array, const zarr_chain *chain, const piece *from,
                                const ashf_cells *to)
{
    size_t count = ashf_product(to->rank, chain->extent);
    size_t wanted_bytes = count * to->element_bytes;
    ashf_cells whole = ashf_cells_over(NULL, to->rank, to->element_bytes, &from->box, chain->order);
    bool direct = ashf_cells_alike(&whole, to);
    whole.data = direct ? to->data : make_room(&from->scratch->cells, wanted_bytes);
    if (!whole.data)
        return ASHF_NO_MEMORY();
    size_t bytes = 0;
    ashlar_status status = undo_steps(chain, from, whole.data, &bytes);
    if (status == ASHLAR_OK && bytes != wanted_bytes)
        status = ASHF_BAD_FILE("it is short or truncated: it holds %zu bytes of cells, not %zu",
                               bytes, wanted_bytes);
    if (status == ASHLAR_OK && chain->swapped)
        ashf_zarr_swap(&array->element, whole.data, count);
    if (status == ASHLAR_OK && !direct)
        ashf_cells_copy(to, &whole);
    return status;
}

/* An index may be far larger than a chunk, so its checksum is not worked out for each. */
static ashlar_status check_index(const zarr_array *array, const zarr_chain *chain,
                                 const piece *shard, uint64_t start_bytes)
{
    uint64_t number = 0;
    for (int axis = 0; axis < array->shape.rank; axis++)
        number = number * (uint64_t)((array->shape.extent[axis] - 1) / chain->extent[axis] + 1) +
                 (uint64_t)(shard->box.origin[axis] / chain->extent[axis]);
    _Atomic uint64_t *slot = &chain->checked[number % ZARR_CHECKED_SLOTS];
    if (atomic_load(slot) == number + 1)
        return ASHLAR_OK;
    uint8_t block[INDEX_BLOCK_BYTES];
    uint32_t crc = 0;
    for (uint64_t at = 0; at < chain->index_bytes; at += sizeof block) {
        size_t bytes = (size_t)ASHF_MIN(sizeof block, chain->index_bytes - at);
        ASHF_TRY(fetch(shard, start_bytes + at, block, bytes));
        crc = ashf_zarr_crc32c(crc, block, bytes);
    }
    ASHF_TRY(fetch(shard, start_bytes + chain->index_bytes, block, 4));
    if (crc != ashf_little32(block))
        return ASHF_BAD_FILE("it is corrupt or truncated: the crc32c checksum of its index is "
                             "wrong");
    atomic_store(slot, number + 1);
    return ASHLAR_OK;
}

static ashlar_status read_piece(const zarr_array *array, const zarr_chain *chain, const piece *from,
                                const ashf_cells *to);

/* Reads the member of a shard at `place` in its grid. */
static ashlar_status read_member(const zarr_array *array, const zarr_chain *chain,
                                 const piece *shard, uint64_t index_start_bytes,
                                 const int64_t *place, const ashf_cells *to)
{
    piece member = *shard;
    uint64_t number = 0;
    for (int i = 0; i < to->rank; i++) {
        int axis = chain->order[i];
        int64_t extent = chain->inner->extent[axis];
        number = number * (uint64_t)(chain->extent[axis] / extent) + (uint64_t)place[axis];
        member.box.origin[axis] += place[axis] * extent;
        member.box.extent[axis] = extent;
    }
    uint64_t entry[2];
    ASHF_TRY(fetch(shard, index_start_bytes + number * sizeof entry, entry, sizeof entry));
    if (chain->index_swapped)
        ashf_swap_bytes(entry, 2, sizeof *entry);
    if (entry[0] == UINT64_MAX && entry[1] == UINT64_MAX) {
        ashf_cells_fill(to, &member.box, array->element.fill);
        return ASHLAR_OK;
    }
    if (entry[0] > shard->bytes || entry[1] > shard->bytes - entry[0])
        return ASHF_BAD_FILE("it is corrupt or truncated: its index puts member %" PRIu64
                             " past its end at %" PRIu64 " bytes",
                             number, shard->bytes);
    member.offset_bytes += entry[0];
    member.bytes = entry[1];
    return ashf_say_where(read_piece(array, chain->inner, &member, to), "member %" PRIu64, number);
}

static ashlar_status read_shard(const zarr_array *array, const zarr_chain *chain,
                                const piece *shard, const ashf_cells *to)
{
    uint64_t index_bytes = chain->index_bytes + (chain->index_has_checksum ? 4 : 0);
    if (shard->bytes < index_bytes)
        return ASHF_BAD_FILE("it is truncated: it has %" PRIu64 " bytes, and its index alone takes "
                             "%" PRIu64,
                             shard->bytes, index_bytes);
    uint64_t start_bytes = chain->index_at_start ? 0 : shard->bytes - index_bytes;
    if (chain->index_has_checksum)
        ASHF_TRY(check_index(array, chain, shard, start_bytes));
    int64_t first[ASHLAR_MAX_RANK] = {0};
    int64_t last[ASHLAR_MAX_RANK] = {0};
    int64_t place[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < to->rank; axis++) {
        int64_t start = to->box.origin[axis] - shard->box.origin[axis];
        int64_t end = ASHF_MIN(start + to->box.extent[axis], chain->extent[axis]);
        place[axis] = first[axis] = ASHF_MAX(start, 0) / chain->inner->extent[axis];
        last[axis] = (end - 1) / chain->inner->extent[axis];
    }
    do
        ASHF_TRY(read_member(array, chain, shard, start_bytes, place, to));
    while (ashf_next_point(to->rank, first, last, place));
    return ASHLAR_OK;
}

/* Gives `to` the cells that it has in common with a piece. There are some. */
static ashlar_status read_piece(const zarr_array *array, const zarr_chain *chain, const piece *from,
                                const ashf_cells *to)
{
    if (!chain->inner)
        return read_chunk(array, chain, from, to);
    if (!chain->step_count)
        return read_shard(array, chain, from, to);
    uint8_t *plain = malloc(chain->steps[0].plain_bytes);
    if (!plain)
        return ASHF_NO_MEMORY();
    size_t bytes = 0;
    ashlar_status status = undo_steps(chain, from, plain, &bytes);
    if (status == ASHLAR_OK)
        status =
            read_shard(array, chain, &(piece){-1, plain, 0, bytes, from->box, from->scratch}, to);
    free(plain);
    return status;
}

ashlar_status ashf_zarr_chunk_path(const zarr_array *array, const int64_t *cell, char *path,
                                   const char **key)
{
    char name[2 + 21 * ASHLAR_MAX_RANK] = "c";
    int length = array->prefixed;
    for (int axis = 0; axis < array->shape.rank && !(array->is_scalar && length); axis++) {
        if (length)
            name[length++] = array->separator;
        length += sprintf(name + length, "%" PRId64, cell[axis] / array->chains[0].extent[axis]);
    }
    *key = path + strlen(array->folder) + 1;
    return ashf_zarr_join(path, array->folder, name);
}

/* Reads the file that has the cells of `file->box`, or finds it absent. */
static ashlar_status read_file(const zarr_array *array, piece *file, const ashf_cells *to)
{
    char path[PATH_MAX];
    const char *key;
    ASHF_TRY(ashf_zarr_chunk_path(array, file->box.origin, path, &key));
    ashlar_status status = ashf_zarr_open_file(path, &file->descriptor, &file->bytes);
    if (file->descriptor >= 0) {
        status = read_piece(array, array->chains, file, to);
        close(file->descriptor);
    } else if (status == ASHLAR_OK) {
        /* An array that has been removed is not one whose chunks are all absent. */
        if (access(array->folder, F_OK) != 0)
            return ashf_fail_system(errno, "find its folder any more");
        ashf_cells_fill(to, &file->box, array->element.fill);
    }
    return ashf_say_where(status, "the %s %s", array->chains[0].inner ? "shard" : "chunk", key);
}

ashlar_status ashf_zarr_read(void *user, const ashlar_box *box, void *cells)
{
    zarr_array *array = user;
    int rank = array->shape.rank;
    piece file = {.scratch = take_scratch(array)};
    if (!file.scratch)
        return ASHF_NO_MEMORY();
    int order[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        file.box.extent[axis] = array->chains[0].extent[axis];
        file.box.origin[axis] = box->origin[axis] - box->origin[axis] % file.box.extent[axis];
        order[axis] = array->column_major ? rank - 1 - axis : axis;
    }
    ashf_cells to = ashf_cells_over(cells, rank, array->element.bytes, box, order);
    int fastest = array->column_major ? 0 : rank - 1;
    ashlar_status status = ASHLAR_OK;
    for (; status == ASHLAR_OK &&
           file.box.origin[fastest] < box->origin[fastest] + box->extent[fastest];
         file.box.origin[fastest] += file.box.extent[fastest])
        status = read_file(array, &file, &to);
    return_scratch(array, file.scratch);
    return status;
}
