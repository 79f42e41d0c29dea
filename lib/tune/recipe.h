/* The layouts that tuning tries, as recipes that suit themselves to each array. */
#ifndef ASH_TUNE_RECIPE_H
#define ASH_TUNE_RECIPE_H

#include "lib/layout/spec.h"
#include "lib/tune/stage.h"

/* When a recipe's turn comes. */
enum {
    ASH_RECIPE_EARLY = 1, /* for all large arrays together, before any other */
    ASH_RECIPE_ALONE = 2, /* for each array alone, likewise */
    ASH_RECIPE_ANY = 4
};

typedef struct ash_recipe {
    const char *text; /* a spec up to any edges; with a leading '+', only a suffix */
    unsigned turns;
    int edge;         /* of its bricks, if it has any */
    int last_edge;    /* along the last axis, if that is another */
    const char *rest; /* what follows the edges */
    int rank;         /* the only one that it suits, if not 0 */
    bool read_only;   /* whether it is for arrays that are only read */
    bool verbatim;    /* whether it is the caller's, with a suffix of its own or none */
} ash_recipe;

/* Gives recipe `number`, likeliest first; false past the last. */
bool ash_recipe_at(const ashlar_tune_params *params, ashlar_registry *registry, size_t number,
                   ash_recipe *recipe);

/* Writes what a recipe makes of an array that is now in `spec`, to `spec`. */
void ash_recipe_apply(const ash_recipe *recipe, const ash_subject *subject,
                      char spec[ASH_MAX_SPEC_BYTES + 1]);

#endif
