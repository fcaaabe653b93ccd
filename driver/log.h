/* log.h: the optional log of requests and their outcomes. With a NULL file these do nothing. It never holds a password:
 * string literals, parameters and the server's messages, which may quote either, are all left out. */
#pragma once
#include "driver/platform.h"
#include "shared/frame.h"
#include "shared/query_request.h"

void log_connection(FILE *log, const char *url, const char *user, const char *project);
void log_request(FILE *log, const QueryRequest *request);
void log_end(FILE *log, const FrameEnd *end);
/* For failures that the driver words itself. */
void log_failure(FILE *log, const char *sqlstate, const char *message);
