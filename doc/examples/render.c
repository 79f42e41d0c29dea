/* A volume renderer: draws a .npy scan as a PNG with the kernel in render.cl. */
#include <ashlar.h>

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

    double peak;
    check(ashlar_query_number(volume, ASHLAR_MAX, "fmax((float)it, FLT_MIN)", &peak));
    png_image picture = frame(scan.shape.extent);
    ashlar_kernel *cast;
    ashlar_array *image;
    check(
        ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .path = argv[1]), &cast));
    check(ashlar_array_create(context,
                              ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8x4"),
                                            .shape = {2, {picture.height, picture.width}}),
                              &image));
    check(ASHLAR_LAUNCH(cast, ASHLAR_ARG("image", image),
                        ASHLAR_ARG("volume", volume, .boundary = ASHLAR_CONSTANT),
                        ASHLAR_ARG("peak", peak), ASHLAR_ARG("degrees", degrees)));
    static unsigned char pixels[LONGEST_SIDE * LONGEST_SIDE][4];
    check(ashlar_download(image, pixels, NULL, NULL));
    if (!png_image_write_to_file(&picture, argv[3], 0, pixels, 0, NULL))
        check(ashlar_fail(ASHLAR_ERROR_FILE, "%s: %s", argv[3], picture.message));
    ashlar_context_release(context);
    return 0;
}
