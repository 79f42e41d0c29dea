/* A device's kernels in memory: found by key, and shared where the source is the same. */
#include "lib/program/program.h"

#include "lib/base/number.h"
#include "lib/device/context.h"
#include "lib/program/build.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 1024

typedef struct program {
    LIST_ENTRY(program) link;
    uint64_t digest; /* of the source */
    char *source;
    char *options;
    int users;            /* requests under way, and keys that lead here; under the table's lock */
    pthread_mutex_t lock; /* for the rest; held while it is built */
    ash_build build;
    ash_kernel *kernels; /* one for each in the binary, with no handle until it is asked for */
} program;

typedef struct entry {
    struct entry *next;
    ash_kernel *kernel;
    uint64_t hash;
    size_t key_bytes;
    char key[]; /* followed by the name */
} entry;

typedef struct ash_programs {
    pthread_mutex_t lock; /* never held during a build */
    LIST_HEAD(, program) programs;
    entry *_Atomic buckets[BUCKETS]; /* entries never change or leave, so lookups take no lock */
} ash_programs;

/* The service: a table for each device. */
typedef struct all_programs {
    int count;
    ash_programs tables[];
} all_programs;

static void free_program(program *doomed)
{
    for (size_t i = 0; doomed->kernels && i < doomed->build.binary.kernel_count; i++)
        if (doomed->kernels[i].handle) {
            clReleaseKernel(doomed->kernels[i].handle);
            pthread_mutex_destroy(&doomed->kernels[i].lock);
        }
    ash_build_clear(&doomed->build);
    pthread_mutex_destroy(&doomed->lock);
    free(doomed->kernels);
    free(doomed->options);
    free(doomed->source);
    free(doomed);
}

static void clear_table(ash_programs *table)
{
    for (size_t i = 0; i < BUCKETS; i++)
        for (entry *doomed = table->buckets[i], *next = NULL; doomed; doomed = next) {
            next = doomed->next;
            free(doomed);
        }
    for (program *doomed = LIST_FIRST(&table->programs), *next = NULL; doomed; doomed = next) {
        next = LIST_NEXT(doomed, link);
        free_program(doomed);
    }
    pthread_mutex_destroy(&table->lock);
}

static void destroy_tables(void *state)
{
    all_programs *all = state;
    for (int i = 0; i < all->count; i++)
        clear_table(&all->tables[i]);
    free(all);
}

static ashlar_status create_tables(ashlar_context *context, void **state)
{
    all_programs *all =
        calloc(1, sizeof *all + (size_t)context->device_count * sizeof *all->tables);
    if (!all)
        return ASH_FAIL_MEMORY();
    for (; all->count < context->device_count; all->count++)
        pthread_mutex_init(&all->tables[all->count].lock, NULL);
    *state = all;
    return ASHLAR_OK;
}

/* Eight bytes a step, as keys are long and every launch has one. */
static uint64_t hash_request(const ash_kernel_request *request)
{
    const char *key = request->key;
    uint64_t hash = ash_digest(ASH_DIGEST_START, request->name, strlen(request->name));
    size_t done = 0;
    for (uint64_t word = 0; done + sizeof word <= request->key_bytes; done += sizeof word) {
        memcpy(&word, key + done, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return done < request->key_bytes ? ash_digest(hash, key + done, request->key_bytes - done)
                                     : hash;
}

static ash_kernel *look_up(ash_programs *table, const ash_kernel_request *request, uint64_t hash)
{
    size_t bytes = request->key_bytes;
    for (const entry *known = table->buckets[hash % BUCKETS]; known; known = known->next)
        if (known->hash == hash && known->key_bytes == bytes &&
            (bytes == 0 || memcmp(known->key, request->key, bytes) == 0) &&
            strcmp(known->key + bytes, request->name) == 0)
            return known->kernel;
    return NULL;
}

static ashlar_status remember(ash_programs *table, const ash_kernel_request *request, uint64_t hash,
                              ash_kernel *kernel)
{
    size_t name_bytes = strlen(request->name) + 1;
    entry *made = malloc(sizeof *made + request->key_bytes + name_bytes);
    if (!made)
        return ASH_FAIL_MEMORY();
    *made = (entry){.kernel = kernel, .hash = hash, .key_bytes = request->key_bytes};
    if (request->key_bytes > 0)
        memcpy(made->key, request->key, request->key_bytes);
    memcpy(made->key + request->key_bytes, request->name, name_bytes);
    pthread_mutex_lock(&table->lock);
    made->next = table->buckets[hash % BUCKETS];
    table->buckets[hash % BUCKETS] = made;
    pthread_mutex_unlock(&table->lock);
    return ASHLAR_OK;
}

static program *add_program(ash_programs *table, const char *source, const char *options,
                            uint64_t digest)
{
    program *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (program){.digest = digest, strdup(source), strdup(options)};
    pthread_mutex_init(&made->lock, NULL);
    if (!made->source || !made->options) {
        free_program(made);
        return NULL;
    }
    LIST_INSERT_HEAD(&table->programs, made, link);
    return made;
}

/* NULL if memory ran out. */
static program *use_program(ash_programs *table, const char *source, const char *options)
{
    uint64_t digest = ash_digest(ASH_DIGEST_START, source, strlen(source));
    pthread_mutex_lock(&table->lock);
    program *found = LIST_FIRST(&table->programs);
    while (found && (found->digest != digest || strcmp(found->source, source) != 0 ||
                     strcmp(found->options, options) != 0))
        found = LIST_NEXT(found, link);
    if (!found)
        found = add_program(table, source, options, digest);
    if (found)
        found->users++;
    pthread_mutex_unlock(&table->lock);
    return found;
}

/* So that source which fails to compile does not pile up. */
static void abandon_program(ash_programs *table, program *unwanted)
{
    pthread_mutex_lock(&table->lock);
    if (--unwanted->users == 0) {
        LIST_REMOVE(unwanted, link);
        free_program(unwanted);
    }
    pthread_mutex_unlock(&table->lock);
}

static ashlar_status create_kernel(ash_device *device, cl_program built,
                                   const ash_signature *signature, ash_kernel *kernel)
{
    cl_device_id id = device->info.cl_device;
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(built, signature->name, &code);
    ASH_TRY(ash_opencl(code, "clCreateKernel"));
    code = clGetKernelWorkGroupInfo(handle, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                    &kernel->max_group_items, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(handle, id, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                        sizeof(size_t), &kernel->group_multiple, NULL);
    if (code != CL_SUCCESS) {
        clReleaseKernel(handle);
        return ash_opencl(code, "clGetKernelWorkGroupInfo");
    }
    kernel->max_line_items = ASH_MIN(kernel->max_group_items, device->max_item_sizes[0]);
    kernel->device = device;
    kernel->handle = handle;
    kernel->parameter_count = signature->parameter_count;
    kernel->parameters = signature->parameters;
    pthread_mutex_init(&kernel->lock, NULL);
    return ASHLAR_OK;
}

static ashlar_status kernel_of(ash_device *device, program *home, const char *name,
                               ash_kernel **kernel)
{
    const ash_binary *binary = &home->build.binary;
    if (!home->build.handle)
        ASH_TRY(ash_build_program(device, home->source, home->options, &home->build));
    if (!home->kernels)
        home->kernels = calloc(binary->kernel_count + 1, sizeof *home->kernels);
    if (!home->kernels)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < binary->kernel_count; i++)
        if (strcmp(ash_source_name(binary->kernels[i].name), name) == 0) {
            *kernel = &home->kernels[i];
            if ((*kernel)->handle)
                return ASHLAR_OK;
            return create_kernel(device, home->build.handle, &binary->kernels[i], *kernel);
        }
    return ASH_FAIL(ASHLAR_ERROR_BUILD, "the compiled source has no kernel \"%s\"", name);
}

static ashlar_status get_from_source(ash_device *device, ash_programs *table,
                                     const ash_kernel_request *request, const ashlar_text *source,
                                     ash_kernel **kernel)
{
    ASH_TRY(ash_text_status(source));
    program *home = use_program(table, source->data ? source->data : "\n",
                                request->options ? request->options : "");
    if (!home)
        return ASH_FAIL_MEMORY();
    pthread_mutex_lock(&home->lock);
    ashlar_status status = kernel_of(device, home, request->name, kernel);
    pthread_mutex_unlock(&home->lock);
    if (status != ASHLAR_OK)
        abandon_program(table, home);
    return status;
}

ashlar_status ash_kernel_get(ash_device *device, const ash_kernel_request *request,
                             ash_kernel **kernel)
{
    void *state = NULL;
    ASH_TRY(ash_context_service(device->context, ASH_SERVICE_PROGRAMS, create_tables,
                                destroy_tables, &state));
    ash_programs *table = &((all_programs *)state)->tables[device->index];
    uint64_t hash = hash_request(request);
    *kernel = look_up(table, request, hash);
    if (*kernel)
        return ASHLAR_OK;
    ashlar_text source = {0};
    request->emit(&source, request->user);
    ashlar_status status = get_from_source(device, table, request, &source, kernel);
    free(source.data);
    ASH_TRY(status);
    return remember(table, request, hash, *kernel);
}
