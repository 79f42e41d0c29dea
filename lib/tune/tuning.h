/* What a search found: its candidates, their figures and their ranking. */
#ifndef ASH_TUNE_TUNING_H
#define ASH_TUNE_TUNING_H

#include "lib/tune/climb.h"
#include "lib/tune/stage.h"

#define ASH_MAX_SAMPLES 64

typedef struct ash_candidate {
    const char *layouts[ASH_MAX_TUNED_ARRAYS]; /* kept by the tuning, so equal ones are one */
    ashlar_traversal traversals[ASH_MAX_TUNED_LAUNCHES]; /* those that were checked and sampled */
    ash_climb *climbs;                                   /* one for each launch */
    ash_effort finished;                                 /* how far they have all gone */
    const char *skipped;
    double samples[ASH_MAX_SAMPLES]; /* times of a round, in rising order */
    size_t sample_count;
    uint64_t storage_bytes;
    double convert_s;
} ash_candidate;

struct ashlar_tuning {
    size_t array_count, launch_count;
    const char *names[ASH_MAX_TUNED_ARRAYS];
    ash_candidate **candidates;
    size_t count;
    ash_candidate *baseline;
    bool complete;
    char **texts;
    size_t text_count;
};

/* Gives the tuning's one copy of a text. */
ashlar_status ash_tuning_keep(ashlar_tuning *tuning, const char *text, const char **kept);

ashlar_status ash_tuning_add(ashlar_tuning *tuning, const char *const *layouts,
                             ash_candidate **candidate);

/* Sorts the candidates, fastest first. */
void ash_tuning_rank(ashlar_tuning *tuning);

/* Folds a candidate in the baseline's layouts into the baseline, if its traversals are too. */
void ash_tuning_merge(ashlar_tuning *tuning, ash_candidate *twin);

/* Of a ranked tuning: the candidate to use. */
ash_candidate *ash_tuning_pick(const ashlar_tuning *tuning);

/* Past ASH_MAX_SAMPLES, it does nothing. */
void ash_candidate_sample(ash_candidate *candidate, double round_s);

/* The median; infinite with no samples. */
double ash_candidate_time(const ash_candidate *candidate);

#endif
