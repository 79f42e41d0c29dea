/* Sparse arrays made from dense ones. */
#include "tests/support/support.h"

#include <stdlib.h>

/* Makes one from host data, and downloads it into `back`. */
static uint64_t sparse_bytes(const ashlar_type *type, ashlar_shape shape, const void *data,
                             const ashlar_array_params *params, void *back)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *dense = NULL, *sparse = NULL;
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_create(
        context, ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = shape), &dense));
    OK(ashlar_upload(dense, data, NULL, NULL));
    OK(ashlar_array_create_sparse(dense, params, &sparse));
    OK(ashlar_download(sparse, back, NULL, NULL));
    OK(ashlar_array_describe(sparse, &info));
    ashlar_context_release(context);
    return info.storage_bytes;
}

START_TEST(a_volume_nine_tenths_empty_takes_at_most_12_percent)
{
    enum { Z = 80, Y = 40, X = 32, BRICKS = Z * Y * X / 512 };
    unsigned char(*data)[Y][X] = test_allocate(Z * sizeof *data);
    void *back = test_random_bytes(Z * sizeof *data, 1);
    uint64_t seed = 2;
    for (unsigned brick = 3; brick < BRICKS; brick += 10) {
        uint64_t at = brick == 3 ? 511 : test_random(&seed) % 512;
        data[brick / 20 * 8 + at / 64][brick / 4 % 5 * 8 + at / 8 % 8][brick % 4 * 8 + at % 8] = 1;
    }
    uint64_t bytes =
        sparse_bytes(ashlar_type_named("u8"), (ashlar_shape){3, {Z, Y, X}}, data, NULL, back);
    ck_assert_uint_le(100 * bytes, 12 * Z * sizeof *data);
    ck_assert(memcmp(data, back, Z * sizeof *data) == 0);
    free(data);
    free(back);
}
END_TEST

START_TEST(only_the_backgrounds_own_bits_are_dropped)
{
    const uint16_t zero = 0, minus_zero = 0x8000, one = 0x3c00;
    const uint16_t data[7] = {minus_zero, minus_zero, minus_zero, zero,
                              minus_zero, minus_zero, one};
    uint16_t back[7];
    uint64_t bytes = sparse_bytes(
        ashlar_type_named("f16"), (ashlar_shape){1, {7}}, data,
        ASHLAR_PARAMS(ashlar_array_params, .layout = "indexed:2", .background = &minus_zero), back);
    ck_assert_uint_eq(bytes, (2 * 2 + 1) * sizeof *data + 4 * sizeof(uint32_t));
    ck_assert_mem_eq(data, back, sizeof data);
}
END_TEST

START_TEST(a_structs_padding_is_ignored_and_its_items_are_not)
{
    typedef struct sample {
        uint8_t tag;
        float pair[2];
    } sample;
    const ashlar_field fields[] = {ASHLAR_FIELD(sample, tag, "u8"),
                                   {"pair", ashlar_type_named("f32"), offsetof(sample, pair), {2}}};
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = sizeof(sample),
                                        .fields = fields, .field_count = 2),
                          &type));
    sample data[6], back[6];
    memset(data, 0, sizeof data);
    ((unsigned char *)data)[1] = 0xff;
    data[3].pair[1] = 2;
    uint64_t bytes = sparse_bytes(type, (ashlar_shape){1, {6}}, data,
                                  ASHLAR_PARAMS(ashlar_array_params, .layout = "indexed:2"), back);
    ck_assert_uint_eq(bytes, 3 * sizeof *data + 3 * sizeof(uint32_t));
    ck_assert(back[3].pair[1] == 2 && back[0].tag == 0);
    ashlar_type_release(type);
}
END_TEST

START_TEST(an_array_of_no_cells_is_accepted_and_a_dense_spec_is_not)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *empty = test_array(context, "f32", (ashlar_shape){2, {0, 9}}, NULL), *made;
    OK(ashlar_array_create_sparse(empty, NULL, &made));
    REFUSED(ashlar_array_create_sparse(
                empty, ASHLAR_PARAMS(ashlar_array_params, .layout = "brick:8"), &made),
            ASHLAR_ERROR_ARGUMENT, "takes no placement");
    ck_assert_ptr_null(made);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sparse");
    TCase *tests = test_case(suite, "sparse");
    tcase_add_test(tests, a_volume_nine_tenths_empty_takes_at_most_12_percent);
    tcase_add_test(tests, only_the_backgrounds_own_bits_are_dropped);
    tcase_add_test(tests, a_structs_padding_is_ignored_and_its_items_are_not);
    tcase_add_test(tests, an_array_of_no_cells_is_accepted_and_a_dense_spec_is_not);
    return suite;
}
