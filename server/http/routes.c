#include "http/routes.h"

#include "http/console.h"
#include "http/kylin/routes.h"
#include "shared/query_request.h"

const Route routes[] = {
    {"GET", "/healthz", RIGHT_PUBLIC, BODY_IGNORED, handle_health},
    {"GET", "/metrics", RIGHT_SERVER, BODY_IGNORED, handle_metrics},
    {"POST", QUERY_PATH, RIGHT_LOGIN, BODY_IN_MEMORY, handle_query},
    {"POST", QUERY_PATH "/prestate", RIGHT_LOGIN, BODY_IN_MEMORY, handle_describe},
    {"POST", "/ashlar/api/upload", RIGHT_LOGIN, BODY_IN_FILE, handle_upload},
    {"POST", "/ashlar/api/backup", RIGHT_SERVER, BODY_IGNORED, handle_backup},
    {"POST", "/avatica", RIGHT_PUBLIC, BODY_IN_MEMORY, handle_avatica}, /* its login may be in the body */

    {"GET", "/", RIGHT_PUBLIC, BODY_IGNORED, handle_console_page},
    {"GET", "/console/{file}", RIGHT_PUBLIC, BODY_IGNORED, handle_console_file},
    {"POST", "/ashlar/api/login", RIGHT_LOGIN, BODY_IGNORED, handle_console_login},
    {"POST", "/ashlar/api/logout", RIGHT_LOGIN, BODY_IGNORED, handle_console_logout},

    {"GET", "/kylin/api/user/authentication", RIGHT_LOGIN, BODY_IGNORED, kylin_authentication},
    {"POST", "/kylin/api/user/authentication", RIGHT_LOGIN, BODY_IGNORED, kylin_authentication},
    {"GET", "/kylin/api/projects", RIGHT_LOGIN, BODY_IGNORED, kylin_list_projects},
    {"GET", "/kylin/api/projects/readable", RIGHT_LOGIN, BODY_IGNORED, kylin_list_projects},
    {"POST", "/kylin/api/projects", RIGHT_SERVER, BODY_IN_MEMORY, kylin_create_project},
    {"DELETE", "/kylin/api/projects/{name}", RIGHT_SERVER, BODY_IGNORED, kylin_drop_project},
    {"GET", "/kylin/api/tables_and_columns", RIGHT_LOGIN, BODY_IGNORED, kylin_tables_and_columns},
    {"GET", "/kylin/api/query/tables_and_columns", RIGHT_LOGIN, BODY_IGNORED, kylin_tables_and_columns},
    {"GET", "/kylin/api/tables", RIGHT_LOGIN, BODY_IGNORED, kylin_list_tables},
    {"GET", "/kylin/api/models", RIGHT_LOGIN, BODY_IGNORED, kylin_list_models},
    {"GET", "/kylin/api/models/{project}/{model}/model_desc", RIGHT_LOGIN, BODY_IGNORED, kylin_describe_model},
    {"GET", "/kylin/api/cubes", RIGHT_LOGIN, BODY_IGNORED, kylin_list_cubes},
    {"GET", "/kylin/api/cubes/{cube}", RIGHT_LOGIN, BODY_IGNORED, kylin_get_cube},
    {"GET", "/kylin/api/cube_desc/{cube}/desc", RIGHT_LOGIN, BODY_IGNORED, kylin_describe_cube},
    {"GET", "/kylin/api/cube_desc/{project}/{cube}", RIGHT_LOGIN, BODY_IGNORED, kylin_describe_cube},
    {"DELETE", "/kylin/api/cubes/{cube}", RIGHT_LOGIN, BODY_IGNORED, kylin_drop_cube},
    {"GET", "/kylin/api/models/{model}/indexes", RIGHT_LOGIN, BODY_IGNORED, kylin_list_indexes},
    {"POST", "/kylin/api/models/{model}/indexes", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_build_indexes},
    {"GET", "/kylin/api/models/{model}/segments", RIGHT_LOGIN, BODY_IGNORED, kylin_list_segments},
    {"POST", "/kylin/api/models/{model}/segments", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_build_segments},
    {"PUT", "/kylin/api/models/{model}/segments", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_change_segments},
    {"DELETE", "/kylin/api/models/{model}/segments", RIGHT_LOGIN, BODY_IGNORED, kylin_drop_segments},
    {"PUT", "/kylin/api/cubes/{cube}/build", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_build_cube},
    {"PUT", "/kylin/api/cubes/{cube}/rebuild", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_build_cube},
    {"PUT", "/kylin/api/cubes/{cube}/purge", RIGHT_LOGIN, BODY_IGNORED, kylin_purge_cube},
    {"DELETE", "/kylin/api/cubes/{cube}/segs/{segment}", RIGHT_LOGIN, BODY_IGNORED, kylin_drop_segments},
    {"GET", "/kylin/api/jobs", RIGHT_LOGIN, BODY_IGNORED, kylin_list_jobs},
    {"GET", "/kylin/api/jobs/{id}", RIGHT_LOGIN, BODY_IGNORED, kylin_get_job},
    {"PUT", "/kylin/api/jobs/{id}/cancel", RIGHT_LOGIN, BODY_IGNORED, kylin_cancel_job},
    {"PUT", "/kylin/api/jobs/status", RIGHT_LOGIN, BODY_IN_MEMORY, kylin_change_jobs},
    {"GET", "/kylin/api/query/runningQueries", RIGHT_LOGIN, BODY_IGNORED, kylin_list_queries},
    {"PUT", "/kylin/api/query/{id}/stop", RIGHT_LOGIN, BODY_IGNORED, kylin_stop_query},
    {"DELETE", "/kylin/api/query/cache", RIGHT_SERVER, BODY_IGNORED, kylin_clear_cache},
    {"DELETE", "/kylin/api/query/{id}", RIGHT_LOGIN, BODY_IGNORED, kylin_stop_query},
    {"PUT", "/kylin/api/cache/{entity}/{key}/{event}", RIGHT_SERVER, BODY_IGNORED, kylin_clear_cache},
};

const size_t route_count = COUNT_OF(routes);
