/* Writing the table that drives tiles.cl. */
#include "lib/move/kernels/planner.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

/* Lists a side's slots as pairs of a sorting key and the slot. Words come after vectors. */
static void list_slots(const ash_planner *p, ash_side side, uint64_t (*keys)[2])
{
    int rank = p->terms.rank;
    int64_t extent[ASHLAR_MAX_RANK], at[ASHLAR_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        extent[i] = p->terms.axis[i].edge;
    do {
        bool first = true, alone = false;
        uint64_t address = 0, slot = 0;
        for (int i = 0; i < rank; i++) {
            const ash_axis *axis = &p->terms.axis[i];
            int64_t place = ash_place_in_vector(p, &p->vector[side], i, at[i]);
            int64_t term = axis->term[side][at[i] + (axis->count > 2 * axis->edge) * axis->edge];
            first &= place == 0;
            alone |= place < 0;
            address += term == ASH_NO_TERM ? ASH_MAX_SIZE / 4 : (uint64_t)term;
            slot += (uint64_t)at[i] * p->unit_step[i];
        }
        if (first || (alone && side == ASH_TO))
            memcpy(keys++, (uint64_t[]){address | (uint64_t)alone << 63, slot}, sizeof *keys);
    } while (ash_next_cell(rank, extent, at));
}

/* Orders the slots as they lie in one tile. Others may differ, which costs only time. */
static ashlar_status write_slots(const ash_planner *p, ash_side side, cl_uint *slots)
{
    size_t count = p->geometry->side[side].slots;
    uint64_t(*keys)[2] = calloc(count, sizeof *keys);
    if (!keys)
        return ASH_FAIL_MEMORY();
    list_slots(p, side, keys);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t k = 0; k < count; k++)
        slots[k] = (cl_uint)keys[k][1];
    free(keys);
    return ASHLAR_OK;
}

/* After the destination's slots and steps, the step from each slot to where its words were put. */
static void write_folds(const ash_planner *p, cl_uint *slots)
{
    cl_uint count = p->geometry->side[ASH_TO].slots;
    cl_uint *folds = slots + count + p->vector[ASH_TO].words;
    for (cl_uint k = 0; k < count; k++)
        for (int i = 0; i < p->terms.rank; i++) {
            const ash_axis *axis = &p->terms.axis[i];
            cl_uint at =
                i == (int)p->geometry->column_axis ? slots[k] & 0xffff : slots[k] / p->unit_step[i];
            folds[k] +=
                axis->folded ? (cl_uint)ash_axis_fold(axis, at % axis->edge) * p->unit_step[i] : 0;
        }
}

/* The source's missing terms are 0, which is safe to read, and the destination's all ones. */
static void write_terms(const ash_planner *p, cl_uint *words)
{
    for (int i = 0; i < p->terms.rank; i++) {
        const ash_axis *axis = &p->terms.axis[i];
        for (int64_t at = 0; at < axis->count; at++) {
            int64_t pair[] = {ASH_MAX(axis->term[ASH_FROM][at], 0),
                              ash_axis_copies(axis, at) ? axis->term[ASH_TO][at] : ASH_NO_TERM};
            if (p->form->wide_index)
                memcpy(words, pair, sizeof pair);
            else
                memcpy(words, (cl_uint[]){(cl_uint)pair[0], (cl_uint)pair[1]}, sizeof pair / 2);
            words += p->form->wide_index ? 4 : 2;
        }
    }
}

static cl_uint count_vectors(const ash_planner *p, const ash_vector *shape)
{
    cl_uint vectors = 1;
    for (int i = 0; i < p->terms.rank; i++) {
        cl_uint along = 0;
        for (int64_t at = 0; at < p->terms.axis[i].edge; at++)
            along += ash_place_in_vector(p, shape, i, at) == 0;
        vectors *= along;
    }
    return vectors;
}

/* Places everything in the table, and gives its length. */
static size_t lay_out_table(ash_planner *p)
{
    ash_tile_geometry *g = p->geometry;
    cl_uint end = 0;
    for (int side = 0; side < ASH_SIDES; side++) {
        const ash_vector *shape = &p->vector[side];
        int piece = p->form->piece_bytes[side] / p->form->word_bytes;
        for (int i = 0; i < shape->words / piece; i++)
            g->side[side].piece_offset[i] =
                (shape->step[i * piece] >> 16) * g->pitch + (shape->step[i * piece] & 0xffff);
        g->side[side].last_step = shape->step[shape->words - 1];
        cl_uint vectors = count_vectors(p, shape), words = (cl_uint)shape->words;
        g->side[side].vectors = vectors;
        g->side[side].slots =
            side == ASH_TO ? g->rows * g->columns - vectors * (words - 1) : vectors;
        g->side[side].first_slot = end;
        end = (cl_uint)ash_round_up(
            end + g->side[side].slots * (side == ASH_TO && p->form->folds ? 2 : 1) + words, 32);
    }
    g->first_term = end;
    /* One more pair, of zeros, serves the axes that the kernel has and the copy lacks. */
    size_t pairs = 1;
    for (int i = 0; i < p->terms.rank; i++)
        pairs += (size_t)p->terms.axis[i].count;
    return end + pairs * (p->form->wide_index ? 4 : 2);
}

ashlar_status ash_make_table(ash_planner *p, cl_mem *buffer)
{
    const ash_tile_geometry *g = p->geometry;
    size_t length = lay_out_table(p);
    cl_uint *table = calloc(length, sizeof *table);
    if (!table)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ASHLAR_OK;
    for (ash_side side = 0; side < ASH_SIDES && status == ASHLAR_OK; side++) {
        memcpy(table + g->side[side].first_slot + g->side[side].slots, p->vector[side].step,
               (size_t)p->vector[side].words * sizeof *table);
        status = write_slots(p, side, table + g->side[side].first_slot);
    }
    if (p->form->folds)
        write_folds(p, table + g->side[ASH_TO].first_slot);
    write_terms(p, table + g->first_term);
    if (status == ASHLAR_OK)
        status = ash_constant_buffer(p->terms.place[ASH_TO]->shard->device, table,
                                     length * sizeof *table, buffer);
    free(table);
    return status;
}
