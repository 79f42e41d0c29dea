/* Seeded random programs give the same cells as a plain model on the host.
 *
 * ASHLAR_MODEL_SEEDS=FIRST-LAST picks the programs, and ASHLAR_MODEL_WORLD=N how many in a row
 * share a world. With ASHLAR_MODEL_VERBOSE set, each world tells how many kernels it built.
 */
#include "tests/model/model.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_THREADS 3
#define OWN_ARRAYS 3
#define WORLD_TIMEOUT_S 3600 /* PoCL takes minutes to build the kernels of some */

static struct {
    uint64_t first, last, per_world;
} seeds = {0, 199, 40};

void note_numbers(worker *w, const char *name, int count, const int64_t *numbers)
{
    NOTE(w, " %s", name);
    for (int i = 0; i < count; i++)
        NOTE(w, "%c%lld", i ? ',' : ' ', (long long)numbers[i]);
}

/* A failure of Check's would jump to the stack of the main thread, unless the test is forked. */
void give_up(worker *w, const char *what, const char *why)
{
    const world *in = w->world;
    ashlar_type_info type = {sizeof type};
    char *reason = strdup(why);
    ashlar_type_describe(in->element.type, &type);
    fflush(w->trace);
    fprintf(stderr,
            "seed %llu, world %llu: %s, %d devices, max_alloc %llu, budget %llu, boundary %d, "
            "access %d, reach %d, gathers %d, checked %d\n%s\nFAILED %.60s: %s\n",
            (unsigned long long)w->seed, (unsigned long long)in->number, type.name,
            in->device_count, (unsigned long long)in->max_alloc_bytes,
            (unsigned long long)in->budget_bytes, in->boundary, in->access, in->declares_reach,
            in->gathers, in->checked, w->trace_text, what, reason);
    free(reason);
    _exit(EXIT_FAILURE);
}

static void worker_begin(worker *w, const world *in, uint64_t seed, uint64_t random)
{
    *w = (worker){in, seed, random};
    w->trace = open_memstream(&w->trace_text, &w->trace_bytes);
    ck_assert_ptr_nonnull(w->trace);
}

static void worker_end(worker *w)
{
    fclose(w->trace);
    free(w->trace_text);
}

static ashlar_shape draw_shape(worker *w)
{
    ashlar_shape shape = w->world->largest;
    bool thin = one_in(&w->random, 8);
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t *extent = &shape.extent[axis];
        *extent = thin && one_in(&w->random, 2) ? draw(&w->random, 1, 2)
                                                : draw(&w->random, *extent * 3 / 4, *extent);
    }
    return shape;
}

/* Checks all of some arrays, the cells that their views hide too, and releases them. */
static void check_and_release(worker *w, window *wholes, window *views, int count)
{
    for (int i = 0; i < count; i++, w->step++) {
        NOTE(w, "%d: last ", w->step);
        step_download(w, &wholes[i], true);
        NOTE(w, "\n");
        ashlar_array_release(wholes[i].array);
        ashlar_array_release(views[i].array);
        free(wholes[i].cells);
        free(wholes[i].absent);
    }
    settle(w);
}

/* Adds lane by lane, which are little-endian and wrap. */
static void add_element(const element *e, unsigned char *sum, const unsigned char *value)
{
    unsigned carry = 0;
    for (size_t i = 0; i < e->bytes; i++) {
        carry = (i % e->lane_bytes ? carry >> 8 : 0) + sum[i] + value[i];
        sum[i] = (unsigned char)carry;
    }
}

static size_t kept_position(const ashlar_shape *shape, unsigned axes, const int64_t *cell)
{
    size_t position = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (!(axes >> axis & 1))
            position = position * (size_t)shape->extent[axis] + (size_t)cell[axis];
    return position;
}

/* Folds a window along some axes, with a cell of it as a scalar. */
static void step_query(worker *w, const window *from)
{
    const element *e = &w->world->element;
    size_t count = cell_count(&from->shape);
    if (!e->lane_bytes || !count)
        return;
    unsigned axes = (unsigned)draw(&w->random, 1, (1 << from->shape.rank) - 1);
    NOTE(w, "fold %d along the axes %#x", from->name, axes);
    ashlar_shape one = {from->shape.rank, {1, 1, 1, 1, 1}};
    window scalar = window_crop(w, from, &one, NULL);
    pending *step = &w->steps[w->step];
    step->host = test_allocate(count * e->bytes);
    step->expected = test_allocate(count * e->bytes);
    for (size_t i = 0; i < count; i++) {
        int64_t cell[ASHLAR_MAX_RANK] = {0};
        cell_at(&from->shape, i, cell);
        step->cell_count = kept_position(&from->shape, axes, cell) + 1;
        unsigned char *sum = step->expected + (step->cell_count - 1) * e->bytes;
        add_element(e, sum, model_get(w, from, cell));
        add_element(e, sum, model_get(w, &scalar, (int64_t[ASHLAR_MAX_RANK]){0}));
    }
    const ashlar_step steps[] = {ASHLAR_STEP(ASHLAR_SELECT, "it + k", e->type),
                                 ASHLAR_STEP(ASHLAR_REDUCE, "a + b", .axes = axes)};
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("cells", from->array),
                               ASHLAR_ARRAY_ARG("k", scalar.array)};
    ashlar_query *query = NULL;
    ashlar_array *result = NULL;
    MUST(w, ashlar_query_create(w->world->context, ASHLAR_PARAMS(ashlar_query_params, steps, 2),
                                &query));
    MUST(w, ashlar_query_run(query, ASHLAR_PARAMS(ashlar_query_run_params, args, 2),
                             ASHLAR_PARAMS(ashlar_async, w->queues[0]), &result));
    MUST(w, ashlar_download(result, step->host, NULL, draw_async(w)));
    ashlar_query_release(query);
    ashlar_array_release(result);
    ashlar_array_release(scalar.array);
}

static void step_points(worker *w, const window *of, bool writes)
{
    enum { MOST_POINTS = 40 };
    NOTE(w, "%s points of %d", writes ? "upload" : "download", of->name);
    size_t bytes = w->world->element.bytes, cells = cell_count(&of->shape);
    size_t count = cells ? (size_t)draw(&w->random, 0, MOST_POINTS) : 0;
    pending *step = &w->steps[w->step];
    step->cell_count = count;
    step->host = draw_elements(w, count);
    step->expected = writes ? NULL : test_allocate(count * bytes + 1);
    int64_t points[MOST_POINTS * (RANK + 1)] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t *cell = &points[i * (size_t)of->shape.rank];
        cell_at(&of->shape, (size_t)draw(&w->random, 0, (int64_t)cells - 1), cell);
        if (writes)
            model_set(w, of, cell, step->host + i * bytes);
        else
            memcpy(step->expected + i * bytes, model_get(w, of, cell), bytes);
    }
    MUST(w, writes ? ashlar_upload_points(of->array, step->host, points, count, draw_async(w))
                   : ashlar_download_points(of->array, step->host, points, count, draw_async(w)));
}

static void step_relay(worker *w, const window *from, const window *like)
{
    NOTE(w, "copy %d to an array split like %d, and ", from->name, like->name);
    window relay = *from;
    const ashlar_array_params params = {sizeof params, w->world->element.type, from->shape,
                                        .split = ASHLAR_PARAMS(ashlar_split, .like = like->array)};
    MUST(w, ashlar_array_create(w->world->context, &params, &relay.array));
    MUST(w, ashlar_copy(relay.array, from->array, ASHLAR_PARAMS(ashlar_async, w->queues[0])));
    step_download(w, &relay, true);
    ashlar_array_release(relay.array);
}

/* The three steps that end a thread's program. */
static void run_extras(worker *w)
{
    const window *own = &w->windows[w->window_count - draw(&w->random, 1, 2)];
    const window *any = &w->windows[draw(&w->random, 0, w->window_count - 1)];
    for (int i = 0; i < 3; i++, w->step++) {
        NOTE(w, "%d: ", w->step);
        if (i < 2)
            step_points(w, i ? any : own, i == 0);
        else if (w->seed % 16 == 3) /* in few programs, since most need a build of their own */
            step_query(w, own);
        else if (w->seed % 16 == 8)
            step_single_calls(w, own);
        else if (w->world->device_count > 1 && cell_count(&any->shape))
            step_relay(w, own, any);
        NOTE(w, "\n");
    }
}

static void *work(void *user)
{
    worker *w = user;
    window wholes[OWN_ARRAYS], *views = w->windows + w->window_count;
    ashlar_shape shape = w->windows[0].shape;
    for (int i = 0; i < OWN_ARRAYS; i++, w->window_count++)
        window_create(w, i % STYLES, &shape, &wholes[i], &views[i]);
    run_steps(w);
    run_extras(w);
    check_and_release(w, wholes, views, OWN_ARRAYS);
    return NULL;
}

/* All threads read the first common array, and each has a slab of the second to itself. */
static void hire(worker *w, worker *boss, int number, int count)
{
    worker_begin(w, boss->world, boss->seed, test_random(&boss->random));
    fflush(boss->trace);
    NOTE(w, "%sthread %d of %d, with 1", boss->trace_text, number, count);
    memcpy(w->queues, boss->queues, sizeof w->queues);
    w->queue_count = boss->queue_count;
    ashlar_shape slab = boss->windows[1].shape;
    int64_t origin[ASHLAR_MAX_RANK] = {slab.extent[0] * number / count};
    slab.extent[0] = slab.extent[0] * (number + 1) / count - origin[0];
    w->windows[0] = boss->windows[0];
    w->windows[1] = window_crop(w, &boss->windows[1], &slab, origin);
    w->windows[0].shared = w->windows[0].read_only = w->windows[1].shared = count > 1;
    w->window_count = 2;
    NOTE(w, "\n");
}

static void run_program(const world *in, uint64_t seed)
{
    worker boss, workers[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    window wholes[2];
    worker_begin(&boss, in, seed, seed);
    boss.queue_count = draw(&boss.random, 0, MAX_QUEUES);
    for (int i = 1; i <= boss.queue_count; i++)
        MUST(&boss, ashlar_queue_create(in->context, NULL, &boss.queues[i]));
    ashlar_shape shape = draw_shape(&boss);
    for (int i = 0; i < 2; i++, boss.window_count++)
        window_create(&boss, draw(&boss.random, 0, STYLES - 1), &shape, &wholes[i],
                      &boss.windows[i]);

    int count = one_in(&boss.random, 3) ? draw(&boss.random, 2, MAX_THREADS) : 1;
    for (int i = 0; i < count; i++) {
        hire(&workers[i], &boss, i, count);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        ashlar_array_release(workers[i].windows[1].array);
        fflush(workers[i].trace);
        NOTE(&boss, "%s", strstr(workers[i].trace_text, "thread "));
        worker_end(&workers[i]);
    }
    check_and_release(&boss, wholes, boss.windows, 2);
    for (int i = 1; i <= boss.queue_count; i++)
        ashlar_queue_release(boss.queues[i]);
    MUST(&boss, ashlar_finish(in->context, NULL));
    worker_end(&boss);
}

START_TEST(random_programs_agree_with_the_model)
{
    world in;
    world_create(&in, (uint64_t)_i);
    int count = 0;
    for (uint64_t seed = in.number * seeds.per_world; seed / seeds.per_world == in.number; seed++)
        if (seed >= seeds.first && seed <= seeds.last) {
            run_program(&in, seed);
            count++;
        }
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(in.context, 0, &stats));
    if (getenv("ASHLAR_MODEL_VERBOSE"))
        fprintf(stderr, "world %d: %d programs agree, with %llu kernels\n", _i, count,
                (unsigned long long)stats.programs_built + stats.programs_loaded);
    world_release(&in);
}
END_TEST

Suite *test_suite(void)
{
    char *range = getenv("ASHLAR_MODEL_SEEDS"), *per_world = getenv("ASHLAR_MODEL_WORLD");
    if (range) {
        seeds.first = seeds.last = strtoull(range, &range, 10);
        if (*range == '-')
            seeds.last = strtoull(range + 1, &range, 10);
    }
    if (per_world)
        seeds.per_world = strtoull(per_world, NULL, 10);
    if ((range && *range) || seeds.last < seeds.first || seeds.last >= INT32_MAX ||
        !seeds.per_world) {
        fputs("ASHLAR_MODEL_SEEDS must be SEED or FIRST-LAST, and ASHLAR_MODEL_WORLD a count\n",
              stderr);
        exit(EXIT_FAILURE);
    }
    Suite *suite = suite_create("model");
    TCase *programs = test_case(suite, "programs");
    tcase_set_timeout(programs, WORLD_TIMEOUT_S);
    tcase_add_loop_test(programs, random_programs_agree_with_the_model,
                        (int)(seeds.first / seeds.per_world),
                        (int)(seeds.last / seeds.per_world) + 1);
    return suite;
}
