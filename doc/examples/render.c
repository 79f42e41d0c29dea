/* A volume renderer: draws a .npy scan as a PNG with the kernels in render.cl. */
#include <ashlar.h>

#include <float.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_SIDE 512 /* pixels */

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "render: %s\n", ashlar_error_message());
        exit(1);
    }
}

/* Runs a kernel that writes a new array, args[0], and gives that array's cells. */
static void *compute(ashlar_context *context, const ashlar_kernel_params *source,
                     const ashlar_array_params *result, ashlar_arg *args, size_t arg_count)
{
    ashlar_kernel *kernel;
    ashlar_array_info info = {.struct_size = sizeof info};
    check(ashlar_kernel_create(context, source, &kernel));
    check(ashlar_array_create(context, result, &args[0].array));
    check(ashlar_array_describe(args[0].array, &info));
    check(ashlar_launch(
        kernel, ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = arg_count), NULL));
    void *cells = malloc(info.storage_bytes);
    if (!cells)
        check(ashlar_fail(ASHLAR_ERROR_MEMORY, "out of memory"));
    check(ashlar_download(args[0].array, cells, NULL, NULL));
    ashlar_array_release(args[0].array);
    ashlar_kernel_release(kernel);
    return cells;
}

static float find_peak(const char *path, ashlar_array *volume, const ashlar_array_info *scan)
{
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("peaks", NULL, .access = ASHLAR_WRITE),
                         ASHLAR_ARRAY_ARG("volume", volume, .access = ASHLAR_READ)};
    int64_t slices = scan->shape.extent[0];
    float *peaks = compute(scan->context,
                           ASHLAR_PARAMS(ashlar_kernel_params, .path = path, .name = "find_peaks"),
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"),
                                         .shape = {1, {slices}}),
                           args, 2);
    float peak = FLT_MIN;
    for (int64_t z = 0; z < slices; z++)
        peak = peaks[z] > peak ? peaks[z] : peak;
    free(peaks);
    return peak;
}

/* A picture in about the volume's proportions. */
static png_image frame(const int64_t *extent)
{
    int64_t height = extent[0], width = (extent[1] > extent[2] ? extent[1] : extent[2]) * 3 / 2;
    int64_t longest = height > width ? height : width;
    return (png_image){.version = PNG_IMAGE_VERSION,
                       .format = PNG_FORMAT_RGBA,
                       .width = (png_uint_32)((width * LONGEST_SIDE + longest - 1) / longest),
                       .height = (png_uint_32)((height * LONGEST_SIDE + longest - 1) / longest)};
}

int main(int argc, char **argv)
{
    char *end = "";
    float degrees = argc > 5 ? strtof(argv[5], &end) : 30;
    if (argc < 4 || argc > 6 || *end || !(degrees >= -360 && degrees <= 360)) {
        fprintf(stderr, "Usage: %s render.cl SCAN.npy PICTURE.png [LAYOUT [DEGREES]]\n", argv[0]);
        return 2;
    }
    const char *layout = argc > 4 ? argv[4] : "brick:4";
    ashlar_context *context;
    ashlar_array *volume;
    ashlar_array_info scan = {.struct_size = sizeof scan};
    check(ashlar_context_create(NULL, &context));
    check(ashlar_file_load(context, argv[2], ASHLAR_PARAMS(ashlar_array_params, .layout = layout),
                           NULL, &volume));
    check(ashlar_array_describe(volume, &scan));
    if (scan.shape.rank != 3 || !scan.shard_count)
        check(ashlar_fail(ASHLAR_ERROR_FILE, "%s is empty, or its axes are not three", argv[2]));

    float peak = find_peak(argv[1], volume, &scan);
    png_image picture = frame(scan.shape.extent);
    ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("image", NULL, .access = ASHLAR_WRITE),
        ASHLAR_ARRAY_ARG("volume", volume, .access = ASHLAR_READ, .boundary = ASHLAR_CONSTANT),
        ASHLAR_VALUE_ARG("peak", "f32", &peak), ASHLAR_VALUE_ARG("degrees", "f32", &degrees)};
    void *pixels =
        compute(context, ASHLAR_PARAMS(ashlar_kernel_params, .path = argv[1], .name = "cast"),
                ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8x4"),
                              .shape = {2, {picture.height, picture.width}}),
                args, 4);
    if (!png_image_write_to_file(&picture, argv[3], 0, pixels, 0, NULL))
        check(ashlar_fail(ASHLAR_ERROR_FILE, "%s: %s", argv[3], picture.message));
    free(pixels);
    ashlar_context_release(context);
    return 0;
}
