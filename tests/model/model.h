/* Random programs, run on the library and on plain host memory side by side. */
#ifndef ASHLAR_TESTS_MODEL_H
#define ASHLAR_TESTS_MODEL_H

#include "tests/support/support.h"

#include <stdio.h>

#define RANK 4 /* the most axes that a kernel sees; an array may have one more */
#define MAX_ELEMENT_BYTES 32
#define STYLES 2
#define MAX_QUEUES 3
#define MAX_STEPS 24
#define MAX_WINDOWS 6

/* A number from `low` to `high`, both included. */
int draw(uint64_t *random, int64_t low, int64_t high);
bool one_in(uint64_t *random, int count);
void draw_order(uint64_t *random, int count, int *order);
#define DRAW_FROM(random, array) ((array)[draw(random, 0, COUNT(array) - 1)])

typedef struct element {
    const ashlar_type *type;
    size_t bytes;
    size_t lane_bytes;                     /* of unsigned numbers, which kernels add; else 0 */
    unsigned char bits[MAX_ELEMENT_BYTES]; /* those that vary: no padding, and no NaN */
} element;

/* A way to store an array and to look at it. */
typedef struct style {
    int rank;
    char layout[128];
    int sparse_edge; /* of an indexed layout's bricks, else 0 */
    int parts[RANK + 1];
    bool split;
    bool viewed;
    int axes[RANK + 1]; /* the view's, then the one that it drops */
    int step[RANK + 1];
} style;

/* All that decides which kernels are built. Programs share it, since building is slow. */
typedef struct world {
    uint64_t number;
    ashlar_context *context;
    int device_count;
    uint64_t max_alloc_bytes;
    uint64_t budget_bytes; /* if set, arrays stay on the host and launches are streamed */
    bool exports;          /* whether the exportable pool works */
    element element;
    ashlar_shape largest;
    style styles[STYLES];
    ashlar_kernel *kernel;
    ashlar_boundary boundary;
    ashlar_access access;
    ashlar_combine combine;
    bool finds_reach, declares_reach, gathers, crops, checked;
} world;

void world_create(world *w, uint64_t number);
void world_release(world *w);

/* An array or a view, and where the model keeps its cells. */
typedef struct window {
    ashlar_array *array;
    ashlar_shape shape;
    int name;
    int style;
    bool exportable;
    unsigned char *cells; /* the whole array's, row-major */
    bool *absent;         /* likewise */
    int64_t first, stride[RANK + 1];
    bool backed;    /* by a store */
    bool shared;    /* other threads use the array */
    bool read_only; /* ...and these very cells */
} window;

/* A command whose host memory, and maybe result, is kept until the program ends. */
typedef struct pending {
    ashlar_fence *fence;
    unsigned char *host, *expected;
    size_t cell_count;
} pending;

/* One thread of a program. */
typedef struct worker {
    const world *world;
    uint64_t seed, random;
    FILE *trace;
    char *trace_text;
    size_t trace_bytes;
    ashlar_queue *queues[MAX_QUEUES + 1]; /* NULL is the context's own */
    int queue_count;
    window windows[MAX_WINDOWS];
    int window_count;
    ashlar_fence *gate; /* a host's signal that is not given yet */
    pending steps[MAX_STEPS + MAX_WINDOWS];
    int step;
    ashlar_async async;
} worker;

#define NOTE(w, ...) fprintf((w)->trace, __VA_ARGS__)
void note_numbers(worker *w, const char *name, int count, const int64_t *numbers);

/* Fails the test, with what the thread has done so far. */
void give_up(worker *w, const char *what, const char *why);

#define MUST(w, call) ((call) == ASHLAR_OK ? (void)0 : give_up(w, #call, ashlar_error_message()))

size_t cell_count(const ashlar_shape *shape);

/* The coordinates of a shape's cell by its row-major position. */
void cell_at(const ashlar_shape *shape, size_t position, int64_t *cell);

unsigned char *draw_elements(worker *w, size_t count);
bool elements_equal(const element *e, const unsigned char *a, const unsigned char *b);

/* Makes an array full of random cells, and the view of it that has this shape. */
void window_create(worker *w, int style_number, const ashlar_shape *shape, window *whole,
                   window *view);

/* A box of a window, anywhere or at `origin`. The caller releases its array. */
window window_crop(worker *w, const window *from, const ashlar_shape *shape, const int64_t *origin);

/* The same box in the model alone. */
window window_box(const window *from, const ashlar_box *box);
ashlar_box draw_box(worker *w, const ashlar_shape *within);

unsigned char *model_get(const worker *w, const window *from, const int64_t *cell);
void model_set(const worker *w, const window *to, const int64_t *cell, const unsigned char *value);
unsigned char *model_read(const worker *w, const window *from);
void model_write(const worker *w, const window *to, const unsigned char *values);

/* How to run this step: at once, which gives NULL, or on some queue and behind some fence. */
const ashlar_async *draw_async(worker *w);

/* Replaces two windows by boxes of one shape: the largest, or if `shrinks` a smaller one. */
void crop_alike(worker *w, window *a, window *b, bool shrinks);

void step_download(worker *w, const window *from, bool all);
void step_single_calls(worker *w, const window *of);
void step_launch(worker *w, const window *to, const window *from);
void run_steps(worker *w);

/* Waits for every step, and checks what was downloaded. */
void settle(worker *w);

#endif
