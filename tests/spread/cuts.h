/* The ways in which a launch is cut, for tests that try them all. */
#ifndef ASHLAR_TESTS_SPREAD_CUTS_H
#define ASHLAR_TESTS_SPREAD_CUTS_H

#include "tests/launch/rig.h"

typedef enum cut_kind { CUT_NONE, CUT_DEVICES, CUT_STREAMED, CUT_BOTH, CUT_KINDS } cut_kind;

/* A context for it, whose devices stream within this budget. */
static inline ashlar_context *cut_context(cut_kind cut, uint64_t budget_bytes)
{
    int count = cut == CUT_DEVICES ? 3 : cut == CUT_BOTH ? 2 : 1;
    ashlar_context *context = test_devices(count, NULL);
    for (int device = 0; device < count && cut >= CUT_STREAMED; device++)
        OK(ashlar_device_set_budget(context, device, budget_bytes));
    return context;
}

static inline ashlar_array *cut_array(ashlar_context *context, cut_kind cut,
                                      ashlar_array_params params, const void *cells)
{
    const ashlar_split split = {sizeof split};
    params.split = cut == CUT_DEVICES || cut == CUT_BOTH ? &split : NULL;
    if (cut >= CUT_STREAMED)
        OK(ashlar_pool_named(context, "host", &params.pool));
    return rig_array(context, params, cells);
}

#endif
