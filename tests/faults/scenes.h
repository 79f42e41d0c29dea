/* Short uses of the library, each of which may fail at any point. */
#ifndef ASHLAR_TESTS_FAULTS_SCENES_H
#define ASHLAR_TESTS_FAULTS_SCENES_H

#include <ashlar.h>

#define ROWS 96
#define COLUMNS 64
#define MAX_PROPS 4

typedef struct picture {
    uint32_t cell[ROWS][COLUMNS];
} picture;

/* What a scene is given, and what it makes; stage_clear() releases that. */
typedef struct stage {
    ashlar_context *context;
    ashlar_array *kept; /* holds `original`, and is only read */
    picture original;
    char path[256]; /* for a file */

    picture result, expected; /* to be equal if the scene succeeds */
    ashlar_context *own_context;
    ashlar_array *arrays[MAX_PROPS];
    ashlar_queue *queues[MAX_PROPS];
    ashlar_fence *fences[MAX_PROPS];
    ashlar_kernel *kernel;
    ashlar_query *queries[MAX_PROPS];
    ashlar_list *list;
    ashlar_pool *pool;
    ashlar_block *block;
    const ashlar_type *type;
} stage;

typedef struct scene {
    const char *name;
    ashlar_status (*play)(stage *s);
    int device_count;
    uint64_t max_alloc_bytes, budget_bytes;
    bool slow;  /* it is played only with a new context for each fault */
    bool peers; /* its devices share a cl_context */
} scene;

extern const scene scenes[];
extern const int scene_count;

void stage_clear(stage *s);

#endif
