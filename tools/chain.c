/* Several kernels of a file in a row, and the arrays that pass between them. */
#include "tools/chain.h"

#include <stdlib.h>
#include <string.h>

ashlar_status chain_read(kernel_chain *chain, ashlar_context *context, ashlar_kernel_params params)
{
    const char *names = params.name;
    if (!names || !strchr(names, ','))
        return ashlar_kernel_create(context, &params, &chain->kernels[chain->count++]);
    for (const char *at = names;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        if (chain->count == ASHLAR_MAX_DEPTH)
            return COMMAND_WRONG("--kernel can list at most %d kernels", ASHLAR_MAX_DEPTH);
        char *name = strndup(at, length);
        if (!(params.name = name))
            return COMMAND_NO_MEMORY();
        at += length + strspn(at + length, " ");
        ashlar_status status =
            length && (!*at || *at == ',')
                ? ashlar_kernel_create(context, &params, &chain->kernels[chain->count++])
                : COMMAND_WRONG("--kernel %s: expected names with commas between them", names);
        free(name);
        if (status != ASHLAR_OK || !*at)
            return status;
    }
}

/* False past a kernel's last parameter. */
static bool describe(ashlar_kernel *kernel, int number, ashlar_parameter_info *parameter)
{
    ashlar_kernel_info info = {.struct_size = sizeof info};
    *parameter = (ashlar_parameter_info){.struct_size = sizeof *parameter};
    return ashlar_kernel_describe(kernel, &info) == ASHLAR_OK && number < info.parameter_count &&
           ashlar_kernel_describe_parameter(kernel, number, parameter) == ASHLAR_OK;
}

bool chain_find_parameter(ashlar_kernel *kernel, const char *name, ashlar_parameter_info *parameter)
{
    for (int i = 0; describe(kernel, i, parameter); i++)
        if (!strcmp(parameter->name, name))
            return true;
    return false;
}

static bool any_names(const kernel_chain *chain, int first, const char *name)
{
    ashlar_parameter_info parameter;
    for (int i = first; i < chain->count; i++)
        if (chain_find_parameter(chain->kernels[i], name, &parameter))
            return true;
    return false;
}

/* Whether what a kernel writes to an array would be neither read by that name nor saved. */
static bool is_lost(const kernel_chain *chain, int link, const array_set *set,
                    const file_array *one)
{
    ashlar_parameter_info use;
    if (one->role == ARRAY_IN || one->role == ARRAY_INOUT ||
        !chain_find_parameter(chain->kernels[link], one->file.name, &use) ||
        use.access == ASHLAR_READ)
        return false;
    if (chain_find_parameter(chain->kernels[link + 1], one->file.name, &use))
        return use.access != ASHLAR_READ && !use.reads &&
               !per_array_own(&set->shape, one->file.name);
    return one->role == ARRAY_BETWEEN && !any_names(chain, link + 1, one->file.name);
}

ashlar_status chain_add_arrays(kernel_chain *chain, array_set *set)
{
    ashlar_parameter_info parameter;
    for (int link = 0; link < chain->count; link++)
        for (int i = 0; describe(chain->kernels[link], i, &parameter); i++) {
            if (parameter.kind != ASHLAR_PARAMETER_ARRAY || array_set_find(set, parameter.name))
                continue;
            if (parameter.access == ASHLAR_READ)
                return COMMAND_WRONG("'%s' is read before any kernel writes it, so it needs --in",
                                     parameter.name);
            COMMAND_TRY(array_set_add_between(set, parameter.name, NULL));
        }
    const file_array *input = array_set_first(set, ARRAY_IN);
    int named = set->count;
    for (int link = 0; input && link + 1 < chain->count; link++) {
        const file_array *one = set->arrays;
        while (one < set->arrays + named && !is_lost(chain, link, set, one))
            one++;
        if (one == set->arrays + named ||
            !chain_find_parameter(chain->kernels[link + 1], input->file.name, &parameter))
            continue;
        chain->pipes[link] = (chain_pipe){one, &set->arrays[set->count]};
        COMMAND_TRY(array_set_add_between(set, input->file.name, one));
    }
    return ASHLAR_OK;
}

/* Gives the arguments of one kernel, and their count. */
static size_t select_args(const kernel_chain *chain, int link, const array_set *set,
                          const ashlar_launch_params *all, ashlar_arg *args)
{
    const file_array *piped = link ? chain->pipes[link - 1].between : NULL;
    size_t count = 0;
    for (size_t i = 0; i < all->arg_count; i++) {
        const file_array *one = i < (size_t)set->count ? &set->arrays[i] : NULL;
        ashlar_arg arg = all->args[i];
        ashlar_parameter_info use;
        if (!chain_find_parameter(chain->kernels[link], arg.name, &use) ||
            (one && one != piped && (one->like || (piped && !strcmp(arg.name, piped->file.name)))))
            continue;
        if (one && one == chain->pipes[link].written)
            arg.array = chain->pipes[link].between->array;
        if (one && use.access == ASHLAR_READ) {
            arg.access = ASHLAR_READ;
            arg.combine = ASHLAR_COMBINE_NONE;
        }
        /* Only the first kernel that folds into an array starts it as the identity. */
        for (int before = 0; arg.combine && before < link; before++)
            if (one != chain->pipes[before].written &&
                chain_find_parameter(chain->kernels[before], arg.name, &use))
                arg.access = ASHLAR_UPDATE;
        args[count++] = arg;
    }
    return count;
}

ashlar_status chain_launch(const kernel_chain *chain, const array_set *set,
                           const ashlar_launch_params *all)
{
    for (size_t i = 0; i < all->arg_count; i++)
        if (!any_names(chain, 0, all->args[i].name))
            return COMMAND_WRONG("no kernel of the chain has a parameter '%s'", all->args[i].name);
    ashlar_arg *args = calloc((size_t)chain->count * all->arg_count + 1, sizeof *args);
    if (!args)
        return COMMAND_NO_MEMORY();
    ashlar_launch_params launches[ASHLAR_MAX_DEPTH];
    for (int link = 0; link < chain->count; link++) {
        ashlar_arg *own = args + (size_t)link * all->arg_count;
        launches[link] = *all;
        launches[link].args = own;
        launches[link].arg_count = select_args(chain, link, set, all, own);
    }
    ashlar_status status =
        ashlar_launch_chain(chain->kernels, launches, (size_t)chain->count, NULL);
    free(args);
    return status;
}

void chain_release(kernel_chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        ashlar_kernel_release(chain->kernels[i]);
}
