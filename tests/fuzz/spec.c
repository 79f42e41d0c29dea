/* A shape and, on the next line, a layout spec. What is accepted keeps its corners in storage. */
#include "tests/fuzz/fuzz.h"

#include "tools/options.h"

static void check_corners(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = ashlar_layout_get_plan(layout);
    int64_t first[ASHLAR_MAX_RANK] = {0};
    int64_t last[ASHLAR_MAX_RANK] = {0};
    bool apart = false;
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        last[axis] = plan->shape.extent[axis] - 1;
        apart |= last[axis] > 0;
        if (last[axis] < 0)
            return;
    }
    REQUIRE(ashlar_layout_index(layout, first) < plan->cells);
    REQUIRE(ashlar_layout_index(layout, last) < plan->cells);
    REQUIRE(apart == (ashlar_layout_index(layout, first) != ashlar_layout_index(layout, last)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ashlar_layout_params params = {sizeof params, .type = ashlar_type_named("f32")};
    char *shape = fuzz_text(data, size, &params.spec);
    ashlar_layout *layout = NULL;
    if (option_shape(&params.shape, shape) == ASHLAR_OK &&
        ashlar_layout_create(&params, &layout) == ASHLAR_OK)
        check_corners(layout);
    fuzz_accepted += layout != NULL;
    ashlar_layout_release(layout);
    free(shape);
    return 0;
}
