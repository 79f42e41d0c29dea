/* Copies, fills and refreshes on one device, by every path, against the host's model. */
#include "tests/move/convert_model.h"

#include "lib/move/kernels/paths.h"
#include "tests/support/quirks.h"

#include <stdlib.h>

/* clang-format off */
#define S(...) {sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}}
/* clang-format on */

static const model_move tiled[] = {
    {"f32", {"linear", S(16, 24, 136)}, {"morton"}},
    {"f32", {"linear:order=F", S(72, 3, 80)}, {"linear"}},
    {"u8", {"linear", S(19, 21, 303)}, {"brick:8"}},
    {"u8", {"morton", S(15, 31, 251)}, {"linear"}},
    {"{f32 f32 f32}", {"brick:5", S(11, 13, 47)}, {"linear:pitch=128"}},
    {"f32", {"brick:4", S(35, 17, 50)}, {"overlap:16,halo=1"}},
    /* Bricks whose halos all exist, which a GPU writes as ranges. */
    {"f32", {"linear:order=F", S(48, 45, 63)}, {"overlap:16,halo=1"}},
    {"f64", {"morton", S(118, 175)}, {"overlap:30,halo=2"}},
    {"u16", {"overlap:6,halo=2", S(45, 61)}, {"overlap:4x8,halo=2x3"}},
    /* A slab into the middle of an array, and a reversed, stepped, transposed view. */
    {"f32", {"linear", S(9, 20, 70)}, {"brick:8", S(30, 27, 90), {{5, 3, 13}, {9, 20, 70}}}},
    {"f64x4",
     {"morton", S(9, 5, 12, 7, 3), .step = {1, -1, 2}, .rank = 5, .axes = {4, 2, 0, 1, 3}},
     {"brick:2", S(3, 6, 9, 5, 7)}},
};

START_TEST(tiles_for_a_gpu_match_the_model)
{
    model_check(&tiled[_i], MODEL_TILES, false);
}
END_TEST

START_TEST(tiles_for_a_cpu_match_the_model)
{
    model_check(&tiled[_i], MODEL_TILES, true);
}
END_TEST

/* There are more boxes than kept tile plans, and each comes twice. */
START_TEST(boxes_of_one_array_never_get_each_others_tile_plan)
{
    ashlar_context *context = test_context(NULL);
    for (int64_t i = 0; i < 160; i++) {
        int64_t box = i / 2 % 70;
        model_move move = {"f32",
                           {"linear", S(2, 6, 32)},
                           {"morton", S(8, 16, 64), {{box % 7, box / 7, 32}, {2, 6, 32}}}};
        model_check_in(context, &move, MODEL_TILES);
    }
    ck_assert_uint_le(model_programs(context), 4);
    ashlar_context_release(context);
}
END_TEST

static const model_move general[] = {
    {"{u8 f32*3 u16}", {"linear", S(7, 9, 33)}, {"brick:4+soa"}},
    {"{f32 f32 f32}", {"morton+aosoa:16", S(13, 70)}, {"linear+soa"}, 4096},
    {"u16",
     {"indexed:4", S(9, 10, 11), .sparse = true},
     {"indexed:4", .sparse = true, .step = {-1}}},
    {"f32", {"linear", S(21, 22, 23)}, {"overlap:8,halo=1"}, 16384},
    /* More segments than a kernel can take arguments. */
    {"u8", {"linear", S(300, 64)}, {"linear:order=F", S(300, 64), {{0}, {300, 64}}}, 128},
};

START_TEST(copies_of_split_sparse_and_segmented_storage_match_the_model)
{
    model_check(&general[_i], MODEL_COPY, _i % 2);
}
END_TEST

static const model_move plain[] = {
    {"f32", {"morton", S(9, 17, 33)}, {"morton"}},
    {"{f32 u8}", {"brick:4+soa", S(9, 17, 33)}, {"brick:4+soa"}, 8192},
    {"u16", {"linear:order=F", S(5, 6, 7)}, {"linear", S(7, 6, 5), .rank = 3, .axes = {2, 1, 0}}},
    {"f32x3", {"linear", S(4, 5, 6)}, {"linear", S(10, 5, 6), {{3}, {4, 5, 6}}}},
};

START_TEST(plain_copies_build_nothing)
{
    ck_assert_uint_eq(model_check(&plain[_i], MODEL_COPY, false), 0);
}
END_TEST

static const model_move fills[] = {
    {"f32", {"linear"}, {"overlap:4,halo=1", S(9, 10, 11)}},
    {"{u8*3}", {"linear"}, {"brick:4", S(9, 10, 11), {{1, 2, 3}, {7, 7, 7}}}},
    {"{f32*33}", {"linear"}, {"linear+aosoa:8", S(41)}, 2048},
    {"u16", {"linear"}, {"indexed:4", S(9, 10), .sparse = true}},
};

START_TEST(fills_match_the_model)
{
    model_check(&fills[_i], MODEL_FILL, _i % 2);
}
END_TEST

static const model_move refreshes[] = {
    {"f32", {"linear"}, {"overlap:8,halo=1", S(21, 22, 23)}, 16384},
    {"u8", {"linear"}, {"overlap:2x5,halo=3x0", S(9, 11)}},
    {"{f32 u16}", {"linear"}, {"overlap:4,halo=2+soa", S(13, 9)}},
};

START_TEST(a_refresh_sets_every_copy_and_nothing_else)
{
    model_check(&refreshes[_i], MODEL_REFRESH, _i % 2);
}
END_TEST

/* Rows 16 MiB apart reach past 2^32 while touching few pages. */
enum { FAR_ROWS = 260, FAR_COLUMNS = 70, FAR_PITCH = 1 << 24 };

typedef struct far_trip {
    ash_place places[3]; /* there and back again */
    bool tiles;
    unsigned char rows[FAR_ROWS][FAR_COLUMNS];
} far_trip;

static ashlar_status run_far_trip(ash_run *run, void *user)
{
    far_trip *trip = user;
    for (int leg = 0; leg < 2; leg++) {
        ash_move move = {&trip->places[leg + 1], &trip->places[leg]};
        bool done = false;
        OK(trip->tiles ? ash_move_tiles(run, &move, &done) : ash_move_cells(run, &move));
        ck_assert(done == trip->tiles);
    }
    for (uint64_t row = 0; row < FAR_ROWS; row++)
        OK(ash_block_read(run, ASH_LANE_MAIN, trip->places[1].shard->segments[0], row * FAR_PITCH,
                          FAR_COLUMNS, trip->rows[row], NULL));
    return ASHLAR_OK;
}

START_TEST(indexes_pass_32_bits)
{
    ashlar_context *context = test_context(NULL);
    test_pose_as_cpu(context, false);
    if (context->devices->info.max_alloc_bytes < (uint64_t)FAR_ROWS * FAR_PITCH) {
        ashlar_context_release(context);
        test_skip("the device's buffers are too small");
        return;
    }
    static const char *const layouts[] = {"linear", "linear:pitch=16777216", "linear"};
    far_trip trip = {.tiles = _i};
    ashlar_array *arrays[3];
    for (int i = 0; i < 3; i++) {
        arrays[i] = test_array(context, "u8", (ashlar_shape)S(FAR_ROWS, FAR_COLUMNS), layouts[i]);
        trip.places[i] = ash_part_place(&arrays[i]->part, arrays[i]->part.store->shards);
    }
    unsigned char *data = test_random_bytes(sizeof trip.rows, 7 + (uint64_t)_i);
    OK(ashlar_upload(arrays[0], data, NULL, NULL));
    OK(ash_run_now(context, run_far_trip, &trip));
    ck_assert_mem_eq(trip.rows, data, sizeof trip.rows);
    memset(trip.rows, 0, sizeof trip.rows);
    OK(ashlar_download(arrays[2], trip.rows, NULL, NULL));
    ck_assert_mem_eq(trip.rows, data, sizeof trip.rows);
    free(data);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_large_conversion_takes_tiles_and_writes_halos)
{
    static const model_move move = {"f32x4", {"brick:8", S(1500, 1500)}, {"overlap:30,halo=1"}};
    /* The other path would build a second program, to refresh the halos. */
    ck_assert_uint_eq(model_check(&move, MODEL_COPY, _i), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convert");
    TCase *tiles = test_case(suite, "tiles");
    test_add_rows(suite, tiles, tiles_for_a_gpu_match_the_model, 0, COUNT(tiled), 3);
    test_add_rows(suite, tiles, tiles_for_a_cpu_match_the_model, 0, COUNT(tiled), 2);
    tcase_add_test(tiles, boxes_of_one_array_never_get_each_others_tile_plan);
    TCase *others = test_case(suite, "others");
    test_add_rows(suite, others, copies_of_split_sparse_and_segmented_storage_match_the_model, 0,
                  COUNT(general), 2);
    tcase_add_loop_test(others, plain_copies_build_nothing, 0, COUNT(plain));
    tcase_add_loop_test(others, fills_match_the_model, 0, COUNT(fills));
    test_add_rows(suite, others, a_refresh_sets_every_copy_and_nothing_else, 0, COUNT(refreshes),
                  2);
    TCase *large = test_case(suite, "large");
    tcase_add_loop_test(large, indexes_pass_32_bits, 0, 2);
    tcase_add_loop_test(large, a_large_conversion_takes_tiles_and_writes_halos, 0, 2);
    return suite;
}
