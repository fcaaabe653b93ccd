/* metrics_page.h: all that the server tells Prometheus, gathered from each of its parts. */
#pragma once
#include "base/buffer.h"
#include "service/service.h"

bool metrics_page_write(Context *cx, Service *service, Buffer *out);
