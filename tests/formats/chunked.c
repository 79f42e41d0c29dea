/* Zarr, TIFF and HDF5 from C: drafts against a model, many threads, and allocations that fail. */
#include "tests/faults/heap.h"
#include "tests/io/scratch.h"

#include <ashlar/formats.h>

#include <hdf5.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <tiffio.h>

#define READERS 4

static const char *const outputs[] = {"a.zarr:/in/group", "a.tif", "a.h5:/in/group", "v2.zarr:/a"};

typedef struct padded {
    uint8_t tag;
    double mass;
} padded;

/* The cells that a dataset should have, row-major. */
typedef struct model {
    ashlar_shape shape;
    size_t element_bytes;
    uint8_t *cells;
} model;

static size_t count_of(const int64_t *extent)
{
    return (size_t)(extent[0] * extent[1] * extent[2]);
}

static ashlar_box random_box(const ashlar_shape *shape, uint64_t *seed)
{
    ashlar_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] = (int64_t)(test_random(seed) % (uint64_t)shape->extent[axis]);
        box.extent[axis] =
            1 + (int64_t)(test_random(seed) % (uint64_t)(shape->extent[axis] - box.origin[axis]));
    }
    return box;
}

static uint8_t *row_of(const model *wanted, const ashlar_box *box, int64_t row)
{
    int64_t z = box->origin[0] + row / box->extent[1];
    int64_t y = box->origin[1] + row % box->extent[1];
    int64_t cell = (z * wanted->shape.extent[1] + y) * wanted->shape.extent[2] + box->origin[2];
    return wanted->cells + (size_t)cell * wanted->element_bytes;
}

static bool agrees(ashlar_store *store, const model *wanted, const ashlar_box *box)
{
    size_t row_bytes = (size_t)box->extent[2] * wanted->element_bytes;
    uint8_t *got = malloc(count_of(box->extent) * wanted->element_bytes);
    bool same = got && ashlar_store_read(store, got,
                                         ASHLAR_PARAMS(ashlar_transfer_params, .box = box)) == 0;
    for (int64_t row = 0; same && row < box->extent[0] * box->extent[1]; row++)
        same = memcmp(got + (size_t)row * row_bytes, row_of(wanted, box, row), row_bytes) == 0;
    free(got);
    return same;
}

static ashlar_store *store_of(ashlar_dataset *dataset)
{
    ashlar_dataset_info info = {sizeof info};
    OK(ashlar_dataset_describe(dataset, &info));
    return info.store;
}

typedef struct reading {
    const char *path;
    ashlar_store *shared;
    const model *wanted;
    uint64_t seed;
    bool agreed;
} reading;

/* Reads through the store that all share, and through one of its own. */
static void *read_boxes(void *user)
{
    reading *job = user;
    ashlar_dataset *own = NULL;
    ashlar_dataset_info info = {sizeof info};
    job->agreed = ashlar_dataset_open(job->path, NULL, &own) == ASHLAR_OK &&
                  ashlar_dataset_describe(own, &info) == ASHLAR_OK;
    for (int i = 0; job->agreed && i < 6; i++) {
        ashlar_box box = random_box(&job->wanted->shape, &job->seed);
        job->agreed = agrees(i % 2 ? info.store : job->shared, job->wanted, &box);
    }
    ashlar_dataset_release(own);
    return NULL;
}

static void expect_on_many_threads(const char *path, const model *wanted)
{
    ashlar_dataset *dataset = NULL;
    OK(ashlar_dataset_open(path, NULL, &dataset));
    pthread_t threads[READERS];
    reading jobs[READERS];
    for (int i = 0; i < READERS; i++) {
        jobs[i] = (reading){path, store_of(dataset), wanted, (uint64_t)i + 1};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, read_boxes, &jobs[i]), 0);
    }
    for (int i = 0; i < READERS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_msg(jobs[i].agreed, "%s: thread %d", path, i);
    }
    ashlar_dataset_release(dataset);
}

/* Some boxes are zeros, which a Zarr leaves out. */
static void write_random_box(ashlar_store *store, model *wanted, bool is_bool, uint64_t *seed)
{
    ashlar_box box = random_box(&wanted->shape, seed);
    size_t bytes = count_of(box.extent) * wanted->element_bytes;
    uint8_t *cells = test_random_bytes(bytes, test_random(seed));
    uint8_t mask = test_random(seed) % 3 == 0 ? 0 : is_bool ? 1 : 255;
    for (size_t at = 0; at < bytes; at++) {
        size_t within = at % wanted->element_bytes;
        bool is_padding = wanted->element_bytes == sizeof(padded) && within >= 1 &&
                          within < offsetof(padded, mass);
        cells[at] &= is_padding ? 0 : mask;
    }
    OK(ashlar_store_write(store, cells, ASHLAR_PARAMS(ashlar_transfer_params, .box = &box)));
    size_t row_bytes = (size_t)box.extent[2] * wanted->element_bytes;
    for (int64_t row = 0; row < box.extent[0] * box.extent[1]; row++)
        memcpy(row_of(wanted, &box, row), cells + (size_t)row * row_bytes, row_bytes);
    free(cells);
}

static void follow_the_model(const char *path, const ashlar_type *type, ashlar_shape shape)
{
    ashlar_type_info info = {sizeof info};
    OK(ashlar_type_describe(type, &info));
    model wanted = {shape, info.size_bytes,
                    test_allocate(count_of(shape.extent) * info.size_bytes)};
    ashlar_dataset *draft = NULL;
    OK(ashlar_dataset_create(
        path, ASHLAR_PARAMS(ashlar_dataset_params, .type = type, .shape = shape), &draft));
    uint64_t seed = 18;
    for (int step = 0; step < 6; step++) {
        write_random_box(store_of(draft), &wanted, info.kind == ASHLAR_KIND_BOOL, &seed);
        OK(ashlar_store_flush(store_of(draft)));
        ashlar_box box = random_box(&shape, &seed);
        ck_assert_msg(agrees(store_of(draft), &wanted, &box), "%s: step %d", path, step);
    }
    OK(ashlar_dataset_commit(&draft, 1));
    ashlar_dataset_release(draft);
    expect_on_many_threads(path, &wanted);
    free(wanted.cells);
}

/* An array in it has no fill value, so all of its chunks are stored. */
static void make_group_of_version_2(void)
{
    static const char text[] = "{\"zarr_format\": 2}";
    ck_assert_int_eq(mkdir("v2.zarr", 0777), 0);
    scratch_write("v2.zarr/.zgroup", text, strlen(text));
}

START_TEST(a_draft_gives_back_what_was_last_written)
{
    make_group_of_version_2();
    follow_the_model(outputs[_i], ashlar_type_named("u64"), (ashlar_shape){3, {70, 67, 66}});
    follow_the_model(outputs[_i], ashlar_type_named("bool"), (ashlar_shape){3, {3, 600, 501}});
}
END_TEST

START_TEST(a_zarr_draft_gives_back_the_padding_that_it_leaves_out)
{
    const ashlar_type *type = NULL;
    ashlar_field fields[] = {ASHLAR_FIELD(padded, tag, "u8"), ASHLAR_FIELD(padded, mass, "f64")};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = sizeof(padded),
                                        .fields = fields, .field_count = 2),
                          &type));
    ashlar_shape shape = {3, {4, 5, 6}};
    model wanted = {shape, sizeof(padded), test_allocate(count_of(shape.extent) * sizeof(padded))};
    ashlar_dataset *draft = NULL;
    OK(ashlar_dataset_create(
        "a.zarr", ASHLAR_PARAMS(ashlar_dataset_params, .type = type, .shape = shape), &draft));
    for (uint64_t seed = 1, step = 0; step < 9; step++) {
        write_random_box(store_of(draft), &wanted, false, &seed);
        OK(ashlar_store_flush(store_of(draft)));
        ck_assert(agrees(store_of(draft), &wanted, &(ashlar_box){.extent = {4, 5, 6}}));
    }
    ashlar_dataset_release(draft);
    ashlar_type_release(type);
    free(wanted.cells);
    ck_assert_int_eq(scratch_count(), 0);
}
END_TEST

/* Writes 6x40x50 bytes as a compressed TIFF and HDF5, through the libraries themselves. */
static model write_compressed(void)
{
    model wanted = {{3, {6, 40, 50}}, 1, test_random_bytes(6 * 40 * 50, 7)};
    TIFF *tiff = TIFFOpen("packed.tif", "w");
    for (int page = 0; page < 6; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 50);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 40);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 16);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION,
                     "<OME UUID='u'><Image><Pixels DimensionOrder='XYZCT' SizeX='50' SizeY='40' "
                     "SizeZ='6' SizeC='1' SizeT='1' PhysicalSizeX='2'><TiffData><UUID "
                     "FileName='b'>u</UUID></TiffData></Pixels></Image></OME>");
        for (int row = 0; row < 40; row++)
            TIFFWriteScanline(tiff, wanted.cells + (page * 40 + row) * 50, (uint32_t)row, 0);
        ck_assert(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    hid_t file = H5Fcreate("packed.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(3, (hsize_t[]){6, 40, 50}, NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 3, (hsize_t[]){4, 32, 32});
    H5Pset_deflate(creation, 1);
    hid_t set = H5Dcreate2(file, "d", H5T_NATIVE_UINT8, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    ck_assert(H5Dwrite(set, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, wanted.cells) >= 0);
    H5Dclose(set);
    H5Pclose(creation);
    H5Sclose(space);
    H5Fclose(file);
    return wanted;
}

START_TEST(compressed_chunks_decode_on_many_threads)
{
    model wanted = write_compressed();
    expect_on_many_threads("packed.tif", &wanted);
    expect_on_many_threads("packed.h5", &wanted);
    free(wanted.cells);
}
END_TEST

static ashlar_status convert(const char *from, const char *to)
{
    ashlar_dataset *input = NULL;
    ashlar_dataset *output = NULL;
    ashlar_status status = ashlar_dataset_open(from, NULL, &input);
    if (status == ASHLAR_OK)
        status =
            ashlar_dataset_create(to, ASHLAR_PARAMS(ashlar_dataset_params, .like = input), &output);
    if (status == ASHLAR_OK)
        status = ashlar_store_copy(store_of(output), store_of(input));
    if (status == ASHLAR_OK)
        status = ashlar_dataset_commit(&output, 1);
    ashlar_dataset_release(output);
    ashlar_dataset_release(input);
    return status;
}

START_TEST(a_failed_allocation_leaks_nothing_and_leaves_no_output)
{
    static const char *const pairs[][2] = {{"packed.tif", "b.zarr"},
                                           {"a.zarr", "b.h5"},
                                           {"packed.h5", "b.tif"},
                                           {"v2.zarr/a", "v2.zarr:/a"}};
    static const char long_number[] = "{\"seed\": 123456789012345678901234567890}";
    model wanted = write_compressed();
    OK(convert("packed.tif", "a.zarr"));
    make_group_of_version_2();
    OK(convert("packed.tif", "v2.zarr:/a"));
    scratch_write("v2.zarr/a/.zattrs", long_number, strlen(long_number));
    size_t live = heap_live_count();
    int names = scratch_count();
    long nth = 0;
    for (bool hit = true; hit;) {
        heap_fail(++nth);
        ashlar_status status = convert(pairs[_i][0], pairs[_i][1]);
        hit = heap_failed_call();
        heap_fail(0);
        ck_assert_msg(status == ASHLAR_OK || (hit && status == ASHLAR_ERROR_MEMORY), "%ld: %s", nth,
                      ashlar_error_message());
        ck_assert_uint_eq(heap_live_count(), live);
        ck_assert(scratch_count() == names || (status == ASHLAR_OK && scratch_count() == ++names));
        ashlar_dataset *made = NULL;
        if (status == ASHLAR_OK) {
            OK(ashlar_dataset_open(pairs[_i][1], NULL, &made));
            ck_assert(agrees(store_of(made), &wanted, &(ashlar_box){.extent = {6, 40, 50}}));
            ashlar_dataset_release(made);
        }
    }
    ck_assert_int_gt(nth, 10);
    free(wanted.cells);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("chunked");
    TCase *drafts = scratch_case(suite, "drafts");
    tcase_add_loop_test(drafts, a_draft_gives_back_what_was_last_written, 0, COUNT(outputs));
    tcase_add_test(drafts, a_zarr_draft_gives_back_the_padding_that_it_leaves_out);
    tcase_add_test(scratch_case(suite, "threads"), compressed_chunks_decode_on_many_threads);
    tcase_add_loop_test(scratch_case(suite, "faults"),
                        a_failed_allocation_leaks_nothing_and_leaves_no_output, 0, 4);
    return suite;
}
