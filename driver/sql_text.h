/* sql_text.h: the little that the driver needs to know of a statement. Escapes are the server's business. */
#pragma once
#include "shared/bytes.h"

typedef struct SqlShape {
    size_t marker_count;
    bool several_statements;
    bool searches_rows; /* the first is an UPDATE or DELETE */
} SqlShape;

SqlShape sql_shape(String sql);
/* The offset of the first parameter marker; the length if there is none. */
size_t sql_find_marker(String sql);

/* Appends the statement on one line, without comments, the contents of literals, or what follows the word PASSWORD. */
void sql_mask_secrets(String sql, Bytes *out);
