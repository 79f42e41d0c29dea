/* Chooses devices by kind, index or name. */
#include "lib/base/number.h"
#include "lib/base/text.h"
#include "lib/device/machine.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A longer number is part of a name, as in "4090". */
#define MAX_INDEX_DIGITS 2

typedef struct choice {
    ash_machine machine;
    cl_device_id *chosen;
    int count;
} choice;

static const char *const kinds[] = {
    [ASHLAR_DEVICE_OTHER] = "other", [ASHLAR_DEVICE_CPU] = "cpu", [ASHLAR_DEVICE_GPU] = "gpu"};

static bool contains(const char *text, const char *part)
{
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0)
            return true;
    return false;
}

static bool matches(const char *selector, int index, const ashlar_device_info *device)
{
    size_t digits = strspn(selector, "0123456789");
    if (digits > 0 && digits <= MAX_INDEX_DIGITS && !selector[digits])
        return strtol(selector, NULL, 10) == index;
    for (size_t kind = 0; kind < ASH_COUNT(kinds); kind++)
        if (strcasecmp(selector, kinds[kind]) == 0)
            return device->kind == kind;
    return contains(device->name, selector) || contains(device->platform, selector);
}

static int times_chosen(const choice *so_far, const ashlar_device_info *device)
{
    int times = 0;
    for (int i = 0; i < so_far->count; i++)
        times += so_far->chosen[i] == device->cl_device;
    return times;
}

static bool is_better(const choice *so_far, const ashlar_device_info *a,
                      const ashlar_device_info *b)
{
    if (times_chosen(so_far, a) != times_chosen(so_far, b))
        return times_chosen(so_far, a) < times_chosen(so_far, b);
    if (a->kind != b->kind)
        return a->kind > b->kind;
    if (a->unified != b->unified)
        return b->unified;
    return a->compute_units > b->compute_units;
}

static ashlar_status refuse(const ash_machine *machine, const char *selector)
{
    ashlar_text found = {0};
    for (int i = 0; i < machine->count; i++)
        ashlar_text_add(&found, "%s%d: %s (%s, %s)", i ? ", " : "", i, machine->devices[i].name,
                        kinds[machine->devices[i].kind], machine->devices[i].platform);
    const char *advice = "";
    if (strcasecmp(selector, "gpu") == 0)
        advice = "; install your GPU's OpenCL driver, such as nvidia-opencl-icd, intel-opencl-icd "
                 "or mesa-opencl-icd on Debian";
    if (strcasecmp(selector, "cpu") == 0)
        advice = "; install PoCL (pocl-opencl-icd on Debian and Ubuntu)";
    ashlar_status status = ash_text_status(&found);
    if (status == ASHLAR_OK)
        status = ASH_FAIL(ASHLAR_ERROR_NO_DEVICE, "no device matches \"%s\"; found %s%s", selector,
                          found.data, advice);
    free(found.data);
    return status;
}

static ashlar_status add(choice *so_far, const ashlar_device_info *device)
{
    if (so_far->count == ASHLAR_MAX_DEVICES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a context has at most %d devices",
                        ASHLAR_MAX_DEVICES);
    so_far->chosen[so_far->count++] = device->cl_device;
    return ASHLAR_OK;
}

/* An empty selector matches every device. */
static ashlar_status choose(choice *so_far, const char *selector)
{
    const ash_machine *machine = &so_far->machine;
    if (strcasecmp(selector, "all") == 0) {
        for (int i = 0; i < machine->count; i++)
            ASH_TRY(add(so_far, &machine->devices[i]));
        return ASHLAR_OK;
    }
    int best = -1;
    for (int i = 0; i < machine->count; i++) {
        const ashlar_device_info *device = &machine->devices[i];
        if (matches(selector, i, device) &&
            (best < 0 || is_better(so_far, device, &machine->devices[best])))
            best = i;
    }
    return best < 0 ? refuse(machine, selector) : add(so_far, &machine->devices[best]);
}

static ashlar_status choose_each(choice *so_far, const char *list)
{
    for (const char *next = list;; next++) {
        char selector[sizeof so_far->machine.devices->name] = "";
        next += strspn(next, " ");
        size_t span = strcspn(next, ",");
        size_t length = span;
        while (length > 0 && next[length - 1] == ' ')
            length--;
        if (length == 0 || length >= sizeof selector)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the device list \"%.200s\" has %s entry", list,
                            length ? "too long an" : "an empty");
        memcpy(selector, next, length);
        ASH_TRY(choose(so_far, selector));
        next += span;
        if (!*next)
            return ASHLAR_OK;
    }
}

static ashlar_status choose_default(choice *so_far)
{
    const char *list = getenv("ASHLAR_DEVICE");
    if (!list || !*list)
        return choose(so_far, "");
    ashlar_status status = choose_each(so_far, list);
    if (status != ASHLAR_OK)
        ash_error_prefix("ASHLAR_DEVICE");
    return status;
}

ashlar_status ash_machine_select(const char *list, cl_device_id chosen[ASHLAR_MAX_DEVICES],
                                 int *count)
{
    choice so_far = {.chosen = chosen};
    ashlar_status status = ash_machine_scan(&so_far.machine);
    if (status == ASHLAR_OK)
        status = list ? choose_each(&so_far, list) : choose_default(&so_far);
    free(so_far.machine.devices);
    *count = so_far.count;
    return status;
}
