/* Reading the values of options. */
#include "tools/options.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

ashlar_status option_flag(void *target, const char *text)
{
    (void)text;
    *(bool *)target = true;
    return ASHLAR_OK;
}

ashlar_status option_text(void *target, const char *text)
{
    *(const char **)target = text;
    return ASHLAR_OK;
}

/* Gives what follows a number below 2^63, or NULL if there is none. */
static const char *read_digits(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !errno ? end : NULL;
}

ashlar_status option_count(void *target, const char *text)
{
    const char *end = read_digits(text, target);
    return end && !*end ? ASHLAR_OK : COMMAND_WRONG("expected a whole number from 0 to 2^63 - 1");
}

ashlar_status option_reach(void *target, const char *text)
{
    ashlar_reach *reach = target;
    *reach = (ashlar_reach){ASHLAR_AUTO};
    if (!strcasecmp(text, "auto"))
        return ASHLAR_OK;
    for (const char *at = text; reach->rank < ASHLAR_MAX_RANK; at++) {
        at = read_digits(at + strspn(at, " "), &reach->around);
        if (!at || (*at && *at != ','))
            return COMMAND_WRONG(
                "expected a whole number from 0, one for each axis as in 8,0,0, or auto");
        reach->axes[reach->rank] = (ashlar_reach_axis){reach->rank, reach->around, reach->around};
        reach->rank += *at || reach->rank;
        if (!*at)
            return ASHLAR_OK;
    }
    return COMMAND_WRONG("an array has at most %d axes", ASHLAR_MAX_RANK);
}

ashlar_status option_combine(void *target, const char *text)
{
    static const char *const ways[] = {[ASHLAR_COMBINE_ADD] = "add",
                                       [ASHLAR_COMBINE_MIN] = "min",
                                       [ASHLAR_COMBINE_MAX] = "max",
                                       [ASHLAR_COMBINE_DISJOINT] = "disjoint"};
    for (size_t way = ASHLAR_COMBINE_ADD; way < COMMAND_COUNT(ways); way++)
        if (!strcasecmp(text, ways[way])) {
            *(ashlar_combine *)target = (ashlar_combine)way;
            return ASHLAR_OK;
        }
    return COMMAND_WRONG("expected add, min, max or disjoint");
}

ashlar_status option_size(void *target, const char *text)
{
    static const char prefixes[] = "kmgtp";
    const char *unit = text + strspn(text, "0123456789.");
    char *end;
    double bytes = strtod(text, &end);
    bool has_number = end == unit && end != text;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += strcasecmp(unit + 1, "ib") ? 1 : 2;
    }
    if (!has_number || (*unit && strcasecmp(unit, "b") != 0))
        return COMMAND_WRONG("expected a size such as 512K, 64M or 2GiB");
    if (bytes < 1 || bytes >= 0x1p63)
        return COMMAND_WRONG("a size is from 1 to 2^63 - 1 bytes");
    *(uint64_t *)target = (uint64_t)bytes;
    return ASHLAR_OK;
}

ashlar_status option_shape(void *target, const char *text)
{
    ashlar_shape shape = {0};
    do {
        if (shape.rank == ASHLAR_MAX_RANK)
            return COMMAND_WRONG("a shape has at most %d axes", ASHLAR_MAX_RANK);
        text = read_digits(text, &shape.extent[shape.rank++]);
        if (!text || (*text && tolower((unsigned char)*text) != 'x'))
            return COMMAND_WRONG("expected a shape such as 64x64x64, with extents below 2^63");
    } while (*text++);
    *(ashlar_shape *)target = shape;
    return ASHLAR_OK;
}

ashlar_status option_type(void *target, const char *text)
{
    const ashlar_type *type = ashlar_type_named(text);
    *(const ashlar_type **)target = type;
    return type ? ASHLAR_OK : ASHLAR_ERROR_ARGUMENT;
}

ashlar_status option_element(void *target, const char *text)
{
    ashlar_arg *arg = target;
    ashlar_type_info type = {.struct_size = sizeof type};
    COMMAND_TRY(ashlar_type_describe(arg->type, &type));
    void *value = malloc(type.size_bytes);
    arg->value = value;
    if (!value)
        return COMMAND_NO_MEMORY();
    return ashlar_type_parse_value(arg->type, text, value);
}

ashlar_status option_boundary(void *target, const char *text)
{
    static const char *const modes[] = {
        [ASHLAR_CLAMP] = "clamp", [ASHLAR_WRAP] = "wrap", [ASHLAR_MIRROR] = "mirror"};
    static const char constant[] = "constant:";
    ashlar_arg *binding = target;
    for (size_t mode = 0; mode < COMMAND_COUNT(modes); mode++) {
        if (!strcasecmp(text, modes[mode])) {
            binding->boundary = (ashlar_boundary)mode;
            return ASHLAR_OK;
        }
    }
    if (strncasecmp(text, constant, strlen(constant)) != 0)
        return COMMAND_WRONG("expected clamp, wrap, mirror or constant:VALUE");
    binding->boundary = ASHLAR_CONSTANT;
    return option_element(binding, text + strlen(constant));
}

/* A plugin stays loaded, since the registry keeps pointers to its tables. */
ashlar_status option_plugin(void *target, const char *text)
{
    ashlar_registry **registry = target;
    char path[PATH_MAX]; /* with no slash, dlopen() would search the system's folders instead */
    if (!realpath(text, path))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "%s", strerror(errno));
    void *plugin = dlopen(path, RTLD_NOW);
    void *symbol = plugin ? dlsym(plugin, "ashlar_plugin") : NULL;
    if (!symbol)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "%s", dlerror());
    ashlar_status (*add_layouts)(ashlar_registry *);
    memcpy(&add_layouts, &symbol, sizeof symbol);
    if (!*registry)
        COMMAND_TRY(ashlar_registry_create(registry));
    return add_layouts(*registry);
}
