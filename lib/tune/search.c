/* The search: which candidate gets the time next. */
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/base/type.h"
#include "lib/device/clock.h"
#include "lib/device/context.h"
#include "lib/tune/picks.h"
#include "lib/tune/recipe.h"
#include "lib/tune/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_LIMIT_S 15.0
#define CLIMB_SHARE 0.12 /* of the limit, for one climb */
#define LARGE_SHARE 8    /* a large array has at least this fraction of the largest's bytes */
#define FINALISTS 3
#define CONTENDER 1.3 /* no traversal is likely to make up for more than this */
#define TOGETHER SIZE_MAX

typedef struct search {
    ashlar_tune_params params;
    ash_stage stage;
    ashlar_tuning *tuning;
    ash_candidate *plain; /* the baseline's layouts, in tuned traversals */
    bool large[ASH_MAX_TUNED_ARRAYS];
    double start_s, limit_s;
    double phase_end_s;
    bool cut;      /* whether the phase's end left something undone */
    size_t trials; /* so far */
} search;

static bool has_time(search *self)
{
    bool left = ash_now_s() < self->phase_end_s;
    self->cut |= !left;
    return left;
}

/* What the kernel or the memory cannot take is skipped; a failing driver ends the search. */
static ashlar_status measure(search *self, ash_candidate *candidate, ash_effort effort)
{
    ash_trial trial = {effort, self->phase_end_s, self->tuning->candidates[0]};
    if (effort != ASH_EFFORT_ALL)
        trial.deadline_s = fmin(trial.deadline_s, ash_now_s() + CLIMB_SHARE * self->limit_s);
    self->trials++;
    ashlar_status status = ash_trial_run(&self->stage, candidate, &trial);
    ASH_TRY(ash_check_interrupt(self->stage.context));
    if (status == ASHLAR_ERROR_OPENCL || status == ASHLAR_ERROR_CANCELLED ||
        candidate == self->tuning->baseline)
        ASH_TRY(status);
    if (status != ASHLAR_OK) {
        candidate->sample_count = 0;
        ASH_TRY(ash_tuning_keep(self->tuning, ashlar_error_message(), &candidate->skipped));
    }
    ash_tuning_rank(self->tuning);
    return ASHLAR_OK;
}

static ashlar_status announce(const search *self, const char *const *layouts)
{
    ashlar_text text = {0};
    for (size_t i = 0; self->params.progress && i < self->stage.subject_count; i++)
        ashlar_text_add(&text, "%s%s=%s", i ? " " : "", self->tuning->names[i], layouts[i]);
    ashlar_status status = ash_text_status(&text);
    if (status == ASHLAR_OK && text.data)
        self->params.progress(self->params.user, text.data);
    free(text.data);
    return status;
}

/* Tries a recipe on one array of `from`, or on all the large ones, unless that has been tried. */
static ashlar_status try_recipe(search *self, const ash_recipe *recipe, const ash_candidate *from,
                                size_t array)
{
    const char *layouts[ASH_MAX_TUNED_ARRAYS] = {0};
    for (size_t i = 0; i < self->stage.subject_count; i++) {
        const ash_subject *subject = &self->stage.subjects[i];
        char spec[ASH_MAX_SPEC_BYTES + 1];
        snprintf(spec, sizeof spec, "%s", from->layouts[i]);
        if (!subject->fixed && (array == TOGETHER ? self->large[i] : array == i))
            ash_recipe_apply(recipe, subject, spec);
        ash_spec parsed;
        ASH_TRY(ash_spec_parse(spec, &parsed));
        ASH_TRY(ash_tuning_keep(self->tuning, parsed.text, &layouts[i]));
    }
    for (size_t i = 0; i < self->tuning->count; i++)
        if (!memcmp(self->tuning->candidates[i]->layouts, layouts, sizeof layouts))
            return ASHLAR_OK;
    if (!has_time(self))
        return ASHLAR_OK;
    ash_candidate *candidate;
    ASH_TRY(announce(self, layouts));
    ASH_TRY(ash_tuning_add(self->tuning, layouts, &candidate));
    bool thorough = self->params.exhaustive && array == TOGETHER;
    return measure(self, candidate, thorough ? ASH_EFFORT_ALL : ASH_EFFORT_GROUPS);
}

/* Each recipe of a turn varies the pick so far, so that noise does not lead the search astray. */
static ashlar_status try_recipes(search *self, unsigned turn, size_t array)
{
    ash_recipe recipe;
    for (size_t i = 0; ash_recipe_at(&self->params, self->stage.context->registry, i, &recipe); i++)
        if (recipe.turns & turn)
            ASH_TRY(try_recipe(self, &recipe, ash_tuning_pick(self->tuning), array));
    return ASHLAR_OK;
}

static ashlar_status try_together(search *self, unsigned turn)
{
    return try_recipes(self, turn, TOGETHER);
}

static ashlar_status try_alone(search *self, unsigned turn)
{
    bool last = turn == ASH_RECIPE_ANY;
    if (last && self->cut) /* what an earlier phase left undone is likelier to win */
        return ASHLAR_OK;
    for (int large = 1; large >= !last; large--)
        for (size_t i = 0; i < self->stage.subject_count; i++)
            if (self->large[i] == large)
                ASH_TRY(try_recipes(self, turn, i));
    return ASHLAR_OK;
}

/* Turning such an array round can gain more than all else. */
static ashlar_status try_crossed(search *self, unsigned turn)
{
    for (size_t i = 0; i < self->stage.subject_count; i++)
        if (self->large[i] && self->stage.subjects[i].crossed)
            ASH_TRY(try_recipes(self, turn, i));
    return ASHLAR_OK;
}

static ashlar_status deepen(search *self, ash_candidate *candidate)
{
    ash_effort effort = self->params.exhaustive ? ASH_EFFORT_ALL : ASH_EFFORT_CELLS;
    if (candidate->skipped || candidate == self->tuning->baseline ||
        candidate->finished >= effort || !has_time(self))
        return ASHLAR_OK;
    return measure(self, candidate, effort);
}

/* Lists the leaders, and the baseline's layouts that they are judged against. */
static size_t list_leaders(const search *self, size_t most, ash_candidate **leaders)
{
    ash_candidate **ranked = self->tuning->candidates;
    double within_s = CONTENDER * ash_candidate_time(ranked[0]);
    size_t count = 0;
    for (size_t i = 0; i < self->tuning->count; i++)
        if (ranked[i] == self->plain ? !self->plain->skipped
                                     : count < most && ranked[i] != self->tuning->baseline &&
                                           ash_candidate_time(ranked[i]) <= within_s)
            leaders[count++] = ranked[i];
    return count;
}

static ashlar_status deepen_leaders(search *self, unsigned most)
{
    ash_candidate *leaders[FINALISTS + 1];
    size_t count = list_leaders(self, most, leaders);
    for (size_t i = 0; i < count; i++)
        ASH_TRY(deepen(self, leaders[i]));
    return ASHLAR_OK;
}

/* More samples at other moments, so that one lucky spell decides nothing. */
static ashlar_status rematch(search *self)
{
    ash_candidate *leaders[FINALISTS + 2];
    size_t count = list_leaders(self, FINALISTS, leaders);
    leaders[count++] = self->tuning->baseline;
    self->phase_end_s = self->start_s + self->limit_s;
    for (size_t i = 0; i < 2 * count && has_time(self); i++)
        if (!leaders[i % count]->skipped)
            ASH_TRY(measure(self, leaders[i % count], ASH_EFFORT_NONE));
    return ASHLAR_OK;
}

/* Each phase ends at a share of the limit, so that the later ones get their turn. */
static const struct phase {
    ashlar_status (*run)(search *self, unsigned argument);
    unsigned argument;
    double share;
} phases[] = {
    {try_crossed, ASH_RECIPE_ALONE, 0.5}, {try_together, ASH_RECIPE_EARLY, 0.5},
    {try_alone, ASH_RECIPE_ALONE, 0.6},   {deepen_leaders, 1, 0.7},
    {try_together, ASH_RECIPE_ANY, 0.8},  {deepen_leaders, FINALISTS, 0.9},
    {try_alone, ASH_RECIPE_ANY, 0.9},
};

#define PHASE_COUNT (sizeof phases / sizeof *phases)

static ashlar_status run_phases(search *self)
{
    size_t before;
    int pass = 0;
    do {
        before = self->trials;
        self->cut = false;
        for (size_t i = 0; i < PHASE_COUNT; i++) {
            self->phase_end_s =
                self->start_s + self->limit_s * phases[pass ? PHASE_COUNT - 1 : i].share;
            ASH_TRY(phases[i].run(self, phases[i].argument));
        }
    } while (pass++ == 0 || self->trials > before);
    self->tuning->complete = !self->cut && self->plain;
    return ASHLAR_OK;
}

/* A spec that no array can take is a mistake, not a candidate. */
static ashlar_status check_layouts(const search *self)
{
    const ashlar_tune_params *params = &self->params;
    for (size_t i = 0; i < params->layout_count; i++) {
        ASH_NEED(params->layouts);
        ASH_NEED(params->layouts[i]);
        ashlar_status status = ASHLAR_OK;
        uint64_t places;
        for (size_t array = 0; array < self->stage.subject_count; array++) {
            status = ash_subject_places(&self->stage.subjects[array], params->layouts[i], &places);
            if (status != ASHLAR_ERROR_ARGUMENT)
                break;
        }
        ASH_TRY(status);
    }
    return ASHLAR_OK;
}

static uint64_t bytes_of(const ash_subject *subject)
{
    const ashlar_array_info *info = &subject->info;
    return subject->fixed
               ? 0
               : ash_cell_count(info->shape.rank, info->shape.extent) * info->type->size_bytes;
}

static ashlar_status measure_baseline(search *self)
{
    ashlar_tuning *tuning = self->tuning;
    const ash_subject *subjects = self->stage.subjects;
    const char *layouts[ASH_MAX_TUNED_ARRAYS] = {0};
    tuning->array_count = self->stage.subject_count;
    tuning->launch_count = self->stage.launch_count;
    for (size_t i = 0; i < tuning->array_count; i++) {
        ASH_TRY(ash_tuning_keep(tuning, subjects[i].name, &tuning->names[i]));
        ASH_TRY(ash_tuning_keep(tuning, subjects[i].fixed ? subjects[i].info.layout : "linear",
                                &layouts[i]));
        self->large[i] = true;
        for (size_t other = 0; other < tuning->array_count; other++)
            self->large[i] &= bytes_of(&subjects[i]) >= bytes_of(&subjects[other]) / LARGE_SHARE;
    }
    ASH_TRY(announce(self, layouts));
    ASH_TRY(ash_tuning_add(tuning, layouts, &tuning->baseline));
    ASH_TRY(measure(self, tuning->baseline, ASH_EFFORT_NONE));
    self->phase_end_s = self->start_s + self->limit_s;
    if (!has_time(self))
        return ASHLAR_OK;
    ashlar_status status = ash_stage_check(&self->stage, tuning->baseline->traversals);
    if (status == ASHLAR_ERROR_UNSUPPORTED)
        ash_error_prefix("the output changes from run to run, by more than the tolerance");
    ASH_TRY(status);
    ASH_TRY(ash_tuning_add(tuning, layouts, &self->plain));
    return measure(self, self->plain, self->params.exhaustive ? ASH_EFFORT_ALL : ASH_EFFORT_GROUPS);
}

static ashlar_status run_search(search *self, const ashlar_tune_params *params)
{
    ASH_TRY(ASH_READ_PARAMS(&self->params, params));
    ASH_TRY(ash_stage_read(&self->stage, &self->params));
    ASH_TRY(check_layouts(self));
    self->start_s = ash_now_s();
    self->limit_s = self->params.time_limit_s > 0 ? self->params.time_limit_s
                    : self->params.exhaustive     ? INFINITY
                                                  : DEFAULT_LIMIT_S;
    self->tuning = calloc(1, sizeof *self->tuning);
    if (!self->tuning)
        return ASH_FAIL_MEMORY();
    ASH_TRY(measure_baseline(self));
    ASH_TRY(run_phases(self));
    ASH_TRY(rematch(self));
    if (self->plain)
        ash_tuning_merge(self->tuning, self->plain);
    if (!self->params.no_cache)
        ash_picks_save(&self->stage, self->tuning);
    return ASHLAR_OK;
}

ashlar_status ashlar_tune(const ashlar_tune_params *params, ashlar_tuning **tuning)
{
    ASH_NEED(tuning);
    *tuning = NULL;
    ASH_NEED(params);
    search *self = calloc(1, sizeof *self);
    if (!self)
        return ASH_FAIL_MEMORY();
    ashlar_status status = run_search(self, params);
    ash_stage_clear(&self->stage);
    if (status == ASHLAR_OK)
        *tuning = self->tuning;
    else
        ashlar_tuning_release(self->tuning);
    free(self);
    return status;
}
