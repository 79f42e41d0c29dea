/* Resources: what jobs read and write, and the fences of those that last did. */
#include "lib/schedule/resource.h"

#include "lib/device/process.h"

#include <stdlib.h>

void ash_resource_init(ash_resource *resource, const char *name,
                       void (*destroy)(ash_resource *resource))
{
    *resource = (ash_resource){.references = 1, .destroy = destroy, .name = name};
    pthread_mutex_init(&resource->lock, NULL);
}

void ash_resource_retain(ash_resource *resource)
{
    resource->references++;
}

bool ash_resource_is_awaited(ashlar_context *context, const ash_resource *resource)
{
    pthread_mutex_lock(&context->scheduler->lock);
    bool awaited = resource->writer && resource->writer->state == ASH_FENCE_PENDING;
    for (size_t i = 0; i < resource->reader_count; i++)
        awaited |= resource->readers[i]->state == ASH_FENCE_PENDING;
    pthread_mutex_unlock(&context->scheduler->lock);
    return awaited;
}

void ash_resource_forget_users(ash_resource *resource)
{
    ash_fence_drop(resource->writer);
    resource->writer = NULL;
    while (resource->reader_count > 0)
        ash_fence_drop(resource->readers[--resource->reader_count]);
}

void ash_resource_release(ash_resource *resource)
{
    if (!resource || --resource->references > 0 || ash_process_is_forked())
        return;
    ash_resource_forget_users(resource);
    free(resource->readers);
    pthread_mutex_destroy(&resource->lock);
    resource->destroy(resource);
}
