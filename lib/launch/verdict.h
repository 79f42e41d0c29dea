/* Whether a kernel's passes of several steps beat its single steps, by timing its first few. */
#ifndef ASH_LAUNCH_VERDICT_H
#define ASH_LAUNCH_VERDICT_H

#include <stdbool.h>
#include <stdint.h>

/* The first of each way includes compiling, and other work may delay more. */
#define ASH_VERDICT_SAMPLES 4
/* A smaller lead may be noise. */
#define ASH_VERDICT_LEAD 1.05

/* The members are for single steps, then for passes. */
typedef struct ash_verdict {
    uint64_t key; /* of all that the times depend on */
    int samples[2];
    double least_s[2]; /* of a step */
} ash_verdict;

static inline bool ash_verdict_is_open(const ash_verdict *verdict)
{
    return verdict->samples[0] < ASH_VERDICT_SAMPLES || verdict->samples[1] < ASH_VERDICT_SAMPLES;
}

/* While it is open, the two ways take turns. */
static inline bool ash_verdict_wants_pass(const ash_verdict *verdict)
{
    return ash_verdict_is_open(verdict)
               ? verdict->samples[1] <= verdict->samples[0]
               : verdict->least_s[1] * ASH_VERDICT_LEAD < verdict->least_s[0];
}

static inline void ash_verdict_note(ash_verdict *verdict, int depth, double seconds)
{
    int way = depth > 1;
    if (!verdict->samples[way] || seconds / depth < verdict->least_s[way])
        verdict->least_s[way] = seconds / depth;
    verdict->samples[way] += verdict->samples[way] < ASH_VERDICT_SAMPLES;
}

#endif
