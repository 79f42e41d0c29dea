/* Copying between regions, row by row and in runs of cells that are contiguous on both sides. */
#include "lib/move/host_copy.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/host_runs.h"
#include "lib/move/staging.h"

#include <string.h>

#define TRANSPOSED_EDGE 32
#define MIN_STRIP_CELLS 64
#define BLOCK_EDGE 8
#define TRANSPOSED_RUNS 16
/* Less is not worth waking a thread for. */
#define MIN_PIECE_BYTES ((uint64_t)256 << 10)
#define PIECES_PER_THREAD 2
/* A smaller copy may well find its cells in the caches, and leave them there for their next use. */
#define LARGE_BYTES ((uint64_t)32 << 20)

/* A cell, and how many from there along the last axis lie at even steps. */
typedef struct spot {
    const ash_host_region *region;
    char *base; /* the cell at pitches, else its segment */
    uint64_t index;
    int64_t cells;
} spot;

static int64_t pitched_offset(const ash_host_region *region, const int64_t *cell)
{
    int64_t offset_bytes = 0;
    for (int axis = 0; axis < region->view.shape.rank; axis++)
        offset_bytes += cell[axis] * region->pitch_bytes[axis];
    return offset_bytes;
}

static spot locate(const ash_host_region *region, const int64_t *cell)
{
    const ash_shard *shard = region->shard;
    if (!shard)
        return (spot){region, region->first + pitched_offset(region, cell), 0, INT64_MAX};
    const ash_view *view = &region->view;
    uint64_t index = ash_view_index(view, shard, cell);
    int segment = (int)(index >> shard->segment_shift);
    spot found = {region, region->segments[segment], index, 1};
    int last = view->shape.rank - 1;
    int64_t run = shard->layout->plan.run;
    if (run == 1 || view->axis[last] != view->base_rank - 1 || view->step[last] != 1 ||
        ash_shard_is_absent(shard, index))
        return found;
    uint64_t within = index - ((uint64_t)segment << shard->segment_shift);
    uint64_t room = ash_shard_segment_cells(shard, segment) - within;
    uint64_t group = ash_shard_field_group(shard, segment);
    room = group ? ASH_MIN(room, group - within % group) : room;
    found.cells = ASH_MIN(run - (view->start[view->axis[last]] + cell[last]) % run, (int64_t)room);
    return found;
}

static bool has_fields_apart(const ash_host_region *region)
{
    return region->shard && region->shard->layout->field_group;
}

static char *find_item(const spot *at, size_t offset_bytes, size_t bytes, int64_t *step_bytes)
{
    const ash_host_region *region = at->region;
    if (!region->shard) {
        *step_bytes = region->pitch_bytes[region->view.shape.rank - 1];
        return at->base + offset_bytes;
    }
    *step_bytes = (int64_t)(has_fields_apart(region) ? bytes : region->type->size_bytes);
    return at->base + ash_shard_offset(region->shard, at->index, offset_bytes, bytes);
}

/* Copies the same part of `count` elements. */
static void copy_items(const spot *to, const spot *from, int64_t count, size_t offset_bytes,
                       size_t bytes)
{
    int64_t to_step = 0;
    int64_t from_step = 0;
    char *target = find_item(to, offset_bytes, bytes, &to_step);
    const char *source = find_item(from, offset_bytes, bytes, &from_step);
    if (to_step == (int64_t)bytes && from_step == to_step)
        memcpy(target, source, (size_t)count * bytes);
    else if (bytes == sizeof(uint32_t))
        for (int64_t i = 0; i < count; i++)
            memcpy(target + i * to_step, source + i * from_step, sizeof(uint32_t));
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(target + i * to_step, source + i * from_step, bytes);
}

static void copy_elements(const spot *to, const spot *from, int64_t count)
{
    const ashlar_type *type = to->region->type;
    if (!has_fields_apart(to->region) && !has_fields_apart(from->region)) {
        copy_items(to, from, count, 0, type->size_bytes);
        return;
    }
    for (ash_strand strand = {0}; ash_type_next_strand(type, &strand);)
        for (size_t item = 0; item < strand.count; item++)
            copy_items(to, from, count, strand.offset_bytes + item * strand.item_bytes,
                       strand.item_bytes);
}

void ash_host_copy_row(const ash_host_region *to, const ash_host_region *from, const int64_t *first,
                       int64_t count)
{
    int last = to->view.shape.rank - 1;
    int64_t cell[ASHLAR_MAX_RANK];
    memcpy(cell, first, (size_t)(last + 1) * sizeof *cell);
    while (count > 0) {
        spot target = locate(to, cell);
        spot source = locate(from, cell);
        int64_t cells = ASH_MIN(ASH_MIN(target.cells, source.cells), count);
        if (!to->shard || !ash_shard_is_absent(to->shard, target.index))
            copy_elements(&target, &source, cells);
        cell[last] += cells;
        count -= cells;
    }
}

/* Some columns of every row. */
typedef struct strip {
    const ash_host_region *sides[2];
    int64_t cells;
    int64_t low_bytes[2]; /* the least and greatest offsets of a cell */
    int64_t high_bytes[2];
    int fetched;    /* the side whose next block is asked for, or -1 */
    ash_lines next; /* none until a block has been seen */
    ash_runs runs;  /* none if the rows differ */
} strip;

static bool is_separable(const ash_host_region *region)
{
    unsigned traits = region->shard ? region->shard->layout->plan.traits : ASHLAR_LAYOUT_SEPARABLE;
    return (traits & ASHLAR_LAYOUT_SEPARABLE) && !(traits & ASHLAR_LAYOUT_SPARSE) &&
           !has_fields_apart(region);
}

/* A cell's offset in bytes, as if a shard had one segment. */
static int64_t position(const ash_host_region *region, const int64_t *cell)
{
    if (!region->shard)
        return pitched_offset(region, cell);
    return (int64_t)(ash_view_index(&region->view, region->shard, cell) * region->type->size_bytes);
}

static void find_runs(strip *columns, const int64_t *first)
{
    int last = columns->sides[0]->view.shape.rank - 1;
    size_t element_bytes = columns->sides[0]->type->size_bytes;
    int64_t origin[2] = {position(columns->sides[0], first), position(columns->sides[1], first)};
    int64_t cell[ASHLAR_MAX_RANK];
    memcpy(cell, first, sizeof cell);
    for (int64_t i = 0; i < columns->cells; i++, cell[last]++) {
        ash_byte_run next = {.bytes = element_bytes};
        ash_byte_run *previous = i > 0 ? &columns->runs.items[columns->runs.count - 1] : NULL;
        for (int side = 0; side < 2; side++) {
            int64_t at = next.offset_bytes[side] =
                position(columns->sides[side], cell) - origin[side];
            columns->low_bytes[side] = i > 0 ? ASH_MIN(columns->low_bytes[side], at) : 0;
            columns->high_bytes[side] = i > 0 ? ASH_MAX(columns->high_bytes[side], at) : 0;
            if (previous && previous->offset_bytes[side] + (int64_t)previous->bytes != at)
                previous = NULL;
        }
        if (previous)
            previous->bytes += element_bytes;
        else
            columns->runs.items[columns->runs.count++] = next;
    }
}

/* The address of a row's first cell, or NULL if the row is in several segments. */
static char *find_row(const strip *columns, int side, const int64_t *cell)
{
    const ash_host_region *region = columns->sides[side];
    int64_t at = position(region, cell);
    if (!region->shard)
        return region->first + at;
    if (region->shard->segment_count == 1)
        return region->segments[0] + at;
    int64_t segment_bytes = (int64_t)region->type->size_bytes << region->shard->segment_shift;
    int64_t segment = (at + columns->low_bytes[side]) / segment_bytes;
    if (segment != (at + columns->high_bytes[side]) / segment_bytes)
        return NULL;
    return region->segments[segment] + (at - segment * segment_bytes);
}

/* A row that the strip's runs do not describe is copied at once instead. */
static void add_row(const strip *columns, ash_rows *rows, const int64_t *cell)
{
    char *to = columns->runs.count ? find_row(columns, 0, cell) : NULL;
    const char *from = to ? find_row(columns, 1, cell) : NULL;
    if (!from) {
        ash_host_copy_row(columns->sides[0], columns->sides[1], cell, columns->cells);
        return;
    }
    /* In the source's order, rows that share its lines follow one another. */
    size_t at = rows->count++;
    for (; at > 0 && (uintptr_t)rows->from[at - 1] > (uintptr_t)from; at--) {
        rows->to[at] = rows->to[at - 1];
        rows->from[at] = rows->from[at - 1];
    }
    rows->to[at] = to;
    rows->from[at] = from;
}

/* The first cell of a block on the side that is fetched, or NULL. */
static const char *find_block(const strip *columns, const ashlar_box *box, const int64_t *edge,
                              const int64_t *which)
{
    if (columns->fetched < 0)
        return NULL;
    int64_t cell[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < columns->sides[0]->view.shape.rank; axis++)
        cell[axis] = box->origin[axis] + which[axis] * edge[axis];
    return find_row(columns, columns->fetched, cell);
}

/* Copies a strip of every row of a box, in blocks with these edges. */
static void copy_strip(strip *columns, const ashlar_box *box, const int64_t *edge)
{
    int last = columns->sides[0]->view.shape.rank - 1;
    int64_t blocks[ASHLAR_MAX_RANK];
    int64_t which[ASHLAR_MAX_RANK] = {0};
    int64_t cell[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < last; axis++)
        blocks[axis] = ash_ceil_divide(box->extent[axis], edge[axis]);
    cell[last] = box->origin[last];
    for (bool more = true; more;) {
        int64_t extent[ASHLAR_MAX_RANK];
        int64_t row[ASHLAR_MAX_RANK];
        for (int axis = 0; axis < last; axis++) {
            extent[axis] = ASH_MIN(edge[axis], box->extent[axis] - which[axis] * edge[axis]);
            row[axis] = 0;
        }
        ash_rows rows;
        rows.count = 0;
        do {
            for (int axis = 0; axis < last; axis++)
                cell[axis] = box->origin[axis] + which[axis] * edge[axis] + row[axis];
            add_row(columns, &rows, cell);
        } while (ash_next_cell(last, extent, row));
        const char *first = find_block(columns, box, edge, which);
        if (first && columns->next.count == 0)
            ash_lines_find(&columns->next, &columns->runs, &rows, columns->fetched, first);
        more = ash_next_cell(last, blocks, which);
        columns->next.origin = (uintptr_t)find_block(columns, box, edge, which);
        if (rows.count > 0)
            ash_runs_copy(&columns->runs, &rows, &columns->next);
    }
}

static void copy_piece(const ash_copy_task *task, uint64_t piece)
{
    const ash_host_copy *copy = (const ash_host_copy *)task;
    int last = copy->to.view.shape.rank - 1;
    ashlar_box box = ash_cut_piece(&copy->cut, piece);
    strip columns;
    columns.sides[0] = &copy->to;
    columns.sides[1] = &copy->from;
    columns.fetched = copy->fetched;
    /* In a transpose each run is in a line of its own, and a cache keeps few for the next row. */
    columns.runs.group = copy->transposes ? TRANSPOSED_RUNS : ASH_MAX_RUNS;
    for (int64_t end = ash_box_end(&box, last); box.origin[last] < end;
         box.origin[last] += columns.cells) {
        columns.cells = ASH_MIN(copy->strip_cells, end - box.origin[last]);
        columns.runs.count = columns.next.count = 0;
        if (copy->strip_cells <= ASH_MAX_RUNS) {
            find_runs(&columns, box.origin);
            ash_runs_settle(&columns.runs, copy->large);
        }
        copy_strip(&columns, &box, copy->block);
    }
}

/* Makes the last axis as long as the pitches of both sides allow. */
static void join_rows(ash_host_region *to, ash_host_region *from)
{
    int64_t *extent = to->view.shape.extent;
    int last = to->view.shape.rank - 1;
    for (int axis = last - 1; axis >= 0; axis--) {
        if (to->pitch_bytes[axis] != to->pitch_bytes[last] * extent[last] ||
            from->pitch_bytes[axis] != from->pitch_bytes[last] * extent[last])
            break;
        extent[last] *= extent[axis];
        extent[axis] = 1;
    }
    from->view.shape = to->view.shape;
}

static int64_t tile_edge(const ash_host_region *region, int axis)
{
    return region->shard ? region->shard->layout->plan.tile[region->view.axis[axis]] : 1;
}

/* For regions whose last axis is the destination's fastest. */
static void plan_traversal(ash_host_copy *copy)
{
    const ash_host_region *to = &copy->to;
    const ash_host_region *from = &copy->from;
    int last = to->view.shape.rank - 1;
    int order[ASHLAR_MAX_RANK];
    ash_host_region_order(from, order);
    bool transposes = copy->transposes = order[last] != last;
    int64_t rows = transposes ? TRANSPOSED_EDGE : 1;
    copy->block[last] = 1;
    for (int axis = last - 1; axis >= 0; axis--) {
        int64_t edge = ASH_MIN(ASH_MAX(tile_edge(to, axis), tile_edge(from, axis)), BLOCK_EDGE);
        edge = axis != order[last] && rows * edge <= ASH_BLOCK_ROWS ? edge : 1;
        rows *= edge;
        edge = axis == order[last] ? TRANSPOSED_EDGE : edge;
        copy->block[axis] = ASH_MIN(edge, to->view.shape.extent[axis]);
    }
    copy->strip_cells = ASH_MAX_RUNS;
    if (!is_separable(to) || !is_separable(from) || (!to->shard && !from->shard && !transposes))
        copy->strip_cells = INT64_MAX;
    copy->large = ash_host_region_bytes(to) >= LARGE_BYTES;
    copy->fetched = -1;
    /* A core sees by itself where rows at pitches lead, but not where a layout's tiles do. */
    if (copy->large && copy->strip_cells == ASH_MAX_RUNS && (to->shard || from->shard)) {
        int64_t column_bytes = (int64_t)(ash_cell_count(last, copy->block) * to->type->size_bytes);
        copy->fetched = from->shard != NULL;
        while (copy->strip_cells > MIN_STRIP_CELLS &&
               copy->strip_cells * column_bytes > ASH_FETCHED_BYTES)
            copy->strip_cells /= 2;
    }
}

static void plan_copy(ash_host_copy *copy, const ash_host_region *to, const ash_host_region *from)
{
    int order[ASHLAR_MAX_RANK];
    copy->to = *to;
    copy->from = *from;
    ash_host_region_order(to, order);
    ash_host_region_permute(&copy->to, order);
    ash_host_region_permute(&copy->from, order);
    if (!to->shard && !from->shard)
        join_rows(&copy->to, &copy->from);
    plan_traversal(copy);
}

void ash_host_copy_here(const ash_host_region *to, const ash_host_region *from)
{
    ash_host_copy copy;
    plan_copy(&copy, to, from);
    copy.cut = (ash_cut){copy.to.view.shape, copy.to.view.shape, 1};
    copy_piece(&copy.task, 0);
}

void ash_host_copy_start(ash_copy_threads *copy_threads, ash_host_copy *copy,
                         const ash_host_region *to, const ash_host_region *from)
{
    plan_copy(copy, to, from);
    uint64_t piece_bytes =
        ash_host_region_bytes(to) / (PIECES_PER_THREAD * (uint64_t)copy_threads->size);
    copy->cut = ash_cut_blocks(&copy->to.view.shape, copy->block,
                               ASH_MAX(piece_bytes, MIN_PIECE_BYTES) / to->type->size_bytes);
    copy->task = (ash_copy_task){.work = copy_piece, .count = copy->cut.count};
    ash_copy_threads_start(copy_threads, &copy->task);
}

ashlar_status ash_host_copy_now(ashlar_context *context, const ash_host_region *to,
                                const ash_host_region *from)
{
    ash_staging *staging = NULL;
    ASH_TRY(ash_staging_get(context, &staging));
    ash_host_copy copy;
    ash_host_copy_start(&staging->copy_threads, &copy, to, from);
    ash_copy_threads_wait(&staging->copy_threads, &copy.task);
    return ASHLAR_OK;
}
