/* query_log.h: a record of each recent statement. Thread-safe, and bounded in bytes: the oldest records go first.
 * Adding one makes no system call; query_log_save appends the new ones to a file, which the next start reads. */
#pragma once
#include "catalog/object.h"
#include "service/request.h"

#define HISTORY_STAGES(X) X(QUEUE) X(PARSE) X(VALIDATE) X(MATCH) X(OPTIMIZE) X(EXECUTE)
#define STAGE_ENUMERATOR(NAME) STAGE_##NAME,

typedef enum Stage {
    HISTORY_STAGES(STAGE_ENUMERATOR) STAGE_COUNT
} Stage;

enum {
    HISTORY_MAX_TEXT_BYTES = 64 << 10
};

/* Stored in this order: only append. Times are in microseconds. */
typedef struct QueryFigures {
    uint64_t id, project, user;
    uint64_t started_at, elapsed; /* the first on clock_wall() */
    uint64_t stages[STAGE_COUNT];
    uint64_t rows_scanned, rows_filtered, rows_aggregated, rows_returned;
    uint64_t bytes_scanned, bytes_spilled, peak_memory;
    uint64_t parts_read, parts_pruned, segments_read, segments_pruned;
    uint64_t from_cache, is_slow;
    uint64_t load_percent, free_memory; /* of the machine, if the statement was slow */
    uint64_t is_pushed_down;
    uint64_t as_of; /* on clock_wall(): the earliest build of a source's rows that it read; 0 for none */
} QueryFigures;

typedef struct QueryRecord {
    QueryFigures figures;
    const char *user;
    String sql;    /* never holds a password; cut at HISTORY_MAX_TEXT_BYTES */
    bool is_query; /* the text is one whole query, which can be run again with these parameters */
    Parameters parameters;
    const char *sqlstate, *error; /* NULL after success */
    const char *indexes;          /* those read, as MODEL.INDEX separated by commas; NULL for none */
    const char *missed;           /* the tables for which no index fitted; NULL for none */
    const char *version;          /* of the server, if the statement was slow */
} QueryRecord;

typedef LIST(QueryRecord) QueryRecordList;
typedef struct QueryLog QueryLog;

/* It lives in cx. A damaged end of the file is left out. */
MUST_USE QueryLog *query_log_open(Context *cx, const char *directory, size_t max_bytes);
/* One thread at a time. */
MUST_USE bool query_log_save(Context *cx, QueryLog *history);

/* The highest id that was read from the file. */
uint64_t query_log_last_id(const QueryLog *history);

/* Drops the record if memory is short. */
void query_log_add(QueryLog *history, const QueryRecord *record);

/* Copies the project's records, oldest first. With a user, only theirs. */
MUST_USE bool query_log_read(Context *cx, QueryLog *history, ObjectId project, ObjectId user, QueryRecordList *records);
