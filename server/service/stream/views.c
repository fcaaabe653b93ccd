/* What SYSTEM.STREAMS and the metrics show of streams. Neither shows a user's name, a password or a key. */
#include <inttypes.h>

#include "function/time/time_zone.h"
#include "service/stream/catalog.h"
#include "service/stream/streams.h"
#include "service/system/system_view.h"

typedef struct StreamReport {
    StreamDefinition stream;
    StreamProgress progress;
    StreamStatus status;
} StreamReport;

static StreamReport *read_reports(Context *cx, Service *service, const Snapshot *snapshot, ObjectList streams)
{
    StreamReport *reports = arena_array(cx, StreamReport, streams.count);
    for (size_t i = 0; reports && i < streams.count; i++) {
        StreamReport *report = &reports[i];
        if (!stream_definition_read(cx, snapshot, streams.items[i], &report->stream) ||
            !stream_progress_read(cx, snapshot, report->stream.id, &report->progress))
            return NULL;
        report->status = streams_status(service->streams, report->stream.id);
        if (report->stream.is_paused)
            report->status = (StreamStatus){STREAM_PAUSED, .errors = report->status.errors};
    }
    return reports;
}

static void add_stream(Statement *statement, Rows *rows, const StreamReport *report)
{
    static const char *const states[] = {"STARTING", "RUNNING", "RETRYING", "PAUSED", "FAILED"};
    const StreamDefinition *stream = &report->stream;
    const StreamStatus *status = &report->status;
    const Table *table = snapshot_table(statement->snapshot, stream->table);
    if (!statement_sees_all_of(statement, table))
        return;
    int64_t committed_at = report->progress.committed_at;
    bool has_error = status->error.sqlstate[0];
    rows_add(
        rows, text_value(stream->name), text_value(snapshot_schema_name(statement->snapshot, table)),
        text_value(table->name), text_value(stream->kafka.values[KAFKA_BROKERS]),
        text_value(stream->kafka.values[KAFKA_TOPIC]), text_value(states[status->state]),
        count_value(report->progress.positions.count), count_value(report->progress.loaded),
        count_value(report->progress.rejected), status->state == STREAM_RUNNING ? count_value(status->lag) : NULL_VALUE,
        committed_at ? integer_value(time_zone_to_local(context_zone(statement->cx), committed_at)) : NULL_VALUE,
        text_value(stream->zone ? stream->zone : "UTC"),
        text_value(snapshot_table(statement->snapshot, stream->dead_letters)->name),
        text_value(has_error ? status->error.sqlstate : NULL), text_value(has_error ? status->error.message : NULL));
}

static void fill_streams(Statement *statement, Rows *rows)
{
    ObjectList streams = {0};
    if (!snapshot_children(statement->cx, statement->snapshot, OBJECT_STREAM, statement->project->id, &streams))
        return;
    const StreamReport *reports = read_reports(statement->cx, statement->service, statement->snapshot, streams);
    for (size_t i = 0; reports && i < streams.count; i++)
        add_stream(statement, rows, &reports[i]);
}

static const RowsColumn stream_columns[] = {{"STREAM_NAME", TYPE_VARCHAR},
                                            {"TABLE_SCHEM", TYPE_VARCHAR},
                                            {"TABLE_NAME", TYPE_VARCHAR},
                                            {"BROKERS", TYPE_VARCHAR},
                                            {"TOPIC", TYPE_VARCHAR},
                                            {"STATE", TYPE_VARCHAR},
                                            {"PARTITION_COUNT", TYPE_BIGINT},
                                            {"MESSAGES_LOADED", TYPE_BIGINT},
                                            {"MESSAGES_REJECTED", TYPE_BIGINT},
                                            {"MESSAGES_BEHIND", TYPE_BIGINT},
                                            {"LAST_MESSAGE_AT", TYPE_TIMESTAMP},
                                            {"TIME_ZONE", TYPE_VARCHAR},
                                            {"DEAD_LETTER_TABLE", TYPE_VARCHAR},
                                            {"SQLSTATE", TYPE_VARCHAR},
                                            {"ERROR", TYPE_VARCHAR}};

const SystemView streams_view = {"SYSTEM",        "STREAMS",      "Streams from Kafka, with their lag and errors",
                                 RIGHT_OPERATION, stream_columns, COUNT_OF(stream_columns),
                                 fill_streams};

static const struct {
    const char *name, *type, *help;
} stream_metrics[] = {
    {"running", "gauge", "1 while the stream reads its topic"},
    {"lag_messages", "gauge", "Messages that the stream has yet to read"},
    {"loaded_messages_total", "counter", "Messages that became rows"},
    {"rejected_messages_total", "counter", "Messages that became dead letters"},
    {"errors_total", "counter", "Times that the stream began to retry, or stopped"},
};

static void write_label(Context *cx, Buffer *out, const char *before, const char *value)
{
    buffer_printf(cx, out, "%s=\"", before);
    for (const char *at = value; *at; at++)
        buffer_printf(cx, out, strchr("\\\"\n", *at) ? "\\%c" : "%c", *at == '\n' ? 'n' : *at);
    buffer_append_text(cx, out, "\"");
}

static void write_sample(Context *cx, Buffer *out, const Snapshot *snapshot, const StreamReport *report, size_t metric)
{
    const uint64_t values[COUNT_OF(stream_metrics)] = {report->status.state == STREAM_RUNNING, report->status.lag,
                                                       report->progress.loaded, report->progress.rejected,
                                                       report->status.errors};
    buffer_printf(cx, out, "ashlar_stream_%s", stream_metrics[metric].name);
    write_label(cx, out, "{project", snapshot_project(snapshot, report->stream.project)->name);
    write_label(cx, out, ",stream", report->stream.name);
    buffer_printf(cx, out, "} %" PRIu64 "\n", values[metric]);
}

void streams_write_metrics(Context *cx, Service *service, Buffer *out)
{
    const Snapshot *snapshot = database_snapshot(cx, service->database);
    ObjectList streams = {0};
    if (!snapshot || !snapshot_streams(cx, snapshot, &streams) || streams.count == 0)
        return;
    const StreamReport *reports = read_reports(cx, service, snapshot, streams);
    for (size_t metric = 0; reports && metric < COUNT_OF(stream_metrics); metric++) {
        const char *name = stream_metrics[metric].name;
        buffer_printf(cx, out, "# HELP ashlar_stream_%s %s\n# TYPE ashlar_stream_%s %s\n", name,
                      stream_metrics[metric].help, name, stream_metrics[metric].type);
        for (size_t i = 0; i < streams.count; i++)
            write_sample(cx, out, snapshot, &reports[i], metric);
    }
}
