/* Arguments that are no arrays. */
#include "lib/launch/value.h"

#include "lib/launch/value_type.h"

#include <string.h>

size_t ash_argument_bytes(const ashlar_type *type)
{
    return ash_type_is_half(type) ? 2 * type->size_bytes : type->size_bytes;
}

void ash_argument_write(const ashlar_type *type, const void *element, void *argument)
{
    memset(argument, 0, ash_argument_bytes(type));
    if (element && !ash_type_is_half(type))
        ash_type_settle_bools(type, memcpy(argument, element, type->size_bytes));
    for (size_t i = 0; element && ash_type_is_half(type) && i < (size_t)type->components; i++) {
        uint16_t bits;
        memcpy(&bits, (const char *)element + i * sizeof bits, sizeof bits);
        memcpy((char *)argument + i * sizeof(float), &(float){ash_half_to_float(bits)},
               sizeof(float));
    }
}

size_t ash_value_max_bytes(const ashlar_arg *arg)
{
    return arg->type ? ash_argument_bytes(arg->type) : sizeof(cl_mem);
}

ashlar_status ash_value_read(const ashlar_arg *arg, void *room, ash_value *value)
{
    if (!!arg->value + !!arg->local_bytes + !!arg->cl_buffer != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "argument '%s' must have just one of array, value, local_bytes and "
                        "cl_buffer",
                        arg->name);
    *value = (ash_value){.space = CL_KERNEL_ARG_ADDRESS_LOCAL, .bytes = arg->local_bytes};
    memcpy(value->name, arg->name, strlen(arg->name));
    if (arg->cl_buffer) {
        ASH_TRY(ash_opencl(clRetainMemObject(arg->cl_buffer), "clRetainMemObject"));
        value->space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
        value->bytes = sizeof(cl_mem);
        value->data = memcpy(room, &arg->cl_buffer, sizeof(cl_mem));
    } else if (arg->value) {
        ASH_TRY(ash_type_check(arg->type));
        value->space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
        value->type = ash_type_retain(arg->type);
        value->bytes = ash_argument_bytes(arg->type);
        value->data = room;
        value->converts = arg->infer && arg->type->components;
        ash_argument_write(arg->type, arg->value, room);
    }
    return ASHLAR_OK;
}

void ash_value_release(ash_value *value)
{
    if (value->space == CL_KERNEL_ARG_ADDRESS_GLOBAL)
        clReleaseMemObject(*(const cl_mem *)value->data);
    ashlar_type_release(value->type);
}

static const char *describe_space(cl_kernel_arg_address_qualifier space)
{
    return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? "a value"
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local memory"
                                                  : "a buffer";
}

static ashlar_status pass_converted(const char *kernel, const ash_value *value,
                                    const ashlar_type *type, ash_args *args)
{
    uint64_t element[ASH_MAX_COMPONENTS];
    if (value->counts && (type->kind > ASHLAR_KIND_UNSIGNED || type->components != 1))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the counter '%s' must be an integer, but kernel '%s' takes %s",
                        value->name, kernel, type->name);
    if (value->counts && ash_type_convert(type, element, value->type, &value->last) != ASHLAR_OK) {
        ash_error_prefix("the counter '%s' of kernel '%s', in the last step", value->name, kernel);
        return ASHLAR_ERROR_ARGUMENT;
    }
    ashlar_status status =
        ash_type_convert(type, element, ash_type_as_parameter(value->type), value->data);
    if (status == ASHLAR_OK)
        ash_args_value(args, element, type->size_bytes);
    else
        ash_error_prefix("argument '%s' of kernel '%s'", value->name, kernel);
    return status;
}

ashlar_status ash_value_pass(const ash_call *call, const ash_parameter *parameter, ash_args *args)
{
    const char *kernel = call->kernel->source.name;
    const ash_value *value = call->values;
    while (value < call->values + call->value_count && strcmp(value->name, parameter->name) != 0)
        value++;
    if (value == call->values + call->value_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' is missing its argument '%s' (%s)",
                        kernel, parameter->name, parameter->type_name);
    cl_kernel_arg_address_qualifier space = parameter->space == CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                                                : parameter->space;
    if (space != value->space)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' takes %s as '%s', but was given %s",
                        kernel, describe_space(space), value->name, describe_space(value->space));
    const ashlar_type *number = value->converts ? ash_number_type(parameter, value) : NULL;
    if (number)
        return pass_converted(kernel, value, number, args);
    if (value->type)
        ASH_TRY(ash_value_type_check(call, parameter, value));
    if (value->data)
        ash_args_value(args, value->data, value->bytes);
    else
        ash_args_local(args, value->bytes);
    return ASHLAR_OK;
}
