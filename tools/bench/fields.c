/* `fields`: updating one field of a 32-byte struct, with fields apart against whole structs. */
#include "tools/bench/bench.h"

#include <inttypes.h>
#include <string.h>

#define FIELDS 8
#define UPDATED 2
#define WINDOWS 16 /* of cells that are checked, spread from the first to the last */
#define WINDOW_CELLS 256

static const char source[] = {
#include "tools/bench/fields.inc"
};

typedef struct updater {
    ashlar_kernel *kernel;
    int64_t cells;
    ashlar_array *array;
    uint32_t runs;
} updater;

static ashlar_status update(void *user)
{
    updater *self = user;
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("items", self->array, .reach = ASHLAR_AROUND(0));
    self->runs++;
    return ashlar_launch(self->kernel,
                         ASHLAR_PARAMS(ashlar_launch_params, .args = &arg, .arg_count = 1), NULL);
}

static ashlar_status check(void *user)
{
    const updater *self = user;
    for (int64_t window = 0; window < WINDOWS; window++) {
        uint32_t found[WINDOW_CELLS][FIELDS], expected[WINDOW_CELLS][FIELDS];
        ashlar_box box = {{(self->cells - WINDOW_CELLS) * window / (WINDOWS - 1)}, {WINDOW_CELLS}};
        BENCH_TRY(ashlar_download(self->array, found,
                                  ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
        for (size_t i = 0; i < sizeof expected; i++)
            ((unsigned char *)expected)[i] =
                bench_byte((uint64_t)box.origin[0] * sizeof *found + i);
        for (int cell = 0; cell < WINDOW_CELLS; cell++)
            expected[cell][UPDATED] += self->runs;
        if (memcmp(found, expected, sizeof found) != 0)
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "the cells from %" PRId64 " on are wrong",
                                box.origin[0]);
    }
    return ASHLAR_OK;
}

static ashlar_status compare(bench *rig, const ashlar_type *type)
{
    updater whole = {.cells = rig->edge * rig->edge * rig->edge / FIELDS};
    BENCH_TRY(ashlar_kernel_create(
        rig->context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source), &whole.kernel));
    updater apart = whole;
    ashlar_array_params params = {sizeof params, type, {1, {whole.cells}}};
    BENCH_TRY(bench_array(rig, &params, &whole.array));
    params.layout = "linear+soa";
    BENCH_TRY(bench_array(rig, &params, &apart.array));
    return bench_compare(rig, params.layout, &(bench_side){"soa", update, &apart, 1},
                         &(bench_side){"packed structs", update, &whole, 1}, check);
}

static ashlar_status run(bench *rig)
{
    static const char *const names[FIELDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    ashlar_field fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = (ashlar_field){names[i], ashlar_type_named("u32"), i * sizeof(uint32_t)};
    const ashlar_type *type;
    BENCH_TRY(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .fields = fields,
                                               .field_count = FIELDS,
                                               .size_bytes = FIELDS * sizeof(uint32_t)),
                                 &type));
    ashlar_status status = compare(rig, type);
    ashlar_type_release(type);
    return status;
}

const bench_case bench_fields = {"fields", "one field of a 32-byte struct: +soa against packed",
                                 run};
