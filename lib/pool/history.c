/* The commands that last used a block. */
#include "lib/pool/history.h"

#define WRITER 0
#define LAST_READER (ASH_HISTORY_MARKS - 1)

bool ash_marks_settle(ash_mark **marks, size_t count, bool wait)
{
    for (size_t i = 0; i < count; i++) {
        if (!marks[i])
            continue;
        if (wait)
            (void)ash_mark_wait(marks[i]); /* a failure is for the command's own fence to tell */
        else if (!ash_mark_done(marks[i]))
            return false;
        ash_mark_release(marks[i]);
        marks[i] = NULL;
    }
    return true;
}

static void order_after(ash_mark **mark, cl_command_queue queue, ash_waits *waits)
{
    if (!*mark || (*mark)->queue == queue)
        return;
    cl_event event = ash_mark_event(*mark);
    for (cl_uint i = 0; i < waits->count; i++)
        if (waits->events[i] == event)
            return;
    if (!ash_marks_settle(mark, 1, waits->count == ASH_MAX_WAITS))
        waits->events[waits->count++] = event;
}

/* A reader takes its queue's place, else an empty one, else that of a reader that it waits for. */
static ash_mark **reader_place(ash_history *history, cl_command_queue queue)
{
    ash_mark **place = &history->marks[LAST_READER];
    for (int i = LAST_READER; i > WRITER; i--) {
        if (!history->marks[i])
            place = &history->marks[i];
        else if (history->marks[i]->queue == queue)
            return &history->marks[i];
    }
    return place;
}

void ash_history_order(ash_history *history, cl_command_queue queue, bool writes, ash_waits *waits)
{
    for (int i = WRITER; i <= (writes ? LAST_READER : WRITER); i++)
        order_after(&history->marks[i], queue, waits);
    if (!writes)
        order_after(reader_place(history, queue), queue, waits);
}

static void replace(ash_mark **place, ash_mark *mark)
{
    ash_mark *old = *place;
    *place = ash_mark_retain(mark);
    ash_mark_release(old);
}

void ash_history_add(ash_history *history, ash_mark *mark, bool writes)
{
    replace(writes ? &history->marks[WRITER] : reader_place(history, mark->queue), mark);
    for (int i = LAST_READER; writes && i > WRITER; i--)
        if (history->marks[i])
            replace(&history->marks[i], NULL);
}
