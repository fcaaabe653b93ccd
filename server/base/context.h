/* context.h: what a piece of work carries with it: an arena, its first error, and the controls of its statement.
 * A Context belongs to one thread at a time; parallel work takes a child each. It is passed, never global.
 *
 * An error is recorded once, where it is understood. Callers see NULL or false and only return. */
#pragma once
#include "base/arena.h"
#include "shared/sqlstate.h"
#include "shared/string_view.h"

/* A place in the statement's text. Lines and columns count from 1; line 0 means unknown. */
typedef struct Span {
    uint32_t line, column;
    uint32_t offset, length; /* in bytes */
} Span;

typedef struct Error {
    char sqlstate[6]; /* empty while nothing has failed */
    Span span;
    char message[1024];
} Error;

typedef struct TimeZone TimeZone;

/* Shared by all the threads of one statement. A zeroed Control imposes nothing. */
typedef struct Control {
    uint64_t query_id; /* for log lines; 0 outside a statement */
    Budget budget;
    atomic_bool cancelled;
    int64_t deadline; /* on clock_monotonic(); 0 for none */
    /* Asked every few milliseconds, from any of the statement's threads; true cancels the statement. */
    bool (*is_abandoned)(void *argument);
    void *abandoned_argument;
    _Atomic int64_t next_abandon_check;

    int64_t started_at;          /* on clock_wall(): the value of CURRENT_TIMESTAMP */
    const TimeZone *zone;        /* NULL for UTC */
    const char *user, *project;  /* for CURRENT_USER and the like; may be NULL */
    const char *spill_directory; /* NULL forbids spilling */
} Control;

typedef struct Context {
    Arena arena;
    Error error;
    Control *control; /* may be NULL */
    uint32_t last_id; /* the latest number that context_new_id gave */
} Context;

void context_init(Context *cx, Control *control);
void context_free(Context *cx);

/* A context with its own arena and error under the same controls. */
void context_init_child(Context *child, const Context *parent);
/* A child context for data that cannot be split: what the budget has no room for is mapped from disk. `budget` is the
 * context's own, and must last as long. */
void context_init_overflowing(Context *child, Budget *budget, const Context *parent);
/* Gives the child's error, if it has one, to the parent. Returns whether the parent is still sound. */
bool context_take_error(Context *parent, const Context *child);
/* The same, and frees the child. */
bool context_end_child(Context *parent, Context *child);

static inline bool failed(const Context *cx)
{
    return cx->error.sqlstate[0] != '\0';
}

static inline bool failed_with(const Context *cx, const char *sqlstate)
{
    return strcmp(cx->error.sqlstate, sqlstate) == 0;
}

/* Whether the error that cx holds is the fault of a value, and not of the statement or the machine. */
static inline bool failed_on_data(const Context *cx)
{
    return cx->error.sqlstate[0] == '2' && cx->error.sqlstate[1] == '2';
}

static inline void context_clear_error(Context *cx)
{
    cx->error.sqlstate[0] = '\0';
}

/* A number, above 0, that is unique in this context: plans name their columns with these. */
static inline uint32_t context_new_id(Context *cx)
{
    return ++cx->last_id;
}

/* Fails, and returns false, once the statement is cancelled, abandoned or late. Cheap enough for every vector. */
MUST_USE bool context_check(Context *cx);

/* Keeps only the first error. */
PRINTF_LIKE(4, 5) void context_record_error(Context *cx, Span span, const char *sqlstate, const char *format, ...);
void context_record_out_of_memory(Context *cx);
/* Puts these words, and a colon, before the message that cx holds. Returns false. */
PRINTF_LIKE(2, 3) bool context_prefix_error(Context *cx, const char *format, ...);

static inline void *no_result(void)
{
    return NULL;
}

static inline bool no_success(void)
{
    return false;
}

/* `return fail(...)` in a function that returns a pointer, `return reject(...)` in one that returns bool. */
#define fail_at(cx, span, ...) (context_record_error(cx, span, __VA_ARGS__), no_result())
#define fail(cx, ...) fail_at(cx, (Span){0}, __VA_ARGS__)
#define reject_at(cx, span, ...) (context_record_error(cx, span, __VA_ARGS__), no_success())
#define reject(cx, ...) reject_at(cx, (Span){0}, __VA_ARGS__)

/* Uninitialised memory from any arena; a failure is recorded in cx as HY001. A count of 0 is no failure. */
MUST_USE static inline void *allocate_in(Context *cx, Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : arena_take(arena, bytes);
    if (UNLIKELY(!memory))
        context_record_out_of_memory(cx);
    return memory;
}

MUST_USE static inline void *allocate_zeroed_in(Context *cx, Arena *arena, size_t count, size_t size)
{
    void *memory = allocate_in(cx, arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* Zeroed, charged to no budget, and for the caller to free. */
MUST_USE void *allocate_on_heap(Context *cx, size_t count, size_t size);

/* Zeroed, from cx's own arena. */
#define arena_array(cx, T, count) ((T *)allocate_zeroed_in(cx, &(cx)->arena, count, sizeof(T)))
#define arena_new(cx, T) arena_array(cx, T, 1)
/* Uninitialised, from the given arena. */
#define scratch_array(cx, arena, T, count) ((T *)allocate_in(cx, arena, count, sizeof(T)))

MUST_USE void *arena_copy(Context *cx, const void *source, size_t count, size_t size);
/* These two return terminated text. */
MUST_USE char *arena_text(Context *cx, String text);
MUST_USE PRINTF_LIKE(2, 3) char *arena_printf(Context *cx, const char *format, ...);

/* Calls cleanup(argument) when cx is freed. On failure, calls it now. */
MUST_USE bool context_defer(Context *cx, void (*cleanup)(void *), void *argument);
