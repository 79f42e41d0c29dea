/* The scenes of the fault sweep, which between them cross the whole library. */
#include "tests/faults/scenes.h"

#include "tests/faults/launch_scenes.h"
#include "tests/faults/props.h"
#include "tests/io/memory_store.h"

#include <stdlib.h>
#include <string.h>

#define ON(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)

static const char source[] = "kernel void add(src_PARAM, dst_PARAM)\n"
                             "{\n"
                             "    dst_FOREACH(y, x)\n"
                             "        dst_SET(y, x, src_GET(y, x) + src_NEAR(y, x, 1, 0));\n"
                             "}\n";

void stage_clear(stage *s)
{
    ashlar_list_release(s->list);
    for (int i = 0; i < MAX_PROPS; i++) {
        ashlar_fence_release(s->fences[i]);
        ashlar_array_release(s->arrays[i]);
        ashlar_queue_release(s->queues[i]);
        ashlar_query_release(s->queries[i]);
    }
    if (s->block)
        ashlar_pool_free_after(s->pool, s->block, NULL);
    ashlar_pool_release(s->pool);
    ashlar_kernel_release(s->kernel);
    ashlar_type_release(s->type);
    ashlar_context_release(s->own_context);
    memset(&s->own_context, 0, sizeof *s - offsetof(stage, own_context));
}

/* Adds the row below to each row, there and in what is expected. */
static ashlar_status add(stage *s, ashlar_array *to, ashlar_array *from, bool checked,
                         const ashlar_async *async)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            s->expected.cell[y][x] += s->expected.cell[y + 1 < ROWS ? y + 1 : y][x];
    if (!s->kernel)
        TRY(ashlar_kernel_create(
            context_of(s), ASHLAR_PARAMS(ashlar_kernel_params, .source = source), &s->kernel));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", from, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
        ASHLAR_ARRAY_ARG("dst", to, .access = ASHLAR_WRITE, .reach = ASHLAR_AROUND(0))};
    return ashlar_launch(s->kernel,
                         ASHLAR_PARAMS(ashlar_launch_params, args, 2, .checked = checked), async);
}

static ashlar_status add_once(stage *s)
{
    TRY(make(s, 0, "linear", "device", NULL));
    TRY(make(s, 1, "linear", "device", NULL));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(add(s, s->arrays[1], s->arrays[0], false, NULL));
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status first_program(stage *s)
{
    TRY(ashlar_context_create(NULL, &s->own_context));
    return add_once(s);
}

static ashlar_status views_and_conversions(stage *s)
{
    const ashlar_box top = {{0, 0}, {8, COLUMNS}}, lower = {{4, 0}, {8, COLUMNS}};
    const uint32_t seven = 7;
    TRY(make(s, 0, "brick:8", "subbuffer", NULL));
    TRY(ashlar_copy(s->arrays[0], s->kept, NULL));
    TRY(ashlar_array_view(s->arrays[0], ASHLAR_PARAMS(ashlar_view_params, &top), &s->arrays[1]));
    TRY(ashlar_array_view(s->arrays[0], ASHLAR_PARAMS(ashlar_view_params, &lower), &s->arrays[2]));
    TRY(ashlar_copy(s->arrays[2], s->arrays[1], NULL));
    memmove(s->expected.cell[4], s->expected.cell[0], 8 * sizeof s->expected.cell[0]);
    TRY(ashlar_fill(s->arrays[1], &seven, NULL));
    for (int i = 0; i < 8 * COLUMNS; i++)
        s->expected.cell[i / COLUMNS][i % COLUMNS] = seven;
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

static ashlar_status maps_in_every_pool(stage *s)
{
    static const char *const pools[MAX_PROPS] = {"device", "host", "shared", "subbuffer"};
    for (int i = 0; i < MAX_PROPS; i++) {
        const int64_t cell[] = {i, 1};
        uint32_t value = 0;
        TRY(make(s, i, "linear", pools[i], NULL));
        TRY(ashlar_copy(s->arrays[i], i ? s->arrays[i - 1] : s->kept, NULL));
        TRY(ashlar_map(s->arrays[i], ASHLAR_UPDATE, NULL));
        TRY(ashlar_mapped_get(s->arrays[i], cell, &value));
        TRY(ashlar_mapped_set(s->arrays[i], cell, &(uint32_t){value + 1}));
        s->expected.cell[i][1]++;
        TRY(ashlar_unmap(s->arrays[i], NULL));
    }
    return ashlar_download(s->arrays[MAX_PROPS - 1], &s->result, NULL, NULL);
}

static void ignore(void *user, ashlar_status status)
{
    (void)user, (void)status;
}

static ashlar_status queues_and_fences(stage *s)
{
    for (int i = 0; i < 2; i++) {
        TRY(make(s, i, "linear", "device", NULL));
        TRY(ashlar_queue_create(s->context, ASHLAR_PARAMS(ashlar_queue_params, .timing = i),
                                &s->queues[i]));
    }
    TRY(ashlar_fence_create(s->context, &s->fences[0]));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, ON(s->queues[0], s->fences, 1)));
    TRY(add(s, s->arrays[1], s->arrays[0], false, ON(s->queues[1], .fence = &s->fences[1])));
    TRY(ashlar_fence_on_done(s->fences[1], ignore, NULL));
    TRY(ashlar_download(s->arrays[1], &s->result, NULL, ON(s->queues[0], .fence = &s->fences[2])));
    TRY(ashlar_fence_signal(s->fences[0], ASHLAR_OK));
    TRY(ashlar_fence_wait(&s->fences[2], 1, NULL));
    return ashlar_fence_get_time(s->fences[1], &(double){0});
}

static ashlar_status command_list(stage *s)
{
    TRY(make(s, 0, "linear", "device", NULL));
    TRY(ashlar_queue_create(s->context, NULL, &s->queues[0]));
    TRY(ashlar_list_create(s->context, &s->list));
    TRY(add(s, s->arrays[0], s->kept, false, ON(s->queues[0], .list = s->list, .name = "add")));
    TRY(ashlar_download(s->arrays[0], &s->result, NULL, ON(.list = s->list, .after = "add")));
    TRY(ashlar_list_run(s->list, NULL));
    return ashlar_list_get_result(s->list, "add", &s->arrays[1]);
}

static ashlar_status checked_launch_on_overlaps(stage *s)
{
    TRY(make(s, 0, "overlap:16,halo=1", "device", NULL));
    TRY(make(s, 1, "linear", "device", NULL));
    TRY(ashlar_copy(s->arrays[0], s->kept, NULL));
    TRY(add(s, s->arrays[1], s->arrays[0], true, NULL));
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status two_steps(stage *s, const char *pool, const ashlar_split *split)
{
    TRY(make(s, 0, "linear", pool, split));
    TRY(make(s, 1, "linear", pool, split));
    TRY(add(s, s->arrays[0], s->kept, false, NULL));
    TRY(add(s, s->arrays[1], s->arrays[0], false, NULL));
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status segments(stage *s)
{
    return two_steps(s, "device", NULL);
}

static ashlar_status shards(stage *s)
{
    return two_steps(s, "device", &(ashlar_split){sizeof(ashlar_split)});
}

static ashlar_status peers_split_alike(stage *s)
{
    TRY(make(s, 2, "linear", "device", &(ashlar_split){sizeof(ashlar_split)}));
    return two_steps(s, "device", &(ashlar_split){sizeof(ashlar_split), .like = s->arrays[2]});
}

static ashlar_status points(stage *s)
{
    const int64_t corners[] = {0, 0, ROWS - 1, COLUMNS - 1};
    uint32_t values[2];
    TRY(make(s, 0, "linear", "device", NULL));
    TRY(ashlar_copy(s->arrays[0], s->kept, NULL));
    TRY(ashlar_download_points(s->kept, values, corners, 2, NULL));
    TRY(ashlar_upload_points(s->arrays[0], values, (int64_t[]){3, 4, 1, 2}, 2, NULL));
    s->expected.cell[3][4] = s->original.cell[0][0];
    s->expected.cell[1][2] = s->original.cell[ROWS - 1][COLUMNS - 1];
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

static ashlar_status streaming(stage *s)
{
    return two_steps(s, "host", NULL);
}

/* A launch streams into chunks, of which the cache holds two, and a copy takes those to a file. */
static ashlar_status stores(stage *s)
{
    ashlar_store_params table = {sizeof table,
                                 ashlar_type_named("u32"),
                                 {2, {ROWS, COLUMNS}},
                                 {40, 24},
                                 .cache_bytes = 8000};
    ashlar_array_params params = {sizeof params};
    memory_store *memory = NULL;
    TRY(memory_store_create(&table, &memory, &params.store));
    ashlar_status status = ashlar_array_create(s->context, &params, &s->arrays[0]);
    ashlar_store_release(params.store);
    TRY(status);
    params = (ashlar_array_params){sizeof params, table.type, table.shape};
    TRY(ashlar_file_open(s->path, &params, NULL, ASHLAR_WRITE, &params.store));
    status = ashlar_array_create(s->context, &params, &s->arrays[1]);
    ashlar_store_release(params.store);
    TRY(status);
    TRY(add(s, s->arrays[0], s->kept, false, NULL));
    TRY(ashlar_copy(s->arrays[1], s->arrays[0], NULL));
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status structs_and_files(stage *s)
{
    TRY(make_pair_type(s));
    TRY(make(s, 0, "linear+soa", "device", NULL));
    TRY(ashlar_upload(s->arrays[0], &s->original, NULL, NULL));
    TRY(ashlar_file_save(s->arrays[0], s->path, NULL));
    TRY(ashlar_file_load(s->context, s->path, NULL, NULL, &s->arrays[1]));
    TRY(ashlar_file_load(s->context, s->path, NULL, ASHLAR_PARAMS(ashlar_file_params, .map = true),
                         &s->arrays[2]));
    TRY(ashlar_copy(s->arrays[2], s->arrays[1], NULL));
    char *text = NULL;
    TRY(ashlar_macros(&(ashlar_arg)ASHLAR_ARRAY_ARG("a", s->arrays[0]), &text));
    free(text);
    return ashlar_download(s->arrays[2], &s->result, NULL, NULL);
}

static ashlar_status validation_and_sparse_copy(stage *s)
{
    ashlar_layout *layout = NULL;
    TRY(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .spec = "brick:2",
                                           .type = ashlar_type_named("u32"), .shape = {1, {5}}),
                             &layout));
    ashlar_status status = ashlar_layout_validate(layout, s->context);
    ashlar_layout_release(layout);
    TRY(status);
    TRY(ashlar_array_create_sparse(s->kept, NULL, &s->arrays[0]));
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

/* With no time for more than the baseline, since the calls of a search depend on its timings. */
static ashlar_status tuning(stage *s)
{
    TRY(make(s, 0, "linear", "device", NULL));
    TRY(add(s, s->arrays[0], s->kept, false, NULL));
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", s->kept, .access = ASHLAR_READ),
                               ASHLAR_ARRAY_ARG("dst", s->arrays[0], .access = ASHLAR_WRITE)};
    const ashlar_tune_launch launch = {sizeof launch, s->kernel,
                                       ASHLAR_PARAMS(ashlar_launch_params, args, 2)};
    ashlar_tuning *found = NULL;
    TRY(ashlar_tune(ASHLAR_PARAMS(ashlar_tune_params, &launch, 1, .time_limit_s = 1e-9), &found));
    ashlar_tuning_release(found);
    return ashlar_download(s->arrays[0], &s->result, NULL, NULL);
}

/* The holes that two small arrays leave hold a large one only once they are joined. */
static ashlar_status compaction(stage *s)
{
    ashlar_array_params params = {sizeof params, ashlar_type_named("u32"), {2, {ROWS, COLUMNS}}};
    TRY(ashlar_pool_create(
        s->context,
        ASHLAR_PARAMS(ashlar_pool_params, "subbuffer", .parent_bytes = sizeof(picture) * 7 / 2),
        &s->pool));
    params.pool = s->pool;
    for (int i = 0; i < 3; i++)
        TRY(ashlar_array_create(s->context, &params, &s->arrays[i]));
    TRY(ashlar_copy(s->arrays[1], s->kept, NULL));
    for (int i = 0; i < 3; i += 2) {
        ashlar_array_release(s->arrays[i]);
        s->arrays[i] = NULL;
    }
    params.shape.extent[0] *= 2;
    TRY(ashlar_array_create(s->context, &params, &s->arrays[3]));
    TRY(ashlar_pool_allocate(s->pool, ASHLAR_PARAMS(ashlar_block_params, 100), &s->block));
    char *text = NULL;
    TRY(ashlar_pool_dump(s->pool, &text));
    free(text);
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status queries(stage *s)
{
    const ashlar_step steps[] = {ASHLAR_STEP(ASHLAR_WHERE, "it % 2"), ASHLAR_STEP(ASHLAR_SUM)};
    for (int i = 0; i < 2; i++) {
        const ashlar_arg input = ASHLAR_ARRAY_ARG("a", i ? s->arrays[0] : s->kept);
        TRY(ashlar_query_create(s->context, ASHLAR_PARAMS(ashlar_query_params, &steps[i], 1),
                                &s->queries[i]));
        TRY(ashlar_query_run(s->queries[i], ASHLAR_PARAMS(ashlar_query_run_params, &input, 1), NULL,
                             &s->arrays[i]));
    }
    uint64_t sum = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        uint32_t value = s->original.cell[i / COLUMNS][i % COLUMNS];
        sum += value % 2 ? value : 0;
    }
    memset(&s->expected, 0, sizeof s->expected);
    memcpy(&s->expected, &sum, sizeof sum);
    return ashlar_download(s->arrays[1], &s->result, NULL, NULL);
}

static ashlar_status sums_of_columns(stage *s, const char *pool, const ashlar_split *split)
{
    const ashlar_step steps[] = {ASHLAR_STEP(ASHLAR_SELECT, "it ^ k", ashlar_type_named("u32")),
                                 ASHLAR_STEP(ASHLAR_SUM, .axes = 1)};
    TRY(make(s, 0, "linear", pool, split));
    TRY(ashlar_copy(s->arrays[0], s->kept, NULL));
    TRY(ashlar_array_view(s->kept, ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{0}, {1, 1}}),
                          &s->arrays[1]));
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", s->arrays[0]),
                               ASHLAR_ARRAY_ARG("k", s->arrays[1])};
    TRY(ashlar_query_create(s->context, ASHLAR_PARAMS(ashlar_query_params, steps, 2), s->queries));
    TRY(ashlar_query_run(*s->queries, ASHLAR_PARAMS(ashlar_query_run_params, args, 2), NULL,
                         &s->arrays[2]));
    uint64_t sums[COLUMNS] = {0};
    for (int i = 0; i < ROWS * COLUMNS; i++)
        sums[i % COLUMNS] += s->original.cell[i / COLUMNS][i % COLUMNS] ^ s->original.cell[0][0];
    memset(&s->expected, 0, sizeof s->expected);
    memcpy(&s->expected, sums, sizeof sums);
    return ashlar_download(s->arrays[2], &s->result, NULL, NULL);
}

static ashlar_status split_columns(stage *s)
{
    return sums_of_columns(s, "device", &(ashlar_split){sizeof(ashlar_split)});
}

static ashlar_status streamed_columns(stage *s)
{
    return sums_of_columns(s, "host", NULL);
}

/* A kernel that may include a file is compiled each time, never loaded from the disk. */
static ashlar_status compiling(stage *s)
{
    TRY(ashlar_context_create(NULL, &s->own_context));
    TRY(ashlar_kernel_create(
        s->own_context, ASHLAR_PARAMS(ashlar_kernel_params, source, .options = "-DNOTE=-include"),
        &s->kernel));
    return add_once(s);
}

/* Only a discrete device has the exportable pool. The array is read through an import of it. */
static ashlar_status exports_and_imports(stage *s)
{
    const ashlar_array_params like = {sizeof like, ashlar_type_named("u32"), {2, {ROWS, COLUMNS}}};
    ashlar_external_memory memory = {sizeof memory};
    ashlar_status status = make(s, 0, "linear", "exportable", NULL);
    bool exports = status != ASHLAR_ERROR_UNSUPPORTED;
    TRY(exports ? status : make(s, 0, "linear", "device", NULL));
    TRY(ashlar_copy(s->arrays[0], s->kept, NULL));
    TRY(ashlar_hand_over(s->arrays[0], ASHLAR_READ, NULL));
    if (exports) {
        TRY(ashlar_array_export(s->arrays[0], 0, 0, &memory));
        TRY(ashlar_array_import(s->context, &memory, &like, &s->arrays[1]));
        TRY(ashlar_hand_over(s->arrays[1], ASHLAR_UPDATE, ON(NULL)));
    }
    TRY(ashlar_take_back(s->arrays[exports], ON(NULL)));
    return ashlar_download(s->arrays[exports], &s->result, NULL, NULL);
}

const scene scenes[] = {
    {"first program", first_program, 1, .slow = true},
    {"views and conversions", views_and_conversions, 1},
    {"maps in every pool", maps_in_every_pool, 1},
    {"queues and fences", queues_and_fences, 1},
    {"command list", command_list, 1},
    {"checked launch on overlaps", checked_launch_on_overlaps, 1},
    {"segments", segments, 1, .max_alloc_bytes = sizeof(picture) * 2 / 3},
    {"shards", shards, 2},
    {"peers split alike", peers_split_alike, 2, .peers = true},
    {"points", points, 1},
    {"streaming", streaming, 1, .budget_bytes = sizeof(picture) * 5 / 2},
    {"caught access", caught_access, 2},
    {"loans", loans, 2},
    {"merged halos", merged_halos, 2},
    {"merged windows", merged_windows, 2},
    {"split steps", split_steps, 2},
    {"streamed steps", streamed_steps, 1, .budget_bytes = sizeof(picture) * 3 / 2},
    {"chains", chains, 1},
    {"compiled value", compiled_value, 1},
    {"short forms", short_forms, 1},
    {"stores", stores, 1},
    {"structs and files", structs_and_files, 1},
    {"compaction", compaction, 1},
    {"queries", queries, 1},
    {"exports and imports", exports_and_imports, 1},
    {"split columns", split_columns, 2},
    {"streamed columns", streamed_columns, 1, .budget_bytes = sizeof(picture) * 2, .slow = true},
    {"compiling", compiling, 1, .slow = true},
    {"tuning", tuning, 1, .slow = true},
    {"validation and sparse copy", validation_and_sparse_copy, 1},
};
const int scene_count = sizeof scenes / sizeof *scenes;
