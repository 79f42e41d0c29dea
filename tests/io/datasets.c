/* libashlar-formats from C. What the files hold is checked against other readers in outputs.py. */
#include "tests/io/scratch.h"

#include <ashlar/formats.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIX_BYTES .type = ashlar_type_named("u8"), .shape = {2, {2, 3}}
#define PARAMS(...) ASHLAR_PARAMS(ashlar_dataset_params, __VA_ARGS__)

static const char *const names[] = {
    "a.npy",
#ifdef HAVE_NIFTI
    "a.nii",   "a.nii.gz",
#endif
#ifdef HAVE_NRRD
    "a.nrrd",  "a.nhdr",
#endif
#ifdef HAVE_ZARR
    "a.zarr",  "g.zarr:/in/here",
#endif
#ifdef HAVE_TIFF
    "a.tif",
#endif
#ifdef HAVE_HDF5
    "a.h5:/x",
#endif
};

static ashlar_dataset_info describe(ashlar_dataset *dataset)
{
    ashlar_dataset_info info = {sizeof info};
    OK(ashlar_dataset_describe(dataset, &info));
    return info;
}

static ashlar_dataset *draft(const char *path, const char *cells)
{
    ashlar_dataset *dataset = NULL;
    OK(ashlar_dataset_create(path, PARAMS(SIX_BYTES), &dataset));
    OK(ashlar_store_write(describe(dataset).store, cells, NULL));
    return dataset;
}

static void save(const char *path, const char *cells)
{
    ashlar_dataset *dataset = draft(path, cells);
    OK(ashlar_dataset_commit(&dataset, 1));
    ashlar_dataset_release(dataset);
}

static void expect(const char *path, const char *cells)
{
    ashlar_dataset *dataset = NULL;
    char got[6];
    OK(ashlar_dataset_open(path, PARAMS(SIX_BYTES), &dataset));
    ashlar_store *store = describe(dataset).store;
    OK(ashlar_store_read(store, got, NULL));
    ck_assert_mem_eq(got, cells, sizeof got);
    OK(ashlar_store_read(store, got,
                         ASHLAR_PARAMS(ashlar_transfer_params, &(ashlar_box){{1, 1}, {1, 2}})));
    ck_assert_mem_eq(got, cells + 4, 2);
    ashlar_dataset_release(dataset);
}

START_TEST(a_draft_replaces_its_file_only_when_committed)
{
    ashlar_dataset_release(draft(names[_i], "first."));
    ck_assert_int_eq(scratch_count(), 0);
    save(names[_i], "first.");
    int files = scratch_count();
    ashlar_dataset *second = draft(names[_i], "second");
    expect(names[_i], "first.");
    OK(ashlar_dataset_commit(&second, 1));
    expect(names[_i], "second");
    REFUSED(ashlar_dataset_commit(&second, 1), ASHLAR_ERROR_STATE, "twice");
    REFUSED(ashlar_store_write(describe(second).store, "third.", NULL), ASHLAR_ERROR_STATE,
            "committed");
    ashlar_dataset_release(second);
    ck_assert_int_eq(scratch_count(), files);
}

START_TEST(no_file_is_replaced_until_all_are_written)
{
    save(names[_i], "first.");
    int files = scratch_count();
    ashlar_dataset *drafts[] = {draft(names[_i], "second"), draft("/dev/full", "second")};
    REFUSED(ashlar_dataset_commit(drafts, 2), ASHLAR_ERROR_FILE, "/dev/full: cannot write");
    ashlar_dataset_release(drafts[0]);
    ashlar_dataset_release(drafts[1]);
    expect(names[_i], "first.");
    ck_assert_int_eq(scratch_count(), files);
}

START_TEST(a_full_disk_leaves_the_former_file)
{
    save(names[_i], "first.");
    int files = scratch_count();
    size_t bytes = 1 << 20;
    void *noise = test_random_bytes(bytes, 1);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes / 16, limit.rlim_max});
    ashlar_dataset *large = NULL;
    ashlar_status status = ashlar_dataset_create(
        names[_i], PARAMS(ashlar_type_named("u8"), {2, {1024, 1024}}), &large);
    ashlar_dataset_info info = {sizeof info};
    status = status ? status : ashlar_dataset_describe(large, &info);
    status = status ? status : ashlar_store_write(info.store, noise, NULL);
    status = status ? status : ashlar_dataset_commit(&large, 1);
    setrlimit(RLIMIT_FSIZE, &limit);
    REFUSED(status, ASHLAR_ERROR_FILE, names[_i]);
    ashlar_dataset_release(large);
    expect(names[_i], "first.");
    ck_assert_int_eq(scratch_count(), files);
    free(noise);
}

START_TEST(an_array_is_loaded_into_a_layout_and_saved_from_it)
{
    ashlar_context *context = test_context(NULL);
    ashlar_dataset *dataset = NULL;
    ashlar_array *loaded = NULL, *stored = NULL, *reversed = NULL;
    save(names[_i], "abcdef");
    OK(ashlar_dataset_open(names[_i], NULL, &dataset));
    OK(ashlar_dataset_load(dataset, context, ASHLAR_PARAMS(ashlar_array_params, .layout = "morton"),
                           &loaded));
    OK(ashlar_array_create(
        context, ASHLAR_PARAMS(ashlar_array_params, .store = describe(dataset).store), &stored));
    ashlar_dataset_release(dataset);
    OK(ashlar_array_view(stored, ASHLAR_PARAMS(ashlar_view_params, .step = {1, -1}), &reversed));
    OK(ashlar_dataset_save(reversed, names[_i], NULL));
    expect(names[_i], "cbafed");
    OK(ashlar_dataset_save(loaded, names[_i], NULL));
    expect(names[_i], "abcdef");
    ashlar_context_release(context);
}

START_TEST(a_geometry_is_kept)
{
    const ashlar_geometry geometry = {
        {{"x", "micrometer", 0.25, 0, {0, -1, 0}}, {"y", "micrometer", 3, 0, {1, 0, 0}}},
        ASHLAR_SPACE_RAS,
        {1, 2, 3}};
    ashlar_dataset *dataset = NULL;
    OK(ashlar_dataset_create(names[_i], PARAMS(SIX_BYTES, .geometry = &geometry), &dataset));
    OK(ashlar_dataset_commit(&dataset, 1));
    ashlar_dataset_release(dataset);
    OK(ashlar_dataset_open(names[_i], NULL, &dataset));
    const ashlar_geometry *got = describe(dataset).geometry;
    if (strstr(names[_i], ".npy")) {
        ck_assert_ptr_null(got);
    } else if (!strstr(names[_i], ".tif")) {
        ck_assert_mem_eq(got->origin, geometry.origin, sizeof got->origin);
        for (int axis = 0; axis < 2; axis++) {
            ck_assert_str_eq(got->axes[axis].unit, "micrometer");
            ck_assert(got->axes[axis].spacing == geometry.axes[axis].spacing);
            ck_assert(got->axes[axis].direction[1] == geometry.axes[axis].direction[1]);
        }
    }
    ashlar_dataset_release(dataset);
}

START_TEST(a_colon_in_a_folders_name_is_no_path)
{
    ashlar_dataset *dataset = NULL;
    ck_assert_int_eq(mkdir("run.h5:", 0777), 0);
    save("run.h5:/a.npy", "abcdef");
    expect("run.h5:/a.npy", "abcdef");
    ck_assert_int_eq(rename("run.h5:/a.npy", "a.npy") + rmdir("run.h5:"), 0);
    REFUSED(ashlar_dataset_open("a.npy:/x", NULL, &dataset), ASHLAR_ERROR_ARGUMENT, "one array");
    REFUSED(ashlar_dataset_create("a.zarr:/../b", PARAMS(SIX_BYTES), &dataset),
            ASHLAR_ERROR_ARGUMENT, "..");
    REFUSED(ashlar_dataset_open("a.npy", PARAMS(.format = "gif"), &dataset), ASHLAR_ERROR_ARGUMENT,
            "no format 'gif'");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("datasets");
    TCase *tests = scratch_case(suite, "datasets");
    int count = COUNT(names);
    tcase_add_loop_test(tests, a_draft_replaces_its_file_only_when_committed, 0, count);
    if (access("/dev/full", W_OK) == 0)
        tcase_add_loop_test(tests, no_file_is_replaced_until_all_are_written, 0, count);
    tcase_add_loop_test(tests, a_full_disk_leaves_the_former_file, 0, count);
    tcase_add_loop_test(tests, an_array_is_loaded_into_a_layout_and_saved_from_it, 0, count);
    tcase_add_loop_test(tests, a_geometry_is_kept, 0, count);
    tcase_add_test(tests, a_colon_in_a_folders_name_is_no_path);
    return suite;
}
