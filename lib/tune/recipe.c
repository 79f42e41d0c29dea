/* The layouts that tuning tries, as recipes that suit themselves to each array. */
#include "lib/tune/recipe.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/type.h"
#include "lib/layout/registry.h"

#include <stdio.h>
#include <string.h>

#define BRICK_AXES 3

#define EARLY (ASH_RECIPE_EARLY | ASH_RECIPE_ANY)
#define LATE ASH_RECIPE_ANY

static const ash_recipe built_in[] = {
    {"linear", ASH_RECIPE_ALONE | LATE},
    {"+soa", EARLY},
    {"brick:", EARLY, 4},
    {"linear:order=f", ASH_RECIPE_ALONE | EARLY},
    {"morton", EARLY},
    {"brick:", EARLY, 8},
    {"+aosoa:32", LATE},
    {"brick:", LATE, 4, 32},
    {"linear:pitch=128", LATE},
    {"brick:", LATE, 2},
    {"brick:", LATE, 16},
    {"indexed:", LATE, 8, .read_only = true},
    {"brick:", LATE, 4, .rest = ",order=morton"},
    {"overlap:", LATE, 16, .rest = ",halo=1"},
    {"overlap:", LATE, 32, .rest = ",halo=1"},
    {"linear:order=0x2x1", LATE, .rank = 3},
    {"linear:order=1x2x0", LATE, .rank = 3},
    {"brick:", LATE, 32},
    {"+aosoa:8", LATE},
};

bool ash_recipe_at(const ashlar_tune_params *params, ashlar_registry *registry, size_t number,
                   ash_recipe *recipe)
{
    if (params->layout_count) {
        if (number > params->layout_count)
            return false;
        *recipe = built_in[0];
        if (number)
            *recipe = (ash_recipe){params->layouts[number - 1], EARLY};
        return recipe->verbatim = true;
    }
    if (number < ASH_COUNT(built_in)) {
        *recipe = built_in[number];
        return true;
    }
    /* The user's layouts follow the built-in ones in a registry. */
    size_t first = 0;
    while (ash_registry_name(NULL, first))
        first++;
    *recipe =
        (ash_recipe){ash_registry_name(registry, first + number - ASH_COUNT(built_in)), EARLY};
    return recipe->text != NULL;
}

/* Bricks span the longest axes, and are no longer than those. */
static ash_formatted edges_for(const ash_recipe *recipe, const ashlar_shape *shape)
{
    int64_t edges[ASHLAR_MAX_RANK] = {0};
    bool equal = true;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extent[axis];
        int longer = 0;
        for (int other = 0; other < shape->rank; other++)
            longer +=
                shape->extent[other] > extent || (shape->extent[other] == extent && other > axis);
        int edge = axis == shape->rank - 1 && recipe->last_edge ? recipe->last_edge : recipe->edge;
        edges[axis] = longer < BRICK_AXES ? ASH_MAX(ASH_MIN(edge, extent), 1) : 1;
        equal &= edges[axis] == edges[0];
    }
    return ash_format(equal ? 1 : shape->rank, edges, "x");
}

void ash_recipe_apply(const ash_recipe *recipe, const ash_subject *subject,
                      char spec[ASH_MAX_SPEC_BYTES + 1])
{
    const ashlar_shape *shape = &subject->info.shape;
    char suffix[sizeof "+aosoa:65536"];
    size_t base = strcspn(spec, "+");
    snprintf(suffix, sizeof suffix, "%s", recipe->verbatim ? "" : spec + base);
    bool suits = (!recipe->rank || recipe->rank == shape->rank) &&
                 !(recipe->read_only && subject->written) && (shape->rank > 1 || recipe->verbatim);
    if (recipe->text[0] == '+')
        snprintf(spec + base, ASH_MAX_SPEC_BYTES + 1 - base, "%s", recipe->text);
    else if (suits)
        snprintf(spec, ASH_MAX_SPEC_BYTES + 1, "%s%s%s%s", recipe->text,
                 recipe->edge ? edges_for(recipe, shape).text : "",
                 recipe->rest ? recipe->rest : "", suffix);
    if (subject->info.type->kind != ASHLAR_KIND_STRUCT)
        spec[strcspn(spec, "+")] = '\0';
}
