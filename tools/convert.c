/* `ashlar convert`: copies an array from any format to any other, with no device. */
#include "tools/arrays.h"

static ashlar_status convert(ashlar_dataset **from, int argc, char **argv)
{
    ashlar_dataset_params input = {.struct_size = sizeof input};
    int64_t offset_bytes = 0;
    const option_row options[] = {
        {"shape", "SHAPE", option_shape, &input.shape, "of a raw input, as in 64x64x64"},
        {"type", "TYPE", option_type, &input.type,
         "of a raw input; or f32, or the stored type, of a scaled NIfTI"},
        {"offset", "BYTES", option_count, &offset_bytes, "where a raw input's cells start"},
        {0}};
    const option_usage usage = {
        "IN OUT [options]",
        "Copies an array with its geometry, in bounded memory. OUT's ending chooses its format:\n"
        ".npy .raw .bin .nii .nii.gz .nrrd .nhdr .zarr .tif .tiff .h5 .hdf5. FILE:/PATH names an\n"
        "array in an HDF5 file or a Zarr group. Needs no device.",
        {options},
        .any_operands = true};
    char **operands;
    COMMAND_TRY(options_parse(argc, argv, &usage, &operands));
    if (!operands[0] || !operands[1])
        return COMMAND_WRONG("convert needs IN and OUT; see 'ashlar convert --help'");
    if (operands[2])
        return COMMAND_WRONG("unexpected argument '%s'", operands[2]);
    input.offset_bytes = (uint64_t)offset_bytes;
    COMMAND_TRY(ashlar_dataset_open(operands[0], &input, from));
    return array_convert(*from, operands[1]);
}

int command_convert(int argc, char **argv)
{
    ashlar_dataset *from = NULL;
    int exit_status = command_report(convert(&from, argc, argv));
    ashlar_dataset_release(from);
    return exit_status;
}
