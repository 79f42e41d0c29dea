/* The launches being tuned, on copies of their arrays in whichever layouts are on trial. */
#ifndef ASH_TUNE_STAGE_H
#define ASH_TUNE_STAGE_H

#include "lib/tune/subject.h"

#define ASH_MAX_TUNED_LAUNCHES 64
#define ASH_MAX_TUNED_ARRAYS 64

typedef struct ash_staged_launch {
    ashlar_kernel *kernel;
    double weight;
    ashlar_launch_params params;
    ashlar_arg *args;       /* which `params` points to; their arrays are the staged ones */
    ash_subject **subjects; /* for each argument; NULL if it is no array */
} ash_staged_launch;

typedef struct ash_stage {
    ashlar_context *context;
    double max_storage_ratio;
    float tolerance;
    size_t subject_count, launch_count;
    ash_subject subjects[ASH_MAX_TUNED_ARRAYS];
    ash_staged_launch launches[ASH_MAX_TUNED_LAUNCHES];
} ash_stage;

/* Fills in a zeroed stage, which is to be cleared whatever happens. */
ashlar_status ash_stage_read(ash_stage *stage, const ashlar_tune_params *params);
void ash_stage_clear(ash_stage *stage);

/* The places that a spec needs for an array. */
ashlar_status ash_subject_places(const ash_subject *subject, const char *spec, uint64_t *places);

/* Puts each array in its spec, which must outlast the stage. */
ashlar_status ash_stage_arrange(ash_stage *stage, const char *const *specs);

/* Runs a round on the user's values, and times each launch. If one fails, `*done` is its number. */
ashlar_status ash_stage_run(ash_stage *stage, const ashlar_traversal *traversals, double *seconds,
                            size_t *done);

/* Runs a round, and fails unless it writes what the first call's did. */
ashlar_status ash_stage_check(ash_stage *stage, const ashlar_traversal *traversals);

#endif
