#include "service/metrics.h"

#include "shared/calendar.h"

#include <inttypes.h>

#define DURATION "ashlar_statement_duration_seconds"

static const uint64_t bucket_micros[] = {100,   250,    500,    1000,    2500,     10000,
                                         25000, 100000, 250000, 1000000, 10000000, 60000000};

struct Metrics {
    _Atomic uint64_t counters[COUNTER_COUNT];
    _Atomic uint64_t buckets[COUNT_OF(bucket_micros) + 1];
    _Atomic uint64_t total_micros;
};

Metrics *metrics_new(Context *cx)
{
    return arena_new(cx, Metrics);
}

static void add(_Atomic uint64_t *counter, uint64_t amount)
{
    if (amount)
        atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

void metrics_add(Metrics *metrics, Counter counter, uint64_t amount)
{
    add(&metrics->counters[counter], amount);
}

uint64_t metrics_read(const Metrics *metrics, Counter counter)
{
    return metrics->counters[counter];
}

void metrics_count_statement(Metrics *metrics, const QueryRecord *record)
{
    const QueryFigures *figures = &record->figures;
    metrics_add(metrics, COUNTER_STATEMENTS, 1);
    metrics_add(metrics, COUNTER_FAILED_STATEMENTS, record->sqlstate != NULL);
    metrics_add(metrics, COUNTER_SLOW_STATEMENTS, figures->is_slow);
    metrics_add(metrics, COUNTER_CACHE_HITS, figures->from_cache);
    metrics_add(metrics, COUNTER_INDEX_HITS, record->indexes != NULL);
    metrics_add(metrics, COUNTER_ROWS_SCANNED, figures->rows_scanned);
    metrics_add(metrics, COUNTER_BYTES_SCANNED, figures->bytes_scanned);
    metrics_add(metrics, COUNTER_ROWS_RETURNED, figures->rows_returned);
    metrics_add(metrics, COUNTER_BYTES_SPILLED, figures->bytes_spilled);
    size_t bucket = 0;
    while (bucket < COUNT_OF(bucket_micros) && figures->elapsed > bucket_micros[bucket])
        bucket++;
    add(&metrics->buckets[bucket], 1);
    add(&metrics->total_micros, figures->elapsed);
}

static void write_metric(Context *cx, Buffer *out, const char *type, const char *name, const char *help, uint64_t value)
{
    buffer_printf(cx, out, "# HELP ashlar_%s %s\n# TYPE ashlar_%s %s\nashlar_%s %" PRIu64 "\n", name, help, name, type,
                  name, value);
}

void metrics_write_gauge(Context *cx, Buffer *out, const char *name, const char *help, uint64_t value)
{
    write_metric(cx, out, "gauge", name, help, value);
}

void metrics_write_counter(Context *cx, Buffer *out, const char *name, const char *help, uint64_t value)
{
    write_metric(cx, out, "counter", name, help, value);
}

static void write_durations(Context *cx, const Metrics *metrics, Buffer *out)
{
    buffer_append_text(cx, out, "# HELP " DURATION " How long statements took\n# TYPE " DURATION " histogram\n");
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(bucket_micros); i++) {
        count += metrics->buckets[i];
        buffer_printf(cx, out, DURATION "_bucket{le=\"%g\"} %" PRIu64 "\n",
                      (double)bucket_micros[i] / MICROS_PER_SECOND, count);
    }
    count += metrics->buckets[COUNT_OF(bucket_micros)];
    buffer_printf(cx, out, DURATION "_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
    buffer_printf(cx, out, DURATION "_sum %.6f\n", (double)metrics->total_micros / MICROS_PER_SECOND);
    buffer_printf(cx, out, DURATION "_count %" PRIu64 "\n", count);
}

void metrics_write_totals(Context *cx, Buffer *out, const Metrics *metrics)
{
#define WRITE_COUNTER(NAME, name, help) \
    metrics_write_counter(cx, out, name, help, metrics_read(metrics, COUNTER_##NAME));
    COUNTERS(WRITE_COUNTER)
    write_durations(cx, metrics, out);
}
