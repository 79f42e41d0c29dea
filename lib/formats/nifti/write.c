/* Writing .nii and .nii.gz files. */
#include "lib/formats/nifti/header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SLAB_BYTES ((size_t)4 << 20)

typedef struct file_start {
    char data[sizeof(nifti_2_header) + ASHF_NIFTI_EXTENSION_FLAG_BYTES];
    size_t bytes;
    const char *lost;
} file_start;

/* An input's header, less what spoke of its values. */
static nifti_2_header inherit(const ashf_output *output)
{
    nifti_2_header header;
    memcpy(&header, output->header, sizeof header);
    header.cal_min = header.cal_max = 0;
    if (header.datatype != ashf_nifti_datatype(output->type) ||
        header.dim[0] != output->shape.rank) {
        header.intent_code = 0;
        header.intent_p1 = header.intent_p2 = header.intent_p3 = 0;
        memset(header.intent_name, 0, sizeof header.intent_name);
    }
    return header;
}

static file_start make_start(const ashf_output *output)
{
    file_start start = {0};
    nifti_2_header header = {.pixdim = {1, 1, 1, 1, 1, 1, 1, 1}};
    if (output->header)
        header = inherit(output);
    else
        start.lost = ashf_nifti_set_geometry(&header, &output->geometry, output->shape.rank);
    bool wide = header.sizeof_hdr == sizeof header;
    header.dim[0] = output->shape.rank;
    for (int axis = 0; axis < ASHF_NIFTI_AXES; axis++) {
        header.dim[axis + 1] = axis < output->shape.rank ? output->shape.extent[axis] : 1;
        wide |= header.dim[axis + 1] > INT16_MAX;
    }
    header.datatype = (int16_t)ashf_nifti_datatype(output->type);
    header.bitpix = (int16_t)(8 * ashf_type_info(output->type).size_bytes);
    header.scl_slope = output->slope != 0 ? output->slope : 1;
    header.scl_inter = output->slope != 0 ? output->intercept : 0;
    header.sizeof_hdr = wide ? sizeof header : sizeof(nifti_1_header);
    start.bytes = (size_t)header.sizeof_hdr + ASHF_NIFTI_EXTENSION_FLAG_BYTES;
    header.vox_offset = (int64_t)start.bytes;
    memcpy(header.magic, wide ? "n+2\0\r\n\032\n" : "n+1\0\0\0\0", sizeof header.magic);
    nifti_1_header narrow = ashf_nifti_narrow(&header);
    memcpy(start.data, wide ? (void *)&header : &narrow, (size_t)header.sizeof_hdr);
    return start;
}

static ashlar_status check(const ashf_output *output)
{
    ashlar_type_info type = ashf_type_info(output->type);
    if (ashf_nifti_datatype(output->type) == DT_UNKNOWN)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "NIfTI cannot hold %s; use .npy, .zarr or .h5",
                         type.field_count ? "structs other than of u8 R, G, B and A" : type.name);
    if (output->shape.rank > ASHF_NIFTI_AXES)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "it would have %d axes, and NIfTI can have %d",
                         output->shape.rank, ASHF_NIFTI_AXES);
    const char *lost = make_start(output).lost;
    if (lost)
        ashf_warn(output, "%s", lost);
    return ASHLAR_OK;
}

static ashlar_status create(const ashf_output *output, ashf_array *array)
{
    file_start start = make_start(output);
    return ashf_create_plain(output, start.data, start.bytes, array);
}

static ashlar_status pack(gzFile file, const void *data, size_t bytes)
{
    return gzfwrite(data, 1, bytes, file) == bytes ? ASHLAR_OK
                                                   : ashf_fail_system(errno, "write it");
}

/* A slab has all of the axes before one, some of that one, and one cell of those after it. */
static ashlar_status pack_cells(gzFile file, const ashf_output *output, ashlar_store *cells,
                                char *slab)
{
    const ashlar_shape *shape = &output->shape;
    ashlar_box box = {0};
    ashlar_transfer_params params = {sizeof params, &box};
    int64_t pitch_bytes = (int64_t)ashf_type_info(output->type).size_bytes;
    int cut = 0;
    for (; cut < shape->rank - 1 && shape->extent[cut] <= (int64_t)SLAB_BYTES / pitch_bytes;
         cut++) {
        params.pitch_bytes[cut] = pitch_bytes;
        pitch_bytes *= box.extent[cut] = shape->extent[cut];
    }
    params.pitch_bytes[cut] = pitch_bytes;
    for (int axis = cut + 1; axis < shape->rank; axis++)
        box.extent[axis] = 1;
    for (int axis = cut; axis < shape->rank;) {
        int64_t left = shape->extent[cut] - box.origin[cut];
        int64_t most = (int64_t)SLAB_BYTES / pitch_bytes;
        box.extent[cut] = left < most ? left : most;
        ASHF_TRY(ashlar_store_read(cells, slab, &params));
        ASHF_TRY(pack(file, slab, (size_t)(box.extent[cut] * pitch_bytes)));
        for (axis = cut; axis < shape->rank; box.origin[axis++] = 0) {
            box.origin[axis] += box.extent[axis];
            if (box.origin[axis] < shape->extent[axis])
                break;
        }
    }
    return ASHLAR_OK;
}

static ashlar_status pack_all(gzFile file, const ashf_output *output, ashlar_store *cells)
{
    file_start start = make_start(output);
    uint64_t bytes = 0;
    ASHF_TRY(ashf_count_bytes(&output->shape, 1, &bytes));
    ASHF_TRY(pack(file, start.data, start.bytes));
    char *slab = malloc(SLAB_BYTES);
    if (!slab)
        return ASHF_NO_MEMORY();
    ashlar_status status = bytes ? pack_cells(file, output, cells, slab) : ASHLAR_OK;
    free(slab);
    return status;
}

/* The fastest level, as in nibabel: the others gain little on scans. */
static ashlar_status save(const ashf_output *output, ashlar_store *cells)
{
    gzFile file = gzopen(output->draft, "wb1e");
    if (!file)
        return ashf_fail_system(errno, "write it");
    ashlar_status status = pack_all(file, output, cells);
    if (gzclose(file) != Z_OK && status == ASHLAR_OK)
        return ashf_fail_system(errno, "write it");
    return status;
}

const ashf_format ashf_nifti = {.open = ashf_nifti_open, .check = check, .create = create};
const ashf_format ashf_nifti_gzip = {
    .open = ashf_nifti_open, .check = check, .save = save, .column_major = true};
