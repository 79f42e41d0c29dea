/* Contexts: their devices, and what they own. */
#include "lib/device/context.h"

#include "lib/device/process.h"
#include "lib/layout/registry.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ashlar_context *ash_context_new(const ashlar_context_params *params)
{
    ashlar_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    const char *checked = getenv("ASHLAR_CHECKED");
    context->checked = params->checked || (checked && *checked && strcmp(checked, "0") != 0);
    context->registry = ash_registry_retain(params->registry);
    context->log = params->log;
    context->user = params->user;
    TAILQ_INIT(&context->owned);
    pthread_mutex_init(&context->owned_lock, NULL);
    for (int service = 0; service < ASH_SERVICE_COUNT; service++)
        pthread_mutex_init(&context->services[service].lock, NULL);
    return context;
}

void ash_context_free(ashlar_context *context)
{
    ashlar_registry_release(context->registry);
    for (int service = 0; service < ASH_SERVICE_COUNT; service++)
        pthread_mutex_destroy(&context->services[service].lock);
    pthread_mutex_destroy(&context->owned_lock);
    free(context);
}

ashlar_status ash_context_device(ashlar_context *context, int index, ash_device **device)
{
    ASH_NEED(context);
    if (index < 0 || index >= context->device_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no device %d: the context has %d", index,
                        context->device_count);
    *device = &context->devices[index];
    return ASHLAR_OK;
}

void ash_log(ashlar_context *context, const char *format, ...)
{
    if (!context->log)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context->log(context->user, message);
}

void ash_own(ashlar_context *context, ash_owned *owned, void (*destroy)(ash_owned *owned))
{
    pthread_mutex_lock(&context->owned_lock);
    owned->destroy = destroy;
    TAILQ_INSERT_HEAD(&context->owned, owned, link);
    pthread_mutex_unlock(&context->owned_lock);
}

void ash_disown(ashlar_context *context, ash_owned *owned)
{
    pthread_mutex_lock(&context->owned_lock);
    if (owned->destroy)
        TAILQ_REMOVE(&context->owned, owned, link);
    owned->destroy = NULL;
    pthread_mutex_unlock(&context->owned_lock);
}

void ash_context_destroy_owned(ashlar_context *context)
{
    for (ash_owned *newest = NULL; (newest = TAILQ_FIRST(&context->owned));) {
        void (*destroy)(ash_owned * owned) = newest->destroy;
        ash_disown(context, newest);
        destroy(newest);
    }
}

ashlar_status ash_context_service(ashlar_context *context, ash_service service,
                                  ashlar_status (*create)(ashlar_context *context, void **state),
                                  void (*destroy)(void *state), void **state)
{
    ASH_TRY(ash_process_check());
    *state = context->services[service].state;
    if (*state)
        return ASHLAR_OK;
    pthread_mutex_lock(&context->services[service].lock);
    *state = context->services[service].state;
    ashlar_status status = *state ? ASHLAR_OK : create(context, state);
    if (status == ASHLAR_OK) {
        context->services[service].destroy = destroy;
        context->services[service].state = *state;
    }
    pthread_mutex_unlock(&context->services[service].lock);
    return status;
}

void ash_context_destroy_service(ashlar_context *context, ash_service service)
{
    if (context->services[service].state)
        context->services[service].destroy(context->services[service].state);
}

void ashlar_context_interrupt(ashlar_context *context, bool interrupted)
{
    if (context)
        context->interrupted = interrupted;
}

ashlar_status ash_check_interrupt(const ashlar_context *context)
{
    return context && context->interrupted
               ? ASH_FAIL(ASHLAR_ERROR_CANCELLED, "the context was interrupted")
               : ASHLAR_OK;
}
