/* Runs the manual's excerpts that are in no example. With heat.cl's path it runs all but that of
 * the exportable pool, and with no argument that one alone. */
#include <ashlar.h>

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EDGE 16
#define CELLS (EDGE * EDGE * EDGE)
#define SKIPPED 77
#define OK(call) expect((call) == ASHLAR_OK, __LINE__)
#define EXPECT(condition) expect(condition, __LINE__)

static const ashlar_shape shape = {3, {EDGE, EDGE, EDGE}};
static ashlar_context *context;

static void expect(bool holds, int line)
{
    if (!holds) {
        fprintf(stderr, "excerpts.c:%d failed; the last message: %s\n", line,
                ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

static ashlar_array *volume_of(float value)
{
    ashlar_array *array;
    OK(ashlar_array_create(
        context, ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("f32"), shape), &array));
    OK(ashlar_fill(array, &value, NULL));
    return array;
}

static float first_cell(ashlar_array *array)
{
    static float cells[CELLS];
    OK(ashlar_download(array, cells, NULL, NULL));
    return cells[0];
}

/* Heat leaves an even volume as it is, so this kernel's result is its input. */
static ashlar_kernel *a_kernel_keeps_a_binding(const char *path)
{
    ashlar_array *a = volume_of(2), *b = volume_of(0);
    ashlar_kernel *heat;
    OK(ashlar_kernel_create(
        context,
        ASHLAR_PARAMS(ashlar_kernel_params, .path = path,
                      ASHLAR_ARGS(ASHLAR_ARG("now", NULL, .boundary = ASHLAR_WRAP))),
        &heat));
    OK(ASHLAR_LAUNCH(heat, ASHLAR_ARG("now", a), ASHLAR_ARG("next", b), ASHLAR_ARG("rate", 0.1)));
    EXPECT(first_cell(b) == 2);
    return heat;
}

static bool read_frame(float *frame)
{
    static int count;
    if (count == 3)
        return false;
    count++;
    for (int i = 0; i < CELLS; i++)
        frame[i] = (float)count;
    return true;
}

static void queues_and_lists_keep_order(ashlar_kernel *kernel)
{
    static float frame[CELLS], result[CELLS];
    ashlar_array *a = volume_of(9), *b = volume_of(9);
    const ashlar_launch_params launch = {
        sizeof launch,
        ASHLAR_ARGS(ASHLAR_ARG("now", a), ASHLAR_ARG("next", b), ASHLAR_ARG("rate", 0.1))};
    EXPECT(read_frame(frame));
    ashlar_queue *in, *out;
    ashlar_fence *done;
    OK(ashlar_queue_create(context, NULL, &in));
    OK(ashlar_queue_create(context, NULL, &out));
    OK(ashlar_upload(a, frame, NULL, ASHLAR_PARAMS(ashlar_async, .queue = in)));
    OK(ashlar_launch(kernel, &launch, ASHLAR_PARAMS(ashlar_async, .queue = NULL)));
    OK(ashlar_download(b, result, NULL, ASHLAR_PARAMS(ashlar_async, .queue = out, .fence = &done)));
    OK(ashlar_fence_wait(&done, 1, NULL));
    ashlar_fence_release(done);
    EXPECT(result[0] == 1);

    ashlar_list *list;
    OK(ashlar_list_create(context, &list));
    OK(ashlar_upload(a, frame, NULL, ASHLAR_PARAMS(ashlar_async, .list = list, .queue = in)));
    OK(ashlar_launch(kernel, &launch, ASHLAR_PARAMS(ashlar_async, .list = list, .name = "smooth")));
    OK(ashlar_download(b, result, NULL, ASHLAR_PARAMS(ashlar_async, .list = list, .queue = out)));
    while (read_frame(frame))
        OK(ashlar_list_run(list, NULL));
    EXPECT(result[0] == 3);
}

static void a_struct_is_described(void)
{
    typedef struct particle {
        float at[3];
        uint8_t tag;
        double mass;
    } particle;

    ashlar_field fields[] = {
        {"at", ashlar_type_named("f32"), offsetof(particle, at), {3}},
        ASHLAR_FIELD(particle, tag, "u8"),
        ASHLAR_FIELD(particle, mass, "f64"),
    };
    const ashlar_type *type;
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = "particle",
                                        .size_bytes = sizeof(particle), .fields = fields,
                                        .field_count = 3),
                          &type));
    particle parsed;
    OK(ashlar_type_parse_value(type, "1,2,3,4,5", &parsed));
    EXPECT(parsed.at[2] == 3 && parsed.tag == 4 && parsed.mass == 5);
    ashlar_type_release(type);
}

static void layouts_keep_the_cells(void)
{
    ashlar_array *linear = volume_of(7), *bricks;
    OK(ashlar_array_convert(linear, ASHLAR_PARAMS(ashlar_array_params, .layout = "brick:8"),
                            &bricks));
    EXPECT(first_cell(bricks) == 7);

    ashlar_array *dense = volume_of(0);
    ashlar_array *sparse;
    OK(ashlar_array_create_sparse(dense, ASHLAR_PARAMS(ashlar_array_params, .layout = "indexed:8"),
                                  &sparse));
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(sparse, &info));
    EXPECT(info.storage_bytes < sizeof(float) * CELLS);
}

static void a_query_gives_a_number(void)
{
    ashlar_array *volume = volume_of(101);
    double count;
    OK(ashlar_query_number(volume, ASHLAR_COUNT, "it > 100", &count));
    EXPECT(count == CELLS);
}

static void pools_give_blocks(void)
{
    ashlar_pool *pool;
    OK(ashlar_pool_create(
        context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true), &pool));
    OK(ashlar_pool_named(context, "device", &pool));
    ashlar_block *block;
    OK(ashlar_pool_allocate(
        pool, ASHLAR_PARAMS(ashlar_block_params, .bytes = 4096, .name = "weights"), &block));
    cl_mem buffer = ashlar_block_get_cl(block);
    EXPECT(buffer != NULL);
    OK(ashlar_pool_free(pool, block));
}

/* The array is smaller than a chunk, so each call moves all of it. */
static ashlar_status read_chunk(void *user, const ashlar_box *box, void *cells)
{
    EXPECT(box->extent[0] == EDGE);
    memcpy(cells, user, sizeof(float) * CELLS);
    return ASHLAR_OK;
}

static ashlar_status write_chunk(void *user, const ashlar_box *box, const void *cells)
{
    EXPECT(box->extent[0] == EDGE);
    memcpy(user, cells, sizeof(float) * CELLS);
    return ASHLAR_OK;
}

static void a_store_has_the_cells(void)
{
    static float database[CELLS] = {5};
    const ashlar_type *type = ashlar_type_named("f32");
    ashlar_store *store;
    ashlar_array *array;
    OK(ashlar_store_create(ASHLAR_PARAMS(ashlar_store_params, .type = type, .shape = shape,
                                         .chunk = {64, 64, 64}, .concurrent = true,
                                         .read = read_chunk, .write = write_chunk,
                                         .user = database),
                           &store));
    OK(ashlar_array_create(context, ASHLAR_PARAMS(ashlar_array_params, .store = store), &array));
    EXPECT(first_cell(array) == 5);
    OK(ashlar_fill(array, &(float){6}, NULL));
    OK(ashlar_store_flush(store));
    EXPECT(database[CELLS - 1] == 6);
    ashlar_store_release(store);
}

/* With one axis and no FOREACH there is little to try, so the search ends at once. */
static void a_round_is_tuned(void)
{
    static const char source[] = "kernel void render(a_PARAM) { a_SET(get_global_id(0), 1); }";
    ashlar_kernel *render;
    ashlar_array *row;
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, source), &render));
    OK(ashlar_array_create_from(
        context, (float[EDGE]){0},
        ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("f32"), {1, {EDGE}}), &row));
    const ashlar_launch_params from_the_front = {sizeof from_the_front,
                                                 ASHLAR_ARGS(ASHLAR_ARRAY_ARG("a", row)),
                                                 .dimensions = 1, .global = {EDGE}};
    const ashlar_launch_params from_the_side = from_the_front;
    const ashlar_tune_launch launches[] = {
        {sizeof *launches, render, &from_the_front, 3},
        {sizeof *launches, render, &from_the_side, 1},
    };
    ashlar_tuning *tuning;
    OK(ashlar_tune(ASHLAR_PARAMS(ashlar_tune_params, .launches = launches, .launch_count = 2),
                   &tuning));
    ashlar_tuning_info info = {sizeof info};
    ashlar_candidate_info pick = {sizeof pick};
    OK(ashlar_tuning_describe(tuning, &info));
    OK(ashlar_tuning_describe_candidate(tuning, info.pick, &pick));
    EXPECT(strcmp(info.names[0], "a") == 0 && strcmp(pick.layouts[0], "linear") == 0);
    ashlar_tuning_release(tuning);
}

static void the_plain_kernel_gives_a_slope(void)
{
    static const char source[] =
        "kernel void slope(global const short *src, global float *dst, int nz, int ny, int nx)"
        "{"
        "    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
        "    if (x >= nx || y >= ny || z >= nz)"
        "        return;"
        "    size_t row = ((size_t)z * ny + y) * nx;"
        "    dst[row + x] = 0.5f * (src[row + min(x + 1, nx - 1)] - src[row + max(x - 1, 0)]);"
        "}";
    ashlar_kernel *slope;
    ashlar_array *src, *dst = volume_of(0);
    cl_mem from, to;
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, source), &slope));
    OK(ashlar_array_create_from(
        context, (int16_t[]){2, 8},
        ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("i16"), {1, {2}}), &src));
    OK(ashlar_array_get_cl(src, 0, 0, &from));
    OK(ashlar_array_get_cl(dst, 0, 0, &to));
    const ashlar_launch_params launch = {sizeof launch,
                                         ASHLAR_ARGS({sizeof(ashlar_arg), "src", .cl_buffer = from},
                                                     {sizeof(ashlar_arg), "dst", .cl_buffer = to},
                                                     ASHLAR_ARG("nz", 1), ASHLAR_ARG("ny", 1),
                                                     ASHLAR_ARG("nx", 2)),
                                         .dimensions = 3, .global = {2, 1, 1}};
    OK(ashlar_launch(slope, &launch, NULL));
    EXPECT(first_cell(dst) == 3);
}

static int an_array_is_handed_over(void)
{
    ashlar_array *array;
    ashlar_array_params params = {sizeof params, ashlar_type_named("f32"), shape};
    ashlar_external_memory memory = {sizeof memory};
    OK(ashlar_pool_named(context, "exportable", &params.pool));
    ashlar_status status = ashlar_array_create(context, &params, &array);
    if (status == ASHLAR_ERROR_UNSUPPORTED)
        return SKIPPED;
    OK(status);
    OK(ashlar_array_export(array, 0, 0, &memory));
    OK(ashlar_hand_over(array, ASHLAR_UPDATE, NULL));
    EXPECT(memory.cuda_pointer != 0 && ashlar_fill(array, NULL, NULL) != ASHLAR_OK);
    OK(ashlar_take_back(array, NULL));
    OK(ashlar_fill(array, NULL, NULL));
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int ending = EXIT_SUCCESS;
    OK(ashlar_context_create(NULL, &context));
    if (argc > 1) {
        queues_and_lists_keep_order(a_kernel_keeps_a_binding(argv[1]));
        a_struct_is_described();
        layouts_keep_the_cells();
        a_query_gives_a_number();
        pools_give_blocks();
        a_store_has_the_cells();
        a_round_is_tuned();
        the_plain_kernel_gives_a_slope();
    } else {
        ending = an_array_is_handed_over();
    }
    ashlar_context_release(context);
    return ending;
}
