/* The routes that monitoring systems ask. */
#include "http/respond.h"
#include "service/metrics_page.h"

bool handle_health(Exchange *exchange)
{
    return database_check_lease(&exchange->cx, exchange->service->database) &&
           respond(exchange, MHD_HTTP_OK, "text/plain", STRING("ok\n"));
}

bool handle_metrics(Exchange *exchange)
{
    Buffer out = {0};
    metrics_page_write(&exchange->cx, exchange->service, &out);
    const char *text = buffer_finish_text(&exchange->cx, &out);
    return text && respond(exchange, MHD_HTTP_OK, "text/plain; version=0.0.4", string_of(text));
}
