/* Every allocation of a conversion fails in turn, which leaves the former file or the new one. */
#include "tests/faults/heap.h"
#include "tests/io/scratch.h"

#include <ashlar/formats.h>

#include <stdio.h>

#define PIXELS \
    ashlar_type_named("u8x3"), \
    { \
        2, \
        { \
            1, 2 \
        } \
    }

static const char *const names[] = {
    "a.npy",
#ifdef HAVE_NIFTI
    "a.nii",  "a.nii.gz",
#endif
#ifdef HAVE_NRRD
    "a.nrrd", "a.nhdr",
#endif
};

static ashlar_store *store_of(ashlar_dataset *dataset)
{
    ashlar_dataset_info info = {sizeof info};
    ashlar_dataset_describe(dataset, &info);
    return info.store;
}

static ashlar_status open_pixels(const char *path, ashlar_dataset **dataset)
{
    return ashlar_dataset_open(path, ASHLAR_PARAMS(ashlar_dataset_params, PIXELS), dataset);
}

static void save(const char *path, const char *cells)
{
    ashlar_dataset *draft = NULL;
    OK(ashlar_dataset_create(path, ASHLAR_PARAMS(ashlar_dataset_params, PIXELS), &draft));
    OK(ashlar_store_write(store_of(draft), cells, NULL));
    OK(ashlar_dataset_commit(&draft, 1));
    ashlar_dataset_release(draft);
}

static ashlar_status convert(const char *from, const char *to)
{
    ashlar_dataset *input = NULL, *draft = NULL;
    ashlar_status status = open_pixels(from, &input);
    if (status == ASHLAR_OK)
        status =
            ashlar_dataset_create(to, ASHLAR_PARAMS(ashlar_dataset_params, .like = input), &draft);
    if (status == ASHLAR_OK)
        status = ashlar_store_copy(store_of(draft), store_of(input));
    ashlar_dataset_release(input);
    if (status == ASHLAR_OK)
        status = ashlar_dataset_commit(&draft, 1);
    ashlar_dataset_release(draft);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    char to[32], cells[8];
    snprintf(to, sizeof to, "b%s", names[_i]);
    save(names[_i], "new\0one");
    long nth = 0;
    for (bool hit = true; hit;) {
        save(to, "old\0one");
        int files = scratch_count();
        size_t live_count = heap_live_count();
        heap_fail(++nth);
        ashlar_status status = convert(names[_i], to);
        hit = heap_failed_call();
        heap_fail(0);
        ck_assert(status == ASHLAR_OK || (hit && status == ASHLAR_ERROR_MEMORY));
        ck_assert_uint_eq(heap_live_count(), live_count);
        ck_assert_int_eq(scratch_count(), files);
        ashlar_dataset *result = NULL;
        OK(open_pixels(to, &result));
        OK(ashlar_store_read(store_of(result), cells, NULL));
        ck_assert_mem_eq(cells, status == ASHLAR_OK ? "new\0one" : "old\0one", sizeof cells);
        ashlar_dataset_release(result);
    }
    ck_assert_int_gt(nth, 5);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults in datasets");
    tcase_add_loop_test(scratch_case(suite, "heap"), any_allocation_may_fail, 0, COUNT(names));
    return suite;
}
