/* Contexts, from the inside: their devices, and what they own. */
#ifndef ASH_DEVICE_CONTEXT_H
#define ASH_DEVICE_CONTEXT_H

#include "lib/device/device.h"

#include <pthread.h>
#include <sys/queue.h>

/* A handle or a service that goes with its context unless it is released before. */
typedef struct ash_owned {
    TAILQ_ENTRY(ash_owned) link;
    void (*destroy)(struct ash_owned *owned); /* NULL once it is disowned */
} ash_owned;

/* State that a later folder keeps once for each context. */
typedef enum ash_service {
    ASH_SERVICE_PROGRAMS,
    ASH_SERVICE_POOLS,
    ASH_SERVICE_STAGING,
    ASH_SERVICE_CONVERT,
    ASH_SERVICE_QUERIES,
    ASH_SERVICE_COUNT
} ash_service;

struct ashlar_context {
    int device_count;
    ash_device *devices;
    ashlar_registry *registry; /* NULL for the built-in layouts */
    bool checked;
    atomic_bool interrupted;
    struct ash_scheduler *scheduler;
    struct ash_callbacks *callbacks;

    /* The rest is this folder's own. */
    void (*log)(void *user, const char *message);
    void *user;
    pthread_mutex_t owned_lock;
    TAILQ_HEAD(, ash_owned) owned; /* newest first */
    struct {
        pthread_mutex_t lock; /* held while it is created */
        void *_Atomic state;
        void (*destroy)(void *state);
    } services[ASH_SERVICE_COUNT];
};

/*
 * When a context is released, its jobs end, then what is still owned is unlinked and destroyed,
 * newest first, then pending ash_when_done() callbacks run, then services go, last in the enum
 * first. A `destroy` may disown others. ash_disown() does nothing to what is already unlinked.
 */
void ash_own(ashlar_context *context, ash_owned *owned, void (*destroy)(ash_owned *owned));
void ash_disown(ashlar_context *context, ash_owned *owned);

/* Makes a context with no devices and no scheduler, or gives NULL. */
ashlar_context *ash_context_new(const ashlar_context_params *params);

/* The steps of its end, in this order. */
void ash_context_destroy_owned(ashlar_context *context);
void ash_context_destroy_service(ashlar_context *context, ash_service service);
void ash_context_free(ashlar_context *context);

/* Gives a service, which the first call creates. `create` may ask for earlier services. */
ashlar_status ash_context_service(ashlar_context *context, ash_service service,
                                  ashlar_status (*create)(ashlar_context *context, void **state),
                                  void (*destroy)(void *state), void **state);

/* Refuses an index that the context does not have. */
ashlar_status ash_context_device(ashlar_context *context, int index, ash_device **device);

/* Fails while the user has the context interrupted, which NULL never is. Long work asks between its
 * parts. */
ashlar_status ash_check_interrupt(const ashlar_context *context);

void ash_log(ashlar_context *context, const char *format, ...) ASHLAR_PRINTF(2, 3);

#endif
