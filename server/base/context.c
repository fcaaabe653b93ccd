#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "shared/utf8.h"

enum {
    ABANDON_CHECK_INTERVAL = 10 * MICROS_PER_MILLI
};

void context_init(Context *cx, Control *control)
{
    cx->arena = (Arena){.budget = control ? &control->budget : NULL};
    cx->error.sqlstate[0] = cx->error.message[0] = '\0';
    cx->error.span = (Span){0};
    cx->control = control;
    cx->last_id = 0;
}

void context_free(Context *cx)
{
    arena_free(&cx->arena);
}

void context_init_child(Context *child, const Context *parent)
{
    context_init(child, parent->control);
    child->last_id = parent->last_id;
}

void context_init_overflowing(Context *child, Budget *budget, const Context *parent)
{
    context_init_child(child, parent);
    *budget = (Budget){.parent = child->arena.budget,
                       .overflow_directory = parent->control ? parent->control->spill_directory : NULL};
    child->arena.budget = budget;
}

bool context_take_error(Context *parent, const Context *child)
{
    if (failed(child) && !failed(parent))
        parent->error = child->error;
    return !failed(parent);
}

bool context_end_child(Context *parent, Context *child)
{
    context_free(child);
    return context_take_error(parent, child);
}

static void check_abandoned(Control *control, int64_t now)
{
    int64_t due = atomic_load_explicit(&control->next_abandon_check, memory_order_relaxed);
    if (now < due || !atomic_compare_exchange_strong(&control->next_abandon_check, &due, now + ABANDON_CHECK_INTERVAL))
        return;
    /* The first check only starts the timer, so that a short statement makes no system call. */
    if (due != 0 && control->is_abandoned(control->abandoned_argument))
        atomic_store(&control->cancelled, true);
}

bool context_check(Context *cx)
{
    Control *control = cx->control;
    if (control && (control->deadline || control->is_abandoned)) {
        int64_t now = clock_monotonic_coarse();
        if (control->deadline && now >= control->deadline)
            return reject(cx, SQLSTATE_TIMEOUT, "the statement ran past its timeout");
        if (control->is_abandoned)
            check_abandoned(control, now);
    }
    if (control && atomic_load_explicit(&control->cancelled, memory_order_relaxed))
        return reject(cx, SQLSTATE_CANCELLED, "the statement was cancelled");
    return !failed(cx);
}

/* A message that was cut short must still be valid UTF-8. */
static void drop_last_character(char *text, size_t length)
{
    while (length > 0 && utf8_is_continuation(text[length - 1]))
        length--;
    text[length ? length - 1 : 0] = '\0';
}

void context_record_error(Context *cx, Span span, const char *sqlstate, const char *format, ...)
{
    if (failed(cx))
        return;
    Error *error = &cx->error;
    snprintf(error->sqlstate, sizeof error->sqlstate, "%s", sqlstate);
    error->span = span;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message)
        drop_last_character(error->message, sizeof error->message - 1);
}

void context_record_out_of_memory(Context *cx)
{
    context_record_error(cx, (Span){0}, SQLSTATE_OUT_OF_MEMORY, "the statement needs more memory than it may have");
}

bool context_prefix_error(Context *cx, const char *format, ...)
{
    Error error = cx->error;
    char prefix[sizeof error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    context_clear_error(cx);
    return reject_at(cx, error.span, error.sqlstate, "%s: %s", prefix, error.message);
}

void *allocate_on_heap(Context *cx, size_t count, size_t size)
{
    void *memory = calloc(MAX(count, (size_t)1), size);
    if (!memory)
        context_record_out_of_memory(cx);
    return memory;
}

void *arena_copy(Context *cx, const void *source, size_t count, size_t size)
{
    void *copy = allocate_in(cx, &cx->arena, count, size);
    return copy && count ? memcpy(copy, source, count * size) : copy;
}

char *arena_text(Context *cx, String text)
{
    char *copy = allocate_in(cx, &cx->arena, text.length + 1, 1);
    if (!copy)
        return NULL;
    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_printf(Context *cx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate_in(cx, &cx->arena, size, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool context_defer(Context *cx, void (*cleanup)(void *), void *argument)
{
    if (arena_defer(&cx->arena, cleanup, argument))
        return true;
    context_record_out_of_memory(cx);
    return false;
}
