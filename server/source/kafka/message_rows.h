/* message_rows.h: turns JSON messages into rows. A message that gives no row gives a reason instead. Times follow the
 * zone of the context. One thread at a time. */
#pragma once
#include "function/time/time_unit.h"
#include "source/kafka/kafka.h"
#include "vector/vector.h"

typedef struct MessageColumn {
    const char *name, *path; /* the path as in message_fields.h */
    Type type;
} MessageColumn;

typedef struct MessageLayout {
    const MessageColumn *columns;
    size_t column_count;
    ptrdiff_t time_column; /* whose field is the event's time, which every message must then have; or negative */
    TimeUnit epoch_unit;   /* of times that are numbers: seconds, milliseconds or microseconds */
} MessageLayout;

typedef struct MessageRows MessageRows;

/* It lives in cx, and reports errors to it. What the layout points to must last as long. A column that cannot hold the
 * start of its period is 22023. */
MUST_USE MessageRows *message_rows_new(Context *cx, MessageLayout layout);

/* `reasons` has an entry for each message: NULL if it is among the rows. Both last until the next call. */
MUST_USE bool message_rows_read(MessageRows *reader, KafkaMessageList messages, Batch *rows,
                                const char *const **reasons);
