#include "service/object_storage.h"

#include "base/clock.h"
#include "service/metrics.h"
#include "service/system/system_view.h"
#include "shared/calendar.h"

static bool check_times(Context *cx, const Config *config)
{
    if (config->storage_lease < MICROS_PER_SECOND)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "storage_lease must be at least 1s");
    return (config->storage_poll && config->s3.timeout && config->s3.attempts) ||
           reject(cx, SQLSTATE_BAD_ARGUMENT, "storage_poll, s3_timeout and s3_attempts must be above 0");
}

bool object_storage_configure(Context *cx, const Config *config, S3 **s3, BucketOptions *bucket)
{
    *s3 = NULL;
    if (!config->storage_url && config->import_urls.count == 0)
        return true;
    *s3 = check_times(cx, config) ? s3_new(cx, &config->s3) : NULL;
    *bucket = (BucketOptions){config->storage_url, *s3, config->storage_cache_size, config->storage_lease,
                              config->storage_poll};
    return *s3;
}

void object_storage_write_metrics(Context *cx, Service *service, Buffer *out)
{
    DatabaseStatus status = database_status(service->database);
    metrics_write_gauge(cx, out, "commit", "The latest commit that this server has", status.commit);
    if (!service->config->storage_url)
        return;
    metrics_write_gauge(cx, out, "storage_cache_bytes", "Disk held by copies of parts", status.cached_bytes);
    metrics_write_counter(cx, out, "storage_fetched_bytes_total",
                          "Bytes of parts that were fetched from object storage", status.fetched_bytes);
}

static const char *role_of(const Config *config)
{
    if (!config->storage_url)
        return "LOCAL";
    return is_query_node(config) ? "QUERY" : "WRITER";
}

static void fill_node(Statement *statement, Rows *rows)
{
    const Config *config = statement->service->config;
    DatabaseStatus status = database_status(statement->service->database);
    Value lease = config->storage_url ? integer_value(status.lease_left / MICROS_PER_MILLI) : NULL_VALUE;
    rows_add(rows, text_value(role_of(config)), count_value(snapshot_commit(statement->snapshot)), lease,
             count_value(status.cached_bytes), count_value(status.fetched_bytes));
}

static const RowsColumn node_columns[] = {{"NODE_ROLE", TYPE_VARCHAR},
                                          {"COMMIT_NUMBER", TYPE_BIGINT},
                                          {"LEASE_LEFT_MS", TYPE_BIGINT},
                                          {"CACHED_BYTES", TYPE_BIGINT},
                                          {"FETCHED_BYTES", TYPE_BIGINT}};

const SystemView node_view = {"SYSTEM",   "NODE",       "This server, and the commit that it serves",
                              RIGHT_READ, node_columns, COUNT_OF(node_columns),
                              fill_node};
