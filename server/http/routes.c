#include "http/routes.h"

#include "shared/query_request.h"

const Route routes[] = {
    {"GET", "/healthz", RIGHT_PUBLIC, BODY_IGNORED, handle_health},
    {"GET", "/metrics", RIGHT_SERVER, BODY_IGNORED, handle_metrics},
    {"POST", QUERY_PATH, RIGHT_LOGIN, BODY_IN_MEMORY, handle_query},
    {"POST", QUERY_PATH "/prestate", RIGHT_LOGIN, BODY_IN_MEMORY, handle_describe},
    {"POST", "/ashlar/api/upload", RIGHT_LOGIN, BODY_IN_FILE, handle_upload},
    {"POST", "/ashlar/api/backup", RIGHT_SERVER, BODY_IGNORED, handle_backup},
};

const size_t route_count = COUNT_OF(routes);
