/* frame.h: the binary reply to a query. docs/protocol.md gives the bytes and the order of frames:
 *
 *     reply  = SERVER? result* END
 *     result = PARAMETERS? (SCHEMA BATCH*)? DONE        an END with an error may come at any point
 */
#pragma once
#include "shared/bytes.h"
#include "shared/type_table.h"

#define FRAME_MEDIA_TYPE "application/vnd.ashlar.frames"

enum {
    FRAME_VERSION = 1,
    FRAME_HEADER_BYTES = 8,
    FRAME_MAX_BYTES = 256 << 20,  /* of a payload, compressed or not, and so of one row */
    FRAME_TARGET_BYTES = 1 << 20, /* a batch of more than one row is split to stay below this */
    FRAME_MAX_ROWS = 1 << 16,
    FRAME_MAX_CELLS = 1 << 18,
    FRAME_MAX_COLUMNS = 32767
};

typedef enum FrameKind {
    FRAME_SERVER = 1,
    FRAME_PARAMETERS,
    FRAME_SCHEMA,
    FRAME_BATCH,
    FRAME_DONE,
    FRAME_END
} FrameKind;

typedef struct FrameServer {
    String version;       /* such as 0.1.0 */
    String project, user; /* as the catalog spells them */
    bool nulls_sort_low;
} FrameServer;

/* A result column or a parameter. */
typedef struct FrameField {
    Type type;
    String name;
    String schema, table, column; /* where it comes from; empty if computed or unknown */
} FrameField;

/* One column of a batch. */
typedef struct FrameColumn {
    const void *values; /* int64_t, 128 bits, double or String, by type_layout. A NULL row's entry is never read out */
    const uint8_t *nulls; /* not 0 for a NULL row; may itself be NULL */
    /* For the writer only. */
    const uint32_t *codes;    /* strings: if set, row i is values[codes[i]] */
    uint32_t dictionary_size; /* with codes, the number of values */
    bool constant;            /* row 0 stands for every row */
    /* From the reader only. */
    bool ascii; /* every byte of every string is below 128 */
} FrameColumn;

typedef struct FrameDone {
    int64_t affected_rows; /* -1 for a query */
} FrameDone;

typedef struct FrameEnd {
    char sqlstate[6]; /* empty for success */
    String message;
    uint32_t line, column; /* of the error in the statement, from 1; 0 if unknown */
    bool has_session;      /* the server now holds state for this connection */
    bool in_transaction;   /* there are writes to commit or roll back */
    bool from_cache;
    bool is_pushed_down; /* a source ran some of the last statement */
    uint64_t elapsed_microseconds, scanned_rows;
    uint64_t as_of; /* microseconds since 1970, if an index gave a source's rows as they were then; otherwise 0 */
} FrameEnd;
