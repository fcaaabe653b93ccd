/* metrics.h: counters since the server started, and their text for Prometheus. Thread-safe. */
#pragma once
#include "base/buffer.h"
#include "service/query_log.h"
#include "service/service.h"

#define COUNTERS(X)                                                                         \
    X(STATEMENTS, "statements_total", "Statements that have ended")                         \
    X(FAILED_STATEMENTS, "failed_statements_total", "Statements that ended in an error")    \
    X(SLOW_STATEMENTS, "slow_statements_total", "Statements that ran past slow_query_time") \
    X(CACHE_HITS, "cache_hits_total", "Queries answered from the result cache")             \
    X(INDEX_HITS, "index_hits_total", "Statements that read an index")                      \
    X(ROWS_SCANNED, "scanned_rows_total", "Rows read from tables and indexes")              \
    X(BYTES_SCANNED, "scanned_bytes_total", "Bytes read from tables and indexes")           \
    X(ROWS_RETURNED, "returned_rows_total", "Rows returned to clients")                     \
    X(BYTES_SPILLED, "spilled_bytes_total", "Bytes that did not fit in memory")             \
    X(FAILED_LOGINS, "failed_logins_total", "Logins with a wrong name, password or token")  \
    X(CONNECTIONS, "connections_total", "Connections accepted")                             \
    X(REFUSED_CONNECTIONS, "refused_connections_total", "Connections refused or closed to stay within max_connections")

#define COUNTER_ENUMERATOR(NAME, name, help) COUNTER_##NAME,

typedef enum Counter {
    COUNTERS(COUNTER_ENUMERATOR) COUNTER_COUNT
} Counter;

typedef struct Metrics Metrics;

/* It lives in cx. */
MUST_USE Metrics *metrics_new(Context *cx);
void metrics_add(Metrics *metrics, Counter counter, uint64_t amount);
uint64_t metrics_read(const Metrics *metrics, Counter counter);
void metrics_count_statement(Metrics *metrics, const QueryRecord *record);

/* The counters, and how long statements took. */
void metrics_write_totals(Context *cx, Buffer *out, const Metrics *metrics);
void metrics_write_counter(Context *cx, Buffer *out, const char *name, const char *help, uint64_t value);
void metrics_write_gauge(Context *cx, Buffer *out, const char *name, const char *help, uint64_t value);
