/* Putting kept copies on the pool set's list, from which reclaiming takes the oldest. */
#include "lib/pool/kept.h"

#include "lib/pool/pool_set.h"

void ash_kept_put(ash_kept *kept, const ash_device *device, ash_resource *copy, uint64_t bytes)
{
    ash_kept_drop(kept);
    if (!kept->pool_set && ash_pool_set_get(device->context, &kept->pool_set) != ASHLAR_OK)
        return;
    ash_resource_retain(copy);
    pthread_mutex_lock(&kept->pool_set->kept_lock);
    kept->copy = copy;
    kept->device = device;
    kept->bytes = bytes;
    TAILQ_INSERT_TAIL(&kept->pool_set->kept, kept, link);
    pthread_mutex_unlock(&kept->pool_set->kept_lock);
}

ash_resource *ash_kept_get(ash_kept *kept)
{
    if (!kept->pool_set)
        return NULL;
    pthread_mutex_lock(&kept->pool_set->kept_lock);
    ash_resource *copy = kept->copy;
    if (copy) {
        ash_resource_retain(copy);
        TAILQ_REMOVE(&kept->pool_set->kept, kept, link);
        TAILQ_INSERT_TAIL(&kept->pool_set->kept, kept, link);
    }
    pthread_mutex_unlock(&kept->pool_set->kept_lock);
    return copy;
}

void ash_kept_drop(ash_kept *kept)
{
    if (!kept->pool_set)
        return;
    pthread_mutex_lock(&kept->pool_set->kept_lock);
    ash_resource *copy = kept->copy;
    if (copy)
        TAILQ_REMOVE(&kept->pool_set->kept, kept, link);
    kept->copy = NULL;
    pthread_mutex_unlock(&kept->pool_set->kept_lock);
    ash_resource_release(copy);
}
