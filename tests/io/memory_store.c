/* A store over plain memory, which fails if its table is called against the rules. */
#include "tests/io/memory_store.h"

#include <stdlib.h>
#include <string.h>

static bool is_allowed(const memory_store *self, const ashlar_box *box, size_t *count)
{
    const ashlar_store_params *table = &self->table;
    bool allowed = true;
    *count = 1;
    for (int axis = 0; axis < table->shape.rank; axis++) {
        int64_t edge = table->chunk[axis], left = table->shape.extent[axis] - box->origin[axis];
        allowed &= box->origin[axis] >= 0 && box->extent[axis] > 0 && box->extent[axis] <= left;
        allowed &= !edge || (box->origin[axis] % edge == 0 &&
                             box->extent[axis] == (edge < left ? edge : left));
        *count *= (size_t)box->extent[axis];
    }
    return allowed && (table->chunk[0] || *count * self->cell_bytes <= 4 << 20);
}

static unsigned char *cell_at(const memory_store *self, const ashlar_box *box, size_t position)
{
    const ashlar_shape *shape = &self->table.shape;
    size_t cell[ASHLAR_MAX_RANK] = {0}, index = 0;
    for (int i = 0; i < shape->rank; i++) {
        int axis = self->table.column_major ? i : shape->rank - 1 - i;
        cell[axis] = (size_t)box->origin[axis] + position % (size_t)box->extent[axis];
        position /= (size_t)box->extent[axis];
    }
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * (size_t)shape->extent[axis] + cell[axis];
    return self->cells + index * self->cell_bytes;
}

static ashlar_status move(memory_store *self, const ashlar_box *box, char *to, const char *from)
{
    size_t count = 0, bytes = self->cell_bytes;
    if (self->broken)
        return ashlar_fail(ASHLAR_ERROR_FILE, "the disk is on fire");
    if (!is_allowed(self, box, &count))
        return ashlar_fail(ASHLAR_ERROR_STATE, "a box is against the rules");
    if (self->inside++ && !self->table.concurrent)
        return ashlar_fail(ASHLAR_ERROR_STATE, "two threads call at once");
    if (self->on_call)
        self->on_call(self);
    for (size_t i = 0; i < count; i++) {
        if (to)
            memcpy(to + i * bytes, cell_at(self, box, i), bytes);
        else
            memcpy(cell_at(self, box, i), from + i * bytes, bytes);
    }
    ++*(to ? &self->reads : &self->writes);
    self->inside--;
    return ASHLAR_OK;
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    return move(user, box, cells, NULL);
}

static ashlar_status write_box(void *user, const ashlar_box *box, const void *cells)
{
    return move(user, box, NULL, cells);
}

ashlar_status memory_store_create(const ashlar_store_params *params, memory_store **memory,
                                  ashlar_store **store)
{
    ashlar_type_info type = {sizeof type};
    ashlar_type_describe(params->type, &type);
    size_t bytes = type.size_bytes;
    for (int axis = 0; axis < params->shape.rank; axis++)
        bytes *= (size_t)params->shape.extent[axis];
    memory_store *self = *memory = calloc(1, sizeof *self + bytes);
    if (!self)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory for a store");
    *self = (memory_store){*params, type.size_bytes, (unsigned char *)(self + 1)};
    self->table.read = read_box;
    self->table.write = write_box;
    self->table.release = free;
    self->table.user = self;
    ashlar_status status = ashlar_store_create(&self->table, store);
    if (status == ASHLAR_OK)
        return ashlar_store_describe(*store, &self->table);
    free(self);
    return status;
}
