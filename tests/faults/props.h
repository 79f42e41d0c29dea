/* What the core's scenes make their arrays with. */
#ifndef ASHLAR_TESTS_FAULTS_PROPS_H
#define ASHLAR_TESTS_FAULTS_PROPS_H

#include "tests/faults/scenes.h"

#define TRY(call) \
    do { \
        ashlar_status tried_ = (call); \
        if (tried_ != ASHLAR_OK) \
            return tried_; \
    } while (0)

static inline ashlar_context *context_of(const stage *s)
{
    return s->own_context ? s->own_context : s->context;
}

static inline ashlar_status make(stage *s, int number, const char *layout, const char *pool,
                                 const ashlar_split *split)
{
    ashlar_array_params params = {sizeof params,
                                  s->type ? s->type : ashlar_type_named("u32"),
                                  {2, {ROWS, COLUMNS}},
                                  layout,
                                  .split = split};
    TRY(ashlar_pool_named(context_of(s), pool, &params.pool));
    return ashlar_array_create(context_of(s), &params, &s->arrays[number]);
}

static inline ashlar_status make_pair_type(stage *s)
{
    const ashlar_field fields[] = {{"a", ashlar_type_named("u16"), 0},
                                   {"b", ashlar_type_named("u8"), 2, {2}}};
    return ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, "pair", 4, fields, 2), &s->type);
}

#endif
