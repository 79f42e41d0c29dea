/* Contexts: their making, what they own, and the order in which it all ends. */
#include "lib/base/params.h"
#include "lib/device/open.h"
#include "lib/layout/layout.h"
#include "lib/schedule/callback.h"
#include "lib/schedule/scheduler.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    *owned = (ash_owned){context->owned.previous, &context->owned, destroy};
    owned->previous->next = owned;
    context->owned.previous = owned;
    pthread_mutex_unlock(&context->owned_lock);
}

void ash_disown(ashlar_context *context, ash_owned *owned)
{
    pthread_mutex_lock(&context->owned_lock);
    if (owned->next) {
        owned->previous->next = owned->next;
        owned->next->previous = owned->previous;
        owned->previous = owned->next = NULL;
    }
    pthread_mutex_unlock(&context->owned_lock);
}

ashlar_status ash_context_service(ashlar_context *context, ash_service service,
                                  ashlar_status (*create)(ashlar_context *context, void **state),
                                  void (*destroy)(void *state), void **state)
{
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

static void destroy_contents(ashlar_context *context)
{
    ash_scheduler_drain(context->scheduler);
    /* Users' callbacks come first, as they may still release handles. */
    ash_callbacks_stop(context->callbacks);
    while (context->owned.previous != &context->owned) {
        ash_owned *newest = context->owned.previous;
        ash_disown(context, newest);
        newest->destroy(newest);
    }
    ash_callbacks_drain(context->callbacks);
    for (int service = ASH_SERVICE_COUNT - 1; service >= 0; service--) {
        if (context->services[service].state)
            context->services[service].destroy(context->services[service].state);
        ash_callbacks_drain(context->callbacks);
    }
}

void ashlar_context_release(ashlar_context *context)
{
    if (!context)
        return;
    if (context->callbacks) {
        destroy_contents(context);
        ash_callbacks_destroy(context->callbacks);
    }
    if (context->scheduler)
        ash_scheduler_close(context->scheduler);
    ash_devices_close(context);
    ashlar_registry_release(context->registry);
    for (int service = 0; service < ASH_SERVICE_COUNT; service++)
        pthread_mutex_destroy(&context->services[service].lock);
    pthread_mutex_destroy(&context->owned_lock);
    free(context);
}

static ashlar_status start(ashlar_context *context, const ashlar_context_params *params)
{
    const char *checked = getenv("ASHLAR_CHECKED");
    context->checked = params->checked || (checked && *checked && strcmp(checked, "0") != 0);
    context->registry = ash_registry_retain(params->registry);
    context->log = params->log;
    context->user = params->user;
    context->owned.previous = context->owned.next = &context->owned;
    pthread_mutex_init(&context->owned_lock, NULL);
    for (int service = 0; service < ASH_SERVICE_COUNT; service++)
        pthread_mutex_init(&context->services[service].lock, NULL);
    ASH_TRY(ash_devices_open(context, params));
    ASH_TRY(ash_scheduler_open(context, params->cl_queue));
    return ash_callbacks_start(&context->callbacks);
}

ashlar_status ashlar_context_create(const ashlar_context_params *params, ashlar_context **context)
{
    ASH_NEED(context);
    *context = NULL;
    ashlar_context_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ashlar_context *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    ashlar_status status = start(made, &ours);
    if (status == ASHLAR_OK)
        *context = made;
    else
        ashlar_context_release(made);
    return status;
}
