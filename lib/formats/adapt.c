/* Stores that show another's cells as other elements. */
#include "lib/formats/adapt.h"

#include <stdlib.h>
#include <string.h>

typedef struct adapter {
    ashlar_store *inner;
    ashlar_store_params table; /* the inner one's */
    ashlar_type_info type;     /* the outer one's */
    double slope;
    double intercept;
} adapter;

const ashlar_type *ashf_component_type(const ashlar_type *type)
{
    ashlar_type_info info = ashf_type_info(type);
    if (info.components < 2 || info.kind == ASHLAR_KIND_COMPLEX)
        return type;
    char name[8];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(info.name, "x"), info.name);
    return ashlar_type_named(name);
}

/* Sets the pitches of a box's first `rank` axes, packed in the table's order; counts its cells. */
static size_t pack(const adapter *self, int rank, size_t cell_bytes, ashlar_transfer_params *params)
{
    size_t count = 1;
    for (int i = 0; i < rank; i++) {
        int axis = self->table.column_major ? i : rank - 1 - i;
        params->pitch_bytes[axis] = (int64_t)(count * cell_bytes);
        count *= (size_t)params->box->extent[axis];
    }
    return count;
}

static ashlar_status move_vectors(const adapter *self, ashlar_box box, void *to, const void *from)
{
    int last = self->table.shape.rank - 1;
    ashlar_transfer_params params = {sizeof params, &box};
    size_t count = pack(self, last, self->type.size_bytes, &params);
    box.origin[last] = 0;
    box.extent[last] = self->type.components;
    params.pitch_bytes[last] = (int64_t)self->type.component_bytes;
    if (!to)
        return ashlar_store_write(self->inner, from, &params);
    if (self->type.components == 3)
        memset(to, 0, count * self->type.size_bytes);
    return ashlar_store_read(self->inner, to, &params);
}

static ashlar_status read_vectors(void *user, const ashlar_box *box, void *cells)
{
    return move_vectors(user, *box, cells, NULL);
}

static ashlar_status write_vectors(void *user, const ashlar_box *box, const void *cells)
{
    return move_vectors(user, *box, NULL, cells);
}

static double number_at(const ashlar_type_info *type, const void *data, size_t i)
{
    bool sign = type->kind == ASHLAR_KIND_SIGNED;
    if (!sign && type->kind != ASHLAR_KIND_UNSIGNED)
        return type->component_bytes == 4 ? ((const float *)data)[i] : ((const double *)data)[i];
    switch (type->component_bytes) {
    case 1:
        return sign ? ((const int8_t *)data)[i] : ((const uint8_t *)data)[i];
    case 2:
        return sign ? ((const int16_t *)data)[i] : ((const uint16_t *)data)[i];
    case 4:
        return sign ? (double)((const int32_t *)data)[i] : (double)((const uint32_t *)data)[i];
    default:
        return sign ? (double)((const int64_t *)data)[i] : (double)((const uint64_t *)data)[i];
    }
}

static ashlar_status read_scaled(void *user, const ashlar_box *box, void *cells)
{
    const adapter *self = user;
    ashlar_type_info stored = ashf_type_info(self->table.type);
    ashlar_transfer_params params = {sizeof params, box};
    size_t count = pack(self, self->table.shape.rank, stored.size_bytes, &params);
    void *numbers = malloc(count * stored.size_bytes);
    if (!numbers)
        return ASHF_NO_MEMORY();
    ashlar_status status = ashlar_store_read(self->inner, numbers, &params);
    bool is_complex = stored.components == 2;
    for (size_t i = 0; status == ASHLAR_OK && i < count << is_complex; i++) {
        double value = number_at(&stored, numbers, i) * self->slope;
        if (self->intercept != 0 && !(is_complex && i % 2))
            value += self->intercept;
        if (self->type.component_bytes == 4)
            ((float *)cells)[i] = (float)value;
        else
            ((double *)cells)[i] = value;
    }
    free(numbers);
    return status;
}

static void release(void *user)
{
    ashlar_store_release(((adapter *)user)->inner);
    free(user);
}

/* With a slope it scales, and with none it makes vectors. */
static ashlar_status adapt(ashlar_store **store, const ashlar_type *type, double slope,
                           double intercept)
{
    adapter *self = malloc(sizeof *self);
    if (!self)
        return ASHF_NO_MEMORY();
    *self = (adapter){*store, {sizeof self->table}, ashf_type_info(type), slope, intercept};
    ashlar_store_describe(*store, &self->table);
    ashlar_store_params outer = self->table;
    outer.type = type;
    outer.shape.rank -= slope == 0;
    outer.read = slope == 0 ? read_vectors : read_scaled;
    outer.write = outer.write ? write_vectors : NULL;
    outer.release = release;
    outer.user = self;
    ashlar_store *made = NULL;
    ashlar_status status = ashlar_store_create(&outer, &made);
    if (status == ASHLAR_OK)
        *store = made;
    else
        free(self);
    return status;
}

ashlar_status ashf_adapt_vectors(ashlar_store **store, const ashlar_type *vector)
{
    return adapt(store, vector, 0, 0);
}

ashlar_status ashf_adapt_scale(ashlar_store **store, const ashlar_type *type, double slope,
                               double intercept)
{
    return adapt(store, type, slope, intercept);
}
