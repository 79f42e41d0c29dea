/* Writes and parses programs' binaries. */
#include "lib/program/binary.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TEXT_BYTES 4096

static const struct {
    const char *letter;
    cl_kernel_arg_address_qualifier space;
} spaces[] = {{"g", CL_KERNEL_ARG_ADDRESS_GLOBAL},
              {"l", CL_KERNEL_ARG_ADDRESS_LOCAL},
              {"c", CL_KERNEL_ARG_ADDRESS_CONSTANT},
              {"p", CL_KERNEL_ARG_ADDRESS_PRIVATE}};

static void add_text(ashlar_text *binary, const char *text)
{
    ashlar_text_add(binary, "%s%c", text, '\0');
}

const char *ash_source_name(const char *reported)
{
    static const char prefix[] = "_cl_";
    return strncmp(reported, prefix, strlen(prefix)) ? reported : reported + strlen(prefix);
}

static ashlar_status describe_parameter(cl_kernel kernel, cl_uint index, ashlar_text *binary)
{
    const cl_kernel_arg_info texts[] = {CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME};
    for (size_t i = 0; i < ASH_COUNT(texts); i++) {
        char text[MAX_TEXT_BYTES] = "";
        ASH_TRY(ash_opencl(clGetKernelArgInfo(kernel, index, texts[i], sizeof text - 1, text, NULL),
                           "clGetKernelArgInfo"));
        add_text(binary, *text ? ash_source_name(text) : "?");
    }
    cl_kernel_arg_address_qualifier space = 0;
    ASH_TRY(ash_opencl(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                          sizeof space, &space, NULL),
                       "clGetKernelArgInfo"));
    size_t row = 0;
    while (row + 1 < ASH_COUNT(spaces) && spaces[row].space != space)
        row++;
    add_text(binary, spaces[row].letter);
    return ASHLAR_OK;
}

static ashlar_status describe_parameters(cl_kernel kernel, ashlar_text *binary)
{
    cl_uint count = 0;
    ASH_TRY(ash_opencl(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
                       "clGetKernelInfo"));
    for (cl_uint i = 0; i < count; i++)
        ASH_TRY(describe_parameter(kernel, i, binary));
    add_text(binary, "");
    return ASHLAR_OK;
}

static ashlar_status describe_kernels(cl_program program, char *names, size_t bytes,
                                      ashlar_text *binary)
{
    ASH_TRY(ash_opencl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL),
                       "clGetProgramInfo"));
    char *rest = NULL;
    for (char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        cl_int code = CL_SUCCESS;
        cl_kernel kernel = clCreateKernel(program, name, &code);
        ASH_TRY(ash_opencl(code, "clCreateKernel"));
        add_text(binary, name);
        ashlar_status status = describe_parameters(kernel, binary);
        clReleaseKernel(kernel);
        ASH_TRY(status);
    }
    add_text(binary, "");
    return ash_text_status(binary);
}

ashlar_status ash_binary_describe(cl_program program, ashlar_text *binary)
{
    size_t bytes = 0;
    ASH_TRY(ash_opencl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes),
                       "clGetProgramInfo"));
    char *names = calloc(bytes + 1, 1);
    if (!names)
        return ASH_FAIL_MEMORY();
    ashlar_status status = describe_kernels(program, names, bytes + 1, binary);
    free(names);
    return status;
}

typedef struct reader {
    char *next;
    size_t left;
    size_t kernel_count;
    size_t parameter_count;
} reader;

static ashlar_status read_text(reader *from, char **text)
{
    const char *end = from->left ? memchr(from->next, '\0', from->left) : NULL;
    if (!end)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "a cached program is cut short");
    size_t bytes = (size_t)(end - from->next) + 1;
    *text = from->next;
    from->next += bytes;
    from->left -= bytes;
    return ASHLAR_OK;
}

static ashlar_status read_space(reader *from, cl_kernel_arg_address_qualifier *space)
{
    char *letter = NULL;
    ASH_TRY(read_text(from, &letter));
    for (size_t row = 0; row < ASH_COUNT(spaces); row++)
        if (strcmp(letter, spaces[row].letter) == 0) {
            *space = spaces[row].space;
            return ASHLAR_OK;
        }
    return ASH_FAIL(ASHLAR_ERROR_FILE, "a cached program has an unknown address space");
}

/* Counts them, and stores them unless `parameters` is NULL. */
static ashlar_status read_parameters(reader *from, ash_parameter *parameters)
{
    for (;; from->parameter_count++) {
        ash_parameter parameter = {0};
        ASH_TRY(read_text(from, &parameter.name));
        if (!*parameter.name)
            return ASHLAR_OK;
        ASH_TRY(read_text(from, &parameter.type_name));
        ASH_TRY(read_space(from, &parameter.space));
        if (parameters)
            parameters[from->parameter_count] = parameter;
    }
}

/* Likewise, unless the binary has no room yet. */
static ashlar_status read_kernels(reader *from, ash_binary *binary)
{
    for (;; from->kernel_count++) {
        char *name = NULL;
        size_t first = from->parameter_count;
        ASH_TRY(read_text(from, &name));
        if (!*name)
            return ASHLAR_OK;
        ASH_TRY(read_parameters(from, binary->parameters));
        if (binary->kernels)
            binary->kernels[from->kernel_count] = (ash_signature){
                name, (cl_uint)(from->parameter_count - first), binary->parameters + first};
    }
}

ashlar_status ash_binary_parse(char *data, size_t bytes, ash_binary *binary)
{
    *binary = (ash_binary){0};
    reader counted = {data, bytes};
    ASH_TRY(read_kernels(&counted, binary));
    *binary = (ash_binary){.kernels = calloc(counted.kernel_count + 1, sizeof *binary->kernels),
                           .kernel_count = counted.kernel_count,
                           .parameters = calloc(counted.parameter_count + 1, sizeof(ash_parameter)),
                           .code = (const unsigned char *)counted.next,
                           .code_bytes = counted.left};
    if (!binary->kernels || !binary->parameters)
        return ASH_FAIL_MEMORY();
    return read_kernels(&(reader){data, bytes}, binary);
}

void ash_binary_clear(ash_binary *binary)
{
    free(binary->kernels);
    free(binary->parameters);
    *binary = (ash_binary){0};
}
