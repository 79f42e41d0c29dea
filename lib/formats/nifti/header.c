/* NIfTI's two versions of a header, and its types. */
#include "lib/formats/nifti/header.h"

#include <string.h>

/* What both versions have under one name, with its type in the first. */
/* clang-format off */
#define NUMBERS(X) \
    X(int, sizeof_hdr) X(char, dim_info) X(float, intent_p1) X(float, intent_p2) \
    X(float, intent_p3) X(short, intent_code) X(short, datatype) X(short, bitpix) \
    X(short, slice_start) X(short, slice_end) X(char, slice_code) X(float, slice_duration) \
    X(float, scl_slope) X(float, scl_inter) X(float, cal_min) X(float, cal_max) \
    X(char, xyzt_units) X(float, toffset) X(short, qform_code) X(short, sform_code) \
    X(float, quatern_b) X(float, quatern_c) X(float, quatern_d) \
    X(float, qoffset_x) X(float, qoffset_y) X(float, qoffset_z)
#define ROWS(X) \
    X(short, dim) X(float, pixdim) X(float, srow_x) X(float, srow_y) X(float, srow_z) \
    X(char, descrip) X(char, aux_file) X(char, intent_name)
/* clang-format on */

#define WIDEN(type, name) two.name = one->name;
#define WIDEN_ROW(type, name) \
    for (size_t i = 0; i < ASHF_COUNT(one->name); i++) \
        two.name[i] = one->name[i];
#define NARROW(type, name) one.name = (type)two->name;
#define NARROW_ROW(type, name) \
    for (size_t i = 0; i < ASHF_COUNT(one.name); i++) \
        one.name[i] = (type)two->name[i];

nifti_2_header ashf_nifti_widen(const nifti_1_header *one)
{
    bool in_range = one->vox_offset >= 0 && one->vox_offset < 0x1p60F;
    nifti_2_header two = {.vox_offset = in_range ? (int64_t)one->vox_offset : -1};
    NUMBERS(WIDEN) /* NOLINT(bugprone-signed-char-misuse): the codes are all below 128 */
    ROWS(WIDEN_ROW)
    memcpy(two.magic, one->magic, sizeof one->magic);
    return two;
}

nifti_1_header ashf_nifti_narrow(const nifti_2_header *two)
{
    nifti_1_header one = {.vox_offset = (float)two->vox_offset};
    NUMBERS(NARROW)
    ROWS(NARROW_ROW)
    memcpy(one.magic, two->magic, sizeof one.magic);
    return one;
}

/* NIfTI has no bool, which is therefore written as `u8`. */
static const struct {
    int datatype;
    const char *name;
} types[] = {{DT_INT8, "i8"},     {DT_UINT8, "u8"},      {DT_INT16, "i16"},
             {DT_UINT16, "u16"},  {DT_INT32, "i32"},     {DT_UINT32, "u32"},
             {DT_INT64, "i64"},   {DT_UINT64, "u64"},    {DT_FLOAT32, "f32"},
             {DT_FLOAT64, "f64"}, {DT_COMPLEX64, "c64"}, {DT_COMPLEX128, "c128"},
             {DT_UINT8, "bool"}};

static const char *const colours[] = {"R", "G", "B", "A"};

ashlar_status ashf_nifti_type(int datatype, const ashlar_type **type)
{
    for (size_t i = 0; i < ASHF_COUNT(types); i++) {
        if (types[i].datatype == datatype) {
            *type = ashlar_type_named(types[i].name);
            return ASHLAR_OK;
        }
    }
    if (datatype != DT_RGB24 && datatype != DT_RGBA32)
        return ASHF_BAD_FILE("OpenCL has no type for its datatype %d (%s)", datatype,
                             nifti_datatype_string(datatype));
    ashlar_field fields[ASHF_COUNT(colours)];
    size_t count = datatype == DT_RGB24 ? 3 : 4;
    for (size_t i = 0; i < count; i++)
        fields[i] = (ashlar_field){colours[i], ashlar_type_named("u8"), i};
    return ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = count,
                                            .fields = fields, .field_count = count),
                              type);
}

int ashf_nifti_datatype(const ashlar_type *type)
{
    for (size_t i = 0; i < ASHF_COUNT(types); i++)
        if (type == ashlar_type_named(types[i].name))
            return types[i].datatype;
    ashlar_type_info info = ashf_type_info(type);
    if (info.size_bytes != info.field_count || info.field_count < 3 || info.field_count > 4)
        return DT_UNKNOWN;
    for (size_t i = 0; i < info.field_count; i++)
        if (strcmp(info.fields[i].name, colours[i]) != 0 ||
            info.fields[i].type != ashlar_type_named("u8"))
            return DT_UNKNOWN;
    return info.field_count == 3 ? DT_RGB24 : DT_RGBA32;
}
