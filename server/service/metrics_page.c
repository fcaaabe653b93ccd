#include "service/metrics_page.h"

#include "service/activity.h"
#include "service/cache.h"
#include "service/metrics.h"
#include "service/object_storage.h"
#include "service/session.h"
#include "service/stream/streams.h"

bool metrics_page_write(Context *cx, Service *service, Buffer *out)
{
    metrics_write_totals(cx, out, service->metrics);
    ActivityCounts counts = activity_counts(service->activity, 0);
    metrics_write_gauge(cx, out, "running_statements", "Statements that are running or paused", counts.running);
    metrics_write_gauge(cx, out, "queued_statements", "Statements that wait for their turn", counts.queued);
    metrics_write_gauge(cx, out, "sessions", "Sessions in use or with state", sessions_count(service->sessions));
    metrics_write_gauge(cx, out, "memory_bytes", "Memory that counts against server_memory", service->budget.used);
    metrics_write_gauge(cx, out, "cache_bytes", "Memory held by the result cache", cache_bytes(service->cache));
    object_storage_write_metrics(cx, service, out);
    streams_write_metrics(cx, service, out);
    return !failed(cx);
}
