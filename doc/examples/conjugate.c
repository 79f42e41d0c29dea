/* Solves Poisson's equation by conjugate gradients. Every dot product stays in an array of one
 * cell, which later steps read as a scalar, so the host only queues work. The grid is split over
 * all the devices that ASHLAR_DEVICE lists. */
#include <ashlar.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EDGE 24
#define ITERATIONS 80

static const char source[] =
    "kernel void apply(p_PARAM, q_PARAM)\n"
    "{\n"
    "    q_FOREACH(y, x)\n"
    "        q_SET(y, x, 4 * p_GET(y, x) - p_NEAR(y, x, -1, 0) - p_NEAR(y, x, 1, 0) -\n"
    "                        p_NEAR(y, x, 0, -1) - p_NEAR(y, x, 0, 1));\n"
    "}\n"
    "kernel void turn(p_PARAM, r_PARAM, next_PARAM, last_PARAM)\n"
    "{\n"
    "    const float beta = last_GET(0) != 0 ? next_GET(0) / last_GET(0) : 0;\n"
    "    p_FOREACH(y, x)\n"
    "        p_SET(y, x, r_GET(y, x) + beta * p_GET(y, x));\n"
    "}\n";

typedef struct solver {
    ashlar_context *context;
    ashlar_kernel *apply, *turn;
    ashlar_query *dot, *advance;
    ashlar_array *x, *r, *p, *q; /* the solution, the residual, the direction and its image */
    ashlar_array *rr[2], *pq;    /* one cell each */
} solver;

static const ashlar_async queued = {sizeof queued};

/* The first run makes the cell. */
static ashlar_status dot(solver *s, ashlar_array *a, ashlar_array *b, ashlar_array **cell)
{
    return ashlar_query_run(s->dot,
                            ASHLAR_PARAMS(ashlar_query_run_params,
                                          ASHLAR_ARGS(ASHLAR_ARG("a", a), ASHLAR_ARG("b", b)),
                                          .into = *cell),
                            &queued, *cell ? NULL : cell);
}

static ashlar_status advance(solver *s, ashlar_array *a, float sign, ashlar_array *b,
                             ashlar_array *rr)
{
    const ashlar_query_run_params run = {sizeof run,
                                         ASHLAR_ARGS(ASHLAR_ARG("a", a), ASHLAR_ARG("b", b),
                                                     ASHLAR_ARG("rr", rr), ASHLAR_ARG("pq", s->pq),
                                                     ASHLAR_ARG("way", sign)),
                                         .into = a};
    return ashlar_query_run(s->advance, &run, &queued, NULL);
}

static bool iterate(solver *s, ashlar_array *last, ashlar_array *next)
{
    const ashlar_launch_params apply = {
        sizeof apply,
        ASHLAR_ARGS(ASHLAR_ARG("p", s->p, .boundary = ASHLAR_CONSTANT), ASHLAR_ARG("q", s->q))};
    const ashlar_launch_params turn = {
        sizeof turn, ASHLAR_ARGS(ASHLAR_ARG("p", s->p), ASHLAR_ARG("r", s->r),
                                 ASHLAR_ARG("next", next), ASHLAR_ARG("last", last))};
    return !ashlar_launch(s->apply, &apply, &queued) && !dot(s, s->p, s->q, &s->pq) &&
           !advance(s, s->x, 1, s->p, last) && !advance(s, s->r, -1, s->q, last) &&
           !dot(s, s->r, s->r, &next) && !ashlar_launch(s->turn, &turn, &queued);
}

static bool set_up(solver *s, const float *right_side)
{
    const ashlar_type *f32 = ashlar_type_named("f32");
    const ashlar_array_params grid = {
        sizeof grid, f32, {2, {EDGE, EDGE}}, .split = ASHLAR_PARAMS(ashlar_split, 0)};
    const ashlar_step steps[] = {
        ASHLAR_STEP(ASHLAR_DOT, "b"),
        ASHLAR_STEP(ASHLAR_SELECT, "a + way * (pq != 0 ? rr / pq : 0) * b", f32)};
    if (ashlar_context_create(NULL, &s->context))
        return false;
    ashlar_context *c = s->context;
    return !ashlar_kernel_create(c, ASHLAR_PARAMS(ashlar_kernel_params, source, .name = "apply"),
                                 &s->apply) &&
           !ashlar_kernel_create(c, ASHLAR_PARAMS(ashlar_kernel_params, source, .name = "turn"),
                                 &s->turn) &&
           !ashlar_query_create(c, ASHLAR_PARAMS(ashlar_query_params, &steps[0], 1), &s->dot) &&
           !ashlar_query_create(c, ASHLAR_PARAMS(ashlar_query_params, &steps[1], 1), &s->advance) &&
           !ashlar_array_create_from(c, right_side, &grid, &s->r) &&
           !ashlar_array_convert(s->r, NULL, &s->p) &&
           !ashlar_array_create_like(s->r, NULL, &s->q) &&
           !ashlar_array_create_like(s->r, NULL, &s->x) && !ashlar_fill(s->x, NULL, NULL) &&
           !dot(s, s->r, s->r, &s->rr[0]) && !dot(s, s->r, s->r, &s->rr[1]) &&
           !ashlar_finish(c, NULL);
}

/* `moved_bytes` gets what passed between the host and the first device meanwhile. */
static bool solve(solver *s, float *solution, uint64_t *moved_bytes)
{
    ashlar_device_stats before = {sizeof before}, after = {sizeof after};
    bool going = !ashlar_device_get_stats(s->context, 0, &before);
    for (int i = 0; going && i < ITERATIONS; i++)
        going = iterate(s, s->rr[i % 2], s->rr[1 - i % 2]);
    going = going && !ashlar_finish(s->context, NULL) &&
            !ashlar_device_get_stats(s->context, 0, &after);
    *moved_bytes = after.uploaded_bytes + after.downloaded_bytes - before.uploaded_bytes -
                   before.downloaded_bytes;
    return going && !ashlar_download(s->x, solution, NULL, NULL);
}

/* The solution that the problem is made from, which is 0 outside the grid. */
static float known(int y, int x)
{
    return y < 0 || y >= EDGE || x < 0 || x >= EDGE ? 0
                                                    : (float)((y * y + 7 * x + x * y) % 16) / 16;
}

int main(void)
{
    static float cells[EDGE][EDGE];
    for (int y = 0; y < EDGE; y++)
        for (int x = 0; x < EDGE; x++)
            cells[y][x] = 4 * known(y, x) - known(y - 1, x) - known(y + 1, x) - known(y, x - 1) -
                          known(y, x + 1);
    solver s = {0};
    uint64_t moved_bytes = 0;
    int devices = 0;
    bool done = set_up(&s, *cells) && solve(&s, *cells, &moved_bytes) &&
                !ashlar_device_count(s.context, &devices);
    if (!done)
        fprintf(stderr, "conjugate: %s\n", ashlar_error_message());
    ashlar_context_release(s.context);

    int right = 0;
    for (int y = 0; y < EDGE; y++)
        for (int x = 0; x < EDGE; x++)
            right += fabsf(cells[y][x] - known(y, x)) < 1e-4F;
    printf("%d of %d cells are right; the iterations moved %llu bytes\n", right, EDGE * EDGE,
           (unsigned long long)moved_bytes);
    return done && right == EDGE * EDGE && (devices > 1 || !moved_bytes) ? EXIT_SUCCESS
                                                                         : EXIT_FAILURE;
}
