/* The strict layer's entry points, its reports and its planned faults. */
#include "tests/strict/layer.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

cl_icd_dispatch driver;
strict_device pretended;

static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static bool loaded, started;

static struct {
    pthread_mutex_t lock;
    bool keeps_reports;
    char report[512];
    strict_fault fault;
    long countdown;
    const char *failed_call;
    cl_context lost;
} plan = {PTHREAD_MUTEX_INITIALIZER};

void lock(void)
{
    pthread_mutex_lock(&records_lock);
}

void unlock(void)
{
    pthread_mutex_unlock(&records_lock);
}

void *grow(void *memory, size_t old_bytes, size_t new_bytes)
{
    char *grown = realloc(memory, new_bytes ? new_bytes : 1);
    if (!grown)
        abort();
    memset(grown + old_bytes, 0, new_bytes - old_bytes);
    return grown;
}

bool refused(cl_int code, cl_int *result)
{
    if (result)
        *result = code;
    return code != CL_SUCCESS;
}

cl_int answer(const void *value, size_t bytes, size_t room, void *to, size_t *needed)
{
    if (to && room < bytes)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, bytes);
    if (needed)
        *needed = bytes;
    return CL_SUCCESS;
}

cl_int report(const char *format, ...)
{
    pthread_mutex_lock(&plan.lock);
    if (!plan.report[0]) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(plan.report, sizeof plan.report, format, arguments);
        va_end(arguments);
    }
    if (!plan.keeps_reports) {
        fprintf(stderr, "strict: %s\n", plan.report);
        if (plan.failed_call)
            fprintf(stderr, "strict: that was after a planned fault in %s\n", plan.failed_call);
        abort();
    }
    pthread_mutex_unlock(&plan.lock);
    return CL_INVALID_OPERATION;
}

void strict_keep_reports(void)
{
    plan.keeps_reports = true;
}

const char *strict_take_report(void)
{
    static char taken[sizeof plan.report];
    pthread_mutex_lock(&plan.lock);
    memcpy(taken, plan.report, sizeof taken);
    plan.report[0] = '\0';
    pthread_mutex_unlock(&plan.lock);
    return taken;
}

void strict_fail(strict_fault fault, long nth)
{
    pthread_mutex_lock(&plan.lock);
    plan.fault = fault;
    plan.countdown = nth;
    plan.failed_call = NULL;
    plan.lost = NULL;
    pthread_mutex_unlock(&plan.lock);
}

const char *strict_failed_call(void)
{
    pthread_mutex_lock(&plan.lock);
    const char *call = plan.failed_call;
    pthread_mutex_unlock(&plan.lock);
    return call;
}

static bool is_due(const char *call)
{
    if (plan.countdown == 0 || --plan.countdown > 0)
        return false;
    plan.failed_call = call;
    return true;
}

cl_int injected(const char *call)
{
    pthread_mutex_lock(&plan.lock);
    bool due = plan.fault == STRICT_CALL && is_due(call);
    pthread_mutex_unlock(&plan.lock);
    return due ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

bool command_fails(const char *call, cl_context context)
{
    pthread_mutex_lock(&plan.lock);
    bool due = plan.fault != STRICT_CALL && is_due(call);
    if (due && plan.fault == STRICT_DEVICE)
        plan.lost = context;
    due |= plan.lost == context;
    pthread_mutex_unlock(&plan.lock);
    return due;
}

bool strict_start(strict_device device)
{
    pretended = device;
    started = true;
    setenv("OPENCL_LAYERS", "libstrict.so", 1); /* the name of what is loaded already */
    cl_uint platforms = 0;
    clGetPlatformIDs(0, NULL, &platforms);
    return loaded;
}

/* A child asks, since a driver that has started does not survive the fork of each test. */
static void skip_unless(bool (*holds)(void), const char *reason)
{
    pid_t child = fork();
    if (child == 0)
        _exit(holds() ? EXIT_SUCCESS : EXIT_SKIPPED);
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        WEXITSTATUS(status) == EXIT_SKIPPED) {
        printf("Skipped: %s\n", reason);
        exit(EXIT_SKIPPED);
    }
}

static bool takes_layers(void)
{
    return strict_start((strict_device){0});
}

static bool lacks_cuda(void)
{
    return takes_layers() && !dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
}

void strict_skip_without_layers(void)
{
    skip_unless(takes_layers, "this OpenCL loader ignores OPENCL_LAYERS; ocl-icd 2.3 honours it");
}

void strict_skip_without_stand_in(void)
{
    strict_skip_without_layers();
    skip_unless(lacks_cuda, "CUDA's real driver is loaded, so the stand-in cannot be");
}

__attribute__((visibility("default"))) cl_int clGetLayerInfo(cl_layer_info param_name,
                                                             size_t param_value_size,
                                                             void *param_value,
                                                             size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

__attribute__((visibility("default"))) cl_int
clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
            const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    size_t bytes = num_entries * sizeof(void *);
    bytes = bytes < sizeof table ? bytes : sizeof table;
    memcpy(&driver, target_dispatch, bytes);
    table = driver;
    install_devices(&table);
    install_records(&table);
    install_queues(&table);
    install_events(&table);
    install_buffers(&table);
    install_maps(&table);
    install_transfers(&table);
    install_kernels(&table);
    install_sharing(&table);

    const char *mode = getenv("ASHLAR_STRICT");
    if (!started && mode && strcmp(mode, "discrete") == 0)
        pretended = STRICT_DISCRETE;
    if (!started && mode && strcmp(mode, "mobile") == 0)
        pretended = STRICT_MOBILE;
    loaded = true;
    atexit(strict_check_leaks);
    *num_entries_ret = (cl_uint)(bytes / sizeof(void *));
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
