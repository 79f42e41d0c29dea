/* A spec applied to a shape. */
#include "lib/layout/layout.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/base/type.h"
#include "lib/layout/registry.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status write_code(const ashlar_layout *layout,
                                void (*emit)(const void *, ashlar_text *), char **code)
{
    ashlar_text text = {0};
    emit(layout->state, &text);
    *code = text.data;
    ASH_TRY(ash_text_status(&text));
    return text.length ? ASHLAR_OK : ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "it emits no device code");
}

static uint64_t digest_of(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    const char *near_code = layout->near_code ? layout->near_code : "";
    int64_t numbers[] = {plan->shape.rank, layout->field_group, plan->value_count,
                         plan->traits,     plan->run,           plan->table != NULL};
    uint64_t digest = ASH_DIGEST_START;
    for (size_t i = 0; i < ASH_COUNT(numbers); i++) {
        int64_t number = numbers[i];
        digest = ash_digest(digest, &number, sizeof number);
    }
    digest = ash_digest(digest, plan->halo, (size_t)plan->shape.rank * sizeof *plan->halo);
    if (ash_layout_has_halo(layout))
        digest = ash_digest(digest, plan->tile, (size_t)plan->shape.rank * sizeof *plan->tile);
    digest = ash_digest(digest, layout->code, strlen(layout->code) + 1);
    return ash_digest(digest, near_code, strlen(near_code));
}

static ashlar_status apply(ashlar_layout *layout, const ashlar_layout_params *params)
{
    ash_spec spec;
    ASH_TRY(ash_spec_parse(params->spec, &spec));
    ASH_TRY(ash_registry_find(params->registry, spec.name, &layout->table));
    layout->field_group = params->type->kind == ASHLAR_KIND_STRUCT ? spec.field_group : 0;
    layout->spec = strdup(spec.text);
    layout->state = layout->spec ? calloc(1, ASH_MAX(layout->table.state_bytes, 1)) : NULL;
    if (!layout->state)
        return ASH_FAIL_MEMORY();
    ASH_TRY(layout->table.parse(layout->state, spec.parameters));
    ASH_TRY(ash_plan_make(&layout->table, layout->state, params, &layout->plan));
    ASH_TRY(write_code(layout, layout->table.emit, &layout->code));
    if (ash_layout_has_halo(layout))
        ASH_TRY(write_code(layout, layout->table.emit_near, &layout->near_code));
    layout->digest = digest_of(layout);
    return ASHLAR_OK;
}

ashlar_status ashlar_layout_create(const ashlar_layout_params *params, ashlar_layout **layout)
{
    ASH_NEED(layout);
    *layout = NULL;
    ASH_NEED(params);
    ashlar_layout_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ASH_TRY(ash_type_check(ours.type));
    ASH_TRY(ash_shape_check(&ours.shape, ours.type->size_bytes));
    if (ours.placement_count)
        ASH_NEED(params->placement);
    ours.spec = ours.spec ? ours.spec : "linear";

    ashlar_layout *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    atomic_init(&made->references, 1);
    ashlar_status status = apply(made, &ours);
    if (status == ASHLAR_OK) {
        *layout = made;
    } else {
        ash_error_prefix("layout '%.200s'", ours.spec);
        ashlar_layout_release(made);
    }
    return status;
}

ashlar_layout *ash_layout_retain(ashlar_layout *layout)
{
    atomic_fetch_add(&layout->references, 1);
    return layout;
}

void ashlar_layout_release(ashlar_layout *layout)
{
    if (!layout || atomic_fetch_sub(&layout->references, 1) > 1)
        return;
    if (layout->state && layout->table.release)
        layout->table.release(layout->state);
    free(layout->state);
    free(layout->spec);
    free(layout->code);
    free(layout->near_code);
    free(layout);
}

const ashlar_layout_plan *ashlar_layout_get_plan(const ashlar_layout *layout)
{
    return &layout->plan;
}

uint64_t ashlar_layout_index(const ashlar_layout *layout, const int64_t *cell)
{
    return layout->table.index(layout->state, cell);
}
