/* A layout of your own: `hilbert:EDGE`, cubic tiles in row-major order with a Hilbert curve in
 * each.
 *
 *     cc -shared -fPIC hilbert.c -o hilbert.so $(pkg-config --cflags ashlar)
 *     ashlar show --plugin ./hilbert.so --shape 16x16 --layout hilbert:16 -o hilbert.svg
 */
#include <ashlar.h>

#include <stdlib.h>

#define MAX_TILE_BITS 24
#define DEFAULT_TILE_BITS 12

typedef struct hilbert {
    int rank;
    int bits; /* log2 of the edge */
    uint64_t tiles[ASHLAR_MAX_RANK];
} hilbert;

/*
 * Skilling's walk, which is both C and OpenCL C: it appends the place of `x` on the curve to
 * `index`. Each bit of a coordinate gives one bit of a Gray code, and turns what lies below it.
 */
#define WALK \
    for (unsigned bit = edge / 2, parity = 0; bit; bit /= 2) \
        for (int axis = 0; axis < rank; axis++) { \
            unsigned set = (x[axis] & bit) != 0, swap = set ? 0 : (x[0] ^ x[axis]) & (bit - 1); \
            x[0] ^= set ? bit - 1 : swap; \
            x[axis] ^= swap; \
            parity ^= set; \
            index = 2 * index + parity; \
        }
#define QUOTE(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE(__VA_ARGS__)

static ashlar_status parse(void *state, const char *parameters)
{
    hilbert *self = state;
    char *end;
    long edge = strtol(parameters, &end, 10);
    while (self->bits < MAX_TILE_BITS && 1L << self->bits < edge)
        self->bits++;
    if (*parameters && (*end || edge < 2 || edge != 1L << self->bits))
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "its edge is a power of two, not '%s'",
                           parameters);
    return ASHLAR_OK;
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    hilbert *self = state;
    self->rank = plan->shape.rank;
    if (!self->bits)
        self->bits = self->rank < DEFAULT_TILE_BITS ? DEFAULT_TILE_BITS / self->rank : 1;
    if (self->bits * self->rank > MAX_TILE_BITS)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "a tile would hold more than 2^24 cells");
    int64_t edge = INT64_C(1) << self->bits;
    plan->cells = 1;
    for (int axis = 0; axis < self->rank; axis++) {
        self->tiles[axis] = (uint64_t)((plan->shape.extent[axis] + edge - 1) / edge);
        uint64_t padded = self->tiles[axis] << self->bits;
        if (padded && plan->cells > UINT64_MAX / padded)
            return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "with its padding, the shape overflows");
        plan->cells *= padded;
        plan->tile[axis] = edge;
        plan->values[plan->value_count++] = self->tiles[axis]; /* v0, v1... on the device */
    }
    return ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    const hilbert *self = state;
    const int rank = self->rank;
    unsigned edge = 1u << self->bits, x[ASHLAR_MAX_RANK];
    uint64_t index = 0;
    for (int axis = 0; axis < rank; axis++) {
        index = index * self->tiles[axis] + (uint64_t)cell[axis] / edge;
        x[axis] = (unsigned)cell[axis] % edge;
    }
    WALK;
    return index;
}

static void emit(const void *state, ashlar_text *code)
{
    const hilbert *self = state;
    ashlar_text_add(code, "    const int rank = %d;\n", self->rank);
    ashlar_text_add(code, "    uint edge = %d, x[%d];\n", 1 << self->bits, self->rank);
    ashlar_text_add(code, "    index_t index = 0;\n");
    for (int axis = 0; axis < self->rank; axis++) {
        ashlar_text_add(code, "    index = index * v%d + c%d / edge;\n", axis, axis);
        ashlar_text_add(code, "    x[%d] = c%d %% edge;\n", axis, axis);
    }
    ashlar_text_add(code, "    %s\n    return index;\n", TEXT_OF(WALK));
}

ashlar_status ashlar_plugin(ashlar_registry *registry)
{
    static const ashlar_layout_table table = {
        sizeof table, "hilbert", sizeof(hilbert), parse, make_plan, index_of, emit};
    return ashlar_registry_add(registry, &table);
}
