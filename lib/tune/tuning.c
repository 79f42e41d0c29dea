/* What a search found: its candidates, their figures and their ranking. */
#include "lib/tune/tuning.h"

#include "lib/base/error.h"
#include "lib/base/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Runs differ by this share even where the rounds of one run agree. */
#define LEAST_NOISE 0.03

ashlar_status ash_tuning_keep(ashlar_tuning *tuning, const char *text, const char **kept)
{
    for (size_t i = 0; i < tuning->text_count; i++)
        if (!strcmp(tuning->texts[i], text)) {
            *kept = tuning->texts[i];
            return ASHLAR_OK;
        }
    char **texts = realloc(tuning->texts, (tuning->text_count + 1) * sizeof *texts);
    if (!texts)
        return ASH_FAIL_MEMORY();
    tuning->texts = texts;
    *kept = texts[tuning->text_count] = strdup(text);
    if (!*kept)
        return ASH_FAIL_MEMORY();
    tuning->text_count++;
    return ASHLAR_OK;
}

ashlar_status ash_tuning_add(ashlar_tuning *tuning, const char *const *layouts,
                             ash_candidate **candidate)
{
    ash_candidate **candidates =
        realloc(tuning->candidates, (tuning->count + 1) * sizeof(ash_candidate *));
    if (!candidates)
        return ASH_FAIL_MEMORY();
    tuning->candidates = candidates;
    *candidate = candidates[tuning->count] = calloc(1, sizeof **candidate);
    if (!*candidate)
        return ASH_FAIL_MEMORY();
    tuning->count++;
    memcpy((*candidate)->layouts, layouts, tuning->array_count * sizeof *layouts);
    return ASHLAR_OK;
}

void ash_candidate_sample(ash_candidate *candidate, double round_s)
{
    if (candidate->sample_count == ASH_MAX_SAMPLES)
        return;
    size_t at = candidate->sample_count++;
    for (; at > 0 && candidate->samples[at - 1] > round_s; at--)
        candidate->samples[at] = candidate->samples[at - 1];
    candidate->samples[at] = round_s;
}

double ash_candidate_time(const ash_candidate *candidate)
{
    size_t count = candidate->sample_count;
    return count ? (candidate->samples[(count - 1) / 2] + candidate->samples[count / 2]) / 2
                 : INFINITY;
}

/* The ends of the middle half of the samples. */
static double lower_quartile(const ash_candidate *candidate)
{
    return candidate->samples[candidate->sample_count / 4];
}

static double upper_quartile(const ash_candidate *candidate)
{
    return candidate->samples[candidate->sample_count - 1 - candidate->sample_count / 4];
}

/* By insertion, which keeps the skipped in the order of their trial. */
void ash_tuning_rank(ashlar_tuning *tuning)
{
    ash_candidate **all = tuning->candidates;
    for (size_t i = 1; i < tuning->count; i++) {
        ash_candidate *moved = all[i];
        size_t at = i;
        for (; at > 0 && ash_candidate_time(all[at - 1]) > ash_candidate_time(moved); at--)
            all[at] = all[at - 1];
        all[at] = moved;
    }
}

/* Of a ranked tuning: the best in the baseline's layouts. */
static ash_candidate *find_home(const ashlar_tuning *tuning)
{
    ash_candidate **at = tuning->candidates;
    while (memcmp((*at)->layouts, tuning->baseline->layouts, sizeof(*at)->layouts) != 0)
        at++;
    return *at;
}

ash_candidate *ash_tuning_pick(const ashlar_tuning *tuning)
{
    ash_candidate *home = find_home(tuning), *first = tuning->candidates[0];
    return upper_quartile(first) * (1 + LEAST_NOISE) < lower_quartile(home) ? first : home;
}

static size_t position_of(const ashlar_tuning *tuning, const ash_candidate *candidate)
{
    size_t position = 0;
    while (tuning->candidates[position] != candidate)
        position++;
    return position;
}

static void free_candidate(const ashlar_tuning *tuning, ash_candidate *candidate)
{
    for (size_t launch = 0; candidate->climbs && launch < tuning->launch_count; launch++)
        free(candidate->climbs[launch].attempts);
    free(candidate->climbs);
    free(candidate);
}

void ash_tuning_merge(ashlar_tuning *tuning, ash_candidate *twin)
{
    if (twin->skipped ||
        memcmp(twin->traversals, tuning->baseline->traversals, sizeof twin->traversals) != 0)
        return;
    for (size_t i = 0; i < twin->sample_count; i++)
        ash_candidate_sample(tuning->baseline, twin->samples[i]);
    size_t at = position_of(tuning, twin);
    memmove(tuning->candidates + at, tuning->candidates + at + 1,
            (--tuning->count - at) * sizeof(ash_candidate *));
    free_candidate(tuning, twin);
    ash_tuning_rank(tuning);
}

ashlar_status ashlar_tuning_describe(const ashlar_tuning *tuning, ashlar_tuning_info *info)
{
    ASH_NEED(tuning);
    const ash_candidate *home = find_home(tuning), *pick = ash_tuning_pick(tuning);
    ashlar_tuning_info ours = {.array_count = tuning->array_count,
                               .names = tuning->names,
                               .candidate_count = tuning->count,
                               .baseline = position_of(tuning, tuning->baseline),
                               .pick = position_of(tuning, pick),
                               .verdict = pick != home                    ? ASHLAR_OTHER_WINS
                                          : home == tuning->candidates[0] ? ASHLAR_BASELINE_WINS
                                                                          : ASHLAR_WITHIN_NOISE,
                               .complete = tuning->complete};
    return ASH_WRITE_INFO(info, &ours);
}

ashlar_status ashlar_tuning_describe_candidate(const ashlar_tuning *tuning, size_t position,
                                               ashlar_candidate_info *info)
{
    ASH_NEED(tuning);
    if (position >= tuning->count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no candidate %zu: the tuning has %zu",
                        position, tuning->count);
    const ash_candidate *candidate = tuning->candidates[position], *home = find_home(tuning);
    ashlar_candidate_info ours = {.layouts = candidate->layouts,
                                  .traversals = candidate->traversals,
                                  .skipped = candidate->skipped};
    if (!candidate->skipped) {
        ours.round_s = ash_candidate_time(candidate);
        ours.spread_s = upper_quartile(candidate) - lower_quartile(candidate);
        ours.storage_bytes = candidate->storage_bytes;
        ours.convert_s = candidate->convert_s;
        double gain_s = ash_candidate_time(home) - ours.round_s;
        ours.payback_rounds =
            gain_s > 0 ? ceil(fmax(ours.convert_s - home->convert_s, 0) / gain_s) : INFINITY;
    }
    return ASH_WRITE_INFO(info, &ours);
}

void ashlar_tuning_release(ashlar_tuning *tuning)
{
    if (!tuning)
        return;
    for (size_t i = 0; i < tuning->count; i++)
        free_candidate(tuning, tuning->candidates[i]);
    for (size_t i = 0; i < tuning->text_count; i++)
        free(tuning->texts[i]);
    free(tuning->texts);
    free(tuning->candidates);
    free(tuning);
}
