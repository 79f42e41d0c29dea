/* The cost of allocating around a small launch, and how it grows with the blocks that are live. */
#include "tools/bench/bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define WORDS 256
#define CYCLES 500
#define SCALE_CYCLES 5000

static const char source[] = {
#include "tools/bench/alloc.inc"
};

typedef struct stamping {
    bench *rig;
    cl_kernel kernel;
    ashlar_pool *pool;
    uint64_t bytes;
    int cycles;
    bool behind_queues; /* whether a free leaves it to the pool to know that the launch is done */
    cl_mem kept;        /* the baseline's buffer */
    cl_uint value;
} stamping;

static ashlar_status stamp(stamping *s, cl_mem buffer)
{
    const size_t items = WORDS;
    s->value++;
    BENCH_TRY(
        bench_opencl(clSetKernelArg(s->kernel, 0, sizeof(cl_mem), &buffer), "clSetKernelArg"));
    BENCH_TRY(
        bench_opencl(clSetKernelArg(s->kernel, 1, sizeof s->value, &s->value), "clSetKernelArg"));
    BENCH_TRY(bench_opencl(
        clEnqueueNDRangeKernel(s->rig->queue, s->kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
        "clEnqueueNDRangeKernel"));
    return bench_opencl(clFinish(s->rig->queue), "clFinish");
}

static ashlar_status allocate(ashlar_pool *pool, uint64_t bytes, ashlar_block **block)
{
    return ashlar_pool_allocate(pool, ASHLAR_PARAMS(ashlar_block_params, .bytes = bytes), block);
}

static ashlar_status run_kept(void *user)
{
    stamping *s = user;
    for (int i = 0; i < s->cycles; i++)
        BENCH_TRY(stamp(s, s->kept));
    return ASHLAR_OK;
}

static ashlar_status run_allocating(void *user)
{
    stamping *s = user;
    for (int i = 0; i < s->cycles; i++) {
        ashlar_block *block = NULL;
        BENCH_TRY(allocate(s->pool, s->bytes, &block));
        BENCH_TRY(stamp(s, ashlar_block_get_cl(block)));
        BENCH_TRY(s->behind_queues ? ashlar_pool_free(s->pool, block)
                                   : ashlar_pool_free_after(s->pool, block, NULL));
    }
    return ASHLAR_OK;
}

static ashlar_status check_stamp(void *user)
{
    stamping *s = user;
    ashlar_block *block = NULL;
    cl_uint words[WORDS];
    BENCH_TRY(allocate(s->pool, s->bytes, &block));
    BENCH_TRY(stamp(s, ashlar_block_get_cl(block)));
    BENCH_TRY(bench_opencl(clEnqueueReadBuffer(s->rig->queue, ashlar_block_get_cl(block), CL_TRUE,
                                               0, sizeof words, words, 0, NULL, NULL),
                           "clEnqueueReadBuffer"));
    for (int i = 0; i < WORDS; i++)
        if (words[i] != s->value)
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "word %d of the block is wrong", i);
    return ashlar_pool_free(s->pool, block);
}

static ashlar_status compare_size(stamping *s, int shift, bool behind_queues)
{
    char variant[48];
    s->bytes = UINT64_C(1) << shift;
    s->behind_queues = behind_queues;
    snprintf(variant, sizeof variant, "%d %ciB, freed %s", 1 << shift % 10, " KMG"[shift / 10],
             behind_queues ? "behind the queues" : "as idle");
    if (s->bytes > s->rig->device.max_alloc_bytes || !bench_wanted(s->rig, variant))
        return ASHLAR_OK;
    cl_int code = CL_SUCCESS;
    s->kept = clCreateBuffer(s->rig->device.cl_context, 0, (size_t)s->bytes, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    ashlar_status status =
        bench_compare(s->rig, variant, &(bench_side){"ashlar", run_allocating, s, s->cycles},
                      &(bench_side){"a kept buffer", run_kept, s, s->cycles}, check_stamp);
    clReleaseMemObject(s->kept);
    return status;
}

static ashlar_status run_alloc(bench *rig)
{
    stamping s = {.rig = rig, .cycles = rig->small ? 2 : CYCLES};
    BENCH_TRY(bench_kernel(rig, source, "stamp", &s.kernel));
    BENCH_TRY(ashlar_pool_named(rig->context, "device", &s.pool));
    for (int shift = 12; shift <= (rig->small ? 18 : 30); shift += 6) {
        BENCH_TRY(compare_size(&s, shift, false));
        BENCH_TRY(compare_size(&s, shift, true));
    }
    return ASHLAR_OK;
}

const bench_case bench_alloc = {
    "alloc", "allocate, launch, finish and free, against the same on a kept buffer", run_alloc};

/* Live blocks of 256 bytes to 4 KiB, with gaps between. Each cycle replaces a random one. */
typedef struct crowd {
    ashlar_pool *pool;
    ashlar_block **blocks;
    size_t count;
    size_t active; /* how many of them take turns */
    int cycles;
    uint64_t draws;
} crowd;

static uint64_t draw(crowd *c)
{
    uint64_t bits = 0;
    for (int i = 0; i < 3; i++)
        bits = bits << 8 | bench_byte(c->draws++);
    return bits;
}

static ashlar_status replace(crowd *c, size_t index)
{
    BENCH_TRY(ashlar_pool_free_after(c->pool, c->blocks[index], NULL));
    return allocate(c->pool, 256 * (1 + draw(c) % 16), &c->blocks[index]);
}

static ashlar_status run_crowd(void *user)
{
    crowd *c = user;
    for (int i = 0; i < c->cycles; i++)
        BENCH_TRY(replace(c, (size_t)(draw(c) % c->active)));
    return ASHLAR_OK;
}

static ashlar_status check_crowd(void *user)
{
    const crowd *c = user;
    ashlar_pool_stats stats = {sizeof stats};
    BENCH_TRY(ashlar_pool_get_stats(c->pool, &stats));
    if (stats.live_blocks != c->count)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%" PRIu64 " blocks are live, not %zu",
                            stats.live_blocks, c->count);
    return ASHLAR_OK;
}

static ashlar_status gather(bench *rig, crowd *c)
{
    c->cycles = rig->small ? 10 : SCALE_CYCLES;
    c->blocks = calloc(c->count, sizeof(ashlar_block *));
    if (!c->blocks)
        return COMMAND_NO_MEMORY();
    BENCH_TRY(ashlar_pool_create(rig->context, NULL, &c->pool));
    for (size_t i = 0; i < c->count; i++)
        BENCH_TRY(replace(c, i));
    for (size_t i = 0; i < c->count; i++)
        BENCH_TRY(replace(c, (size_t)(draw(c) % c->count)));
    return ASHLAR_OK;
}

static ashlar_status compare_crowds(bench *rig, crowd *many, crowd *few, bool all_active)
{
    char variant[64];
    char baseline[32];
    many->active = all_active ? many->count : few->count;
    few->active = few->count;
    snprintf(variant, sizeof variant, "%zu live, %zu of them changing", many->count, many->active);
    snprintf(baseline, sizeof baseline, "%zu live", few->count);
    return bench_compare(rig, variant, &(bench_side){"ashlar", run_crowd, many, many->cycles},
                         &(bench_side){baseline, run_crowd, few, few->cycles}, check_crowd);
}

static ashlar_status run_crowds(bench *rig, crowd *many, crowd *few)
{
    BENCH_TRY(gather(rig, many));
    BENCH_TRY(gather(rig, few));
    /* The first shows the allocator's scaling; the second adds the host's cache misses. */
    BENCH_TRY(compare_crowds(rig, many, few, false));
    BENCH_TRY(compare_crowds(rig, many, few, true));
    BENCH_TRY(ashlar_pool_reset(many->pool));
    return ashlar_pool_reset(few->pool);
}

static ashlar_status run_alloc_scale(bench *rig)
{
    crowd many = {.count = rig->small ? 1000 : 100000};
    crowd few = {.count = many.count / 100};
    ashlar_status status = run_crowds(rig, &many, &few);
    free(many.blocks);
    free(few.blocks);
    return status;
}

const bench_case bench_alloc_scale = {
    "alloc-scale", "allocate and free among 100,000 live blocks, against 1,000", run_alloc_scale};
