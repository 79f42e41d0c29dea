/* Telling a file's format, and handing it to its reader. */
#include "tools/volume/volume.h"

#include "tools/volume/reader.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NIFTI_1_MAGIC_OFFSET 344
#define NIFTI_2_MAGIC_OFFSET 4

typedef enum file_format { NPY, RAW, NIFTI, NRRD } file_format;

static const char *const format_names[] = {"npy", "raw", "NIfTI", "NRRD"};

static bool ends_with(const char *path, const char *ending)
{
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

static bool is_packed_nifti(const char *path)
{
#ifdef HAVE_NIFTI
    if (volume_is_packed_nifti(path))
        return true;
#endif
    return ends_with(path, ".nii.gz");
}

static bool is_nifti_magic(const char *magic, char version)
{
    return magic[0] == 'n' && (magic[1] == '+' || magic[1] == 'i') && magic[2] == version &&
           !magic[3];
}

/* What cannot be told is left to the library, which says what is wrong with it. */
static file_format format_of(const char *path, const ashlar_array_params *params)
{
    if (ends_with(path, ".raw"))
        return RAW;
    char start[NIFTI_1_MAGIC_OFFSET + 4] = "";
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return NPY;
    ssize_t bytes = pread(descriptor, start, sizeof start, 0);
    close(descriptor);
    if (bytes < 0 || memcmp(start, "\x93NUMPY", 6) == 0)
        return NPY;
    if (memcmp(start, "NRRD0", 5) == 0)
        return NRRD;
    if (is_nifti_magic(start + NIFTI_1_MAGIC_OFFSET, '1') ||
        is_nifti_magic(start + NIFTI_2_MAGIC_OFFSET, '2') ||
        (memcmp(start, "\x1f\x8b", 2) == 0 && is_packed_nifti(path)) || ends_with(path, ".nii"))
        return NIFTI;
    return params->type && params->shape.rank ? RAW : NPY;
}

/* One call's wishes: to describe the volume, to make an array of it, or to fill one. */
typedef struct request {
    const char *path;
    file_format format;
    ashlar_array_params params;
    ashlar_file_info *info;
    ashlar_context *context;
    ashlar_array *array;
} request;

static request start_request(const char *path, const ashlar_array_params *params)
{
    request asked = {path, .params = params ? *params : (ashlar_array_params){sizeof *params}};
    asked.format = format_of(path, &asked.params);
    return asked;
}

static ashlar_file_params library_params(const request *asked, bool map)
{
    return (ashlar_file_params){sizeof(ashlar_file_params), asked->format == RAW, map};
}

#if defined HAVE_NIFTI || defined HAVE_TEEM

static ashlar_status serve(volume_reader *reader, request *asked)
{
    COMMAND_TRY(volume_match(reader, &asked->params));
    if (asked->info) {
        *asked->info = (ashlar_file_info){sizeof *asked->info, asked->params.type, reader->shape,
                                          "linear:order=F"};
        if (asked->params.type == reader->stored)
            reader->stored = NULL; /* now the caller's to release */
        return ASHLAR_OK;
    }
    if (asked->context)
        COMMAND_TRY(ashlar_array_create(asked->context, &asked->params, &asked->array));
    return volume_upload(reader, asked->array);
}

static ashlar_status read_with(ashlar_status (*open_reader)(volume_reader *, const char *, bool),
                               request *asked)
{
    volume_reader reader = {0};
    ashlar_status status = open_reader(&reader, asked->path, !asked->info);
    if (status == ASHLAR_OK)
        status = serve(&reader, asked);
    volume_close(&reader);
    return status;
}

#endif

static ashlar_status dispatch(request *asked)
{
#ifdef HAVE_NIFTI
    if (asked->format == NIFTI)
        return read_with(volume_open_nifti, asked);
#endif
#ifdef HAVE_TEEM
    if (asked->format == NRRD)
        return read_with(volume_open_nrrd, asked);
#endif
    return COMMAND_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "it is a %s file, and this ashlar was built without %s",
                        format_names[asked->format], asked->format == NIFTI ? "libnifti2" : "Teem");
}

static ashlar_status read_other_format(request *asked)
{
    ashlar_status status = dispatch(asked);
    if (status == ASHLAR_OK)
        return ASHLAR_OK;
    ashlar_fail(status, "%s: %s", asked->path, ashlar_error_message());
    if (asked->context) {
        ashlar_array_release(asked->array);
        asked->array = NULL;
    }
    return status;
}

ashlar_status volume_describe(const char *path, const ashlar_array_params *params,
                              ashlar_file_info *info, const char **format)
{
    request asked = start_request(path, params);
    asked.info = info;
    *format = format_names[asked.format];
    ashlar_file_params file = library_params(&asked, false);
    return asked.format <= RAW ? ashlar_file_describe(path, params, &file, info)
                               : read_other_format(&asked);
}

ashlar_status volume_load(ashlar_context *context, const char *path,
                          const ashlar_array_params *params, bool map, ashlar_array **array)
{
    request asked = start_request(path, params);
    ashlar_file_params file = library_params(&asked, map);
    if (asked.format <= RAW)
        return ashlar_file_load(context, path, params, &file, array);
    *array = NULL;
    if (map)
        return COMMAND_FAIL(ASHLAR_ERROR_UNSUPPORTED, "%s: a %s file cannot be mapped", path,
                            format_names[asked.format]);
    asked.context = context;
    ashlar_status status = read_other_format(&asked);
    *array = asked.array;
    return status;
}

ashlar_status volume_read(ashlar_array *array, const char *path)
{
    ashlar_array_info info = {sizeof info};
    COMMAND_TRY(ashlar_array_describe(array, &info));
    request asked = start_request(
        path, ASHLAR_PARAMS(ashlar_array_params, .type = info.type, .shape = info.shape));
    asked.array = array;
    ashlar_file_params file = library_params(&asked, false);
    return asked.format <= RAW ? ashlar_file_read(array, path, &file) : read_other_format(&asked);
}

ashlar_status volume_output_params(const char *path, ashlar_file_params *params)
{
    static const char *const unwritten[] = {".nii",  ".gz",   ".hdr", ".img", ".nrrd",
                                            ".nhdr", ".npz",  ".h5",  ".mat", ".png",
                                            ".tif",  ".tiff", ".csv", ".txt"};
    for (size_t i = 0; i < COMMAND_COUNT(unwritten); i++)
        if (ends_with(path, unwritten[i]))
            return COMMAND_WRONG("%s: outputs are .npy files, or raw if named .raw or .bin; %s "
                                 "cannot be written",
                                 path, unwritten[i]);
    *params =
        (ashlar_file_params){sizeof *params, ends_with(path, ".raw") || ends_with(path, ".bin")};
    return ASHLAR_OK;
}
