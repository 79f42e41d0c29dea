/* NIfTI-1 and NIfTI-2 headers, through libnifti2.
 *
 * The cells do not go through it: it would hold them all at once, and turn NaN into 0.
 */
#include "tools/volume/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

#include <nifti2_io.h>

#define MAX_AXES 7
#define EXTENSION_FLAG_BYTES 4

typedef struct header {
    union {
        nifti_1_header one;
        nifti_2_header two;
    } as;
    int bytes;
    int version; /* 1 or 2 */
    bool gzip;
} header;

static bool read_header(const char *path, header *head)
{
    *head = (header){0};
    gzFile file = gzopen(path, "rb");
    if (!file)
        return false;
    head->bytes = gzread(file, &head->as, sizeof head->as);
    head->gzip = !gzdirect(file);
    gzclose(file);
    nifti_set_debug_level(0);
    if (head->bytes >= (int)sizeof head->as.one)
        head->version = nifti_header_version((const char *)&head->as, (size_t)head->bytes);
    return head->version == 1 || (head->version == 2 && head->bytes == sizeof head->as.two);
}

bool volume_is_packed_nifti(const char *path)
{
    header head;
    return read_header(path, &head);
}

/* What matters here of a first-version header, in the second's wider fields. */
static nifti_2_header widen(const nifti_1_header *one)
{
    bool in_range = one->vox_offset >= 0 && one->vox_offset < 0x1p60F;
    nifti_2_header two = {.sizeof_hdr = one->sizeof_hdr,
                          .datatype = one->datatype,
                          .vox_offset = in_range ? (int64_t)one->vox_offset : -1,
                          .scl_slope = one->scl_slope,
                          .scl_inter = one->scl_inter};
    memcpy(two.magic, one->magic, sizeof one->magic);
    for (int i = 0; i <= MAX_AXES; i++)
        two.dim[i] = one->dim[i];
    return two;
}

static ashlar_status choose_type(volume_reader *reader, int datatype)
{
    static const struct {
        int datatype;
        const char *name;
    } types[] = {{DT_INT8, "i8"},     {DT_UINT8, "u8"},      {DT_INT16, "i16"},
                 {DT_UINT16, "u16"},  {DT_INT32, "i32"},     {DT_UINT32, "u32"},
                 {DT_INT64, "i64"},   {DT_UINT64, "u64"},    {DT_FLOAT32, "f32"},
                 {DT_FLOAT64, "f64"}, {DT_COMPLEX64, "c64"}, {DT_COMPLEX128, "c128"}};
    for (size_t i = 0; i < COMMAND_COUNT(types); i++)
        if (types[i].datatype == datatype)
            reader->stored = ashlar_type_named(types[i].name);
    if (reader->stored)
        return ASHLAR_OK;
    if (datatype != DT_RGB24 && datatype != DT_RGBA32)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "OpenCL has no type for its datatype %d (%s)",
                            datatype, nifti_datatype_string(datatype));
    const ashlar_type *u8 = ashlar_type_named("u8");
    ashlar_field fields[] = {{"R", u8, 0}, {"G", u8, 1}, {"B", u8, 2}, {"A", u8, 3}};
    size_t count = datatype == DT_RGB24 ? 3 : 4;
    return ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = count,
                                            .fields = fields, .field_count = count),
                              &reader->stored);
}

static ashlar_status interpret(volume_reader *reader, const nifti_2_header *head)
{
    if (head->dim[0] < 1 || head->dim[0] > MAX_AXES)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its header claims %lld axes; NIfTI has 1 to %d",
                            (long long)head->dim[0], MAX_AXES);
    if (head->vox_offset < 0 || head->vox_offset > INT64_C(1) << 60)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its header's vox_offset is out of range");
    reader->shape.rank = (int)head->dim[0];
    for (int axis = 0; axis < reader->shape.rank; axis++)
        reader->shape.extent[axis] = head->dim[axis + 1];
    COMMAND_TRY(choose_type(reader, head->datatype));
    reader->slope = head->scl_slope;
    reader->intercept = head->scl_inter;
    reader->scaled = volume_type_info(reader->stored).kind != ASHLAR_KIND_STRUCT &&
                     isfinite(reader->slope) && reader->slope != 0 &&
                     (reader->slope != 1 || reader->intercept != 0);
    if (reader->scaled && !isfinite(reader->intercept))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its header has a slope, but an intercept of %g",
                            reader->intercept);
    return ASHLAR_OK;
}

static ashlar_status attach(volume_reader *reader, const char *path, bool gzip,
                            int64_t offset_bytes)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot open %s: %s", path, strerror(errno));
    ashlar_status status = volume_attach(reader, descriptor, gzip, 0, (uint64_t)offset_bytes);
    close(descriptor);
    return status;
}

ashlar_status volume_open_nifti(volume_reader *reader, const char *path, bool cells)
{
    (void)cells;
    header head;
    if (!read_header(path, &head))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its NIfTI header is truncated or damaged");
    int32_t own_bytes = head.version == 1 ? sizeof head.as.one : sizeof head.as.two;
    reader->swapped = head.as.one.sizeof_hdr != own_bytes;
    if (reader->swapped)
        swap_nifti_header(&head.as, head.version);
    nifti_2_header wide = head.version == 1 ? widen(&head.as.one) : head.as.two;
    COMMAND_TRY(interpret(reader, &wide));
    if (NIFTI_ONEFILE(wide)) {
        int64_t least_bytes = own_bytes + EXTENSION_FLAG_BYTES;
        return attach(reader, path, head.gzip,
                      wide.vox_offset > least_bytes ? wide.vox_offset : least_bytes);
    }
    char *image = nifti_findimgname(path, NIFTI_FTYPE_NIFTI1_2);
    /* Where there is no .img file, libnifti2 settles for a .nii file of the same name. */
    const char *extension = image ? nifti_find_file_extension(image) : NULL;
    if (!extension || strncasecmp(extension, ".img", 4) != 0) {
        free(image);
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "it is a header alone, with no .img file beside it");
    }
    ashlar_status status = attach(reader, image, nifti_is_gzfile(image), wide.vox_offset);
    free(image);
    return status;
}
