/* routes.h: Kylin's REST calls other than queries (docs/kylin-clients.md). A model stands for both Kylin's model
 * and its cube. */
#pragma once
#include "http/routes.h"

bool kylin_authentication(Exchange *exchange);
bool kylin_list_projects(Exchange *exchange);
bool kylin_create_project(Exchange *exchange);
bool kylin_drop_project(Exchange *exchange);
bool kylin_tables_and_columns(Exchange *exchange);
bool kylin_list_tables(Exchange *exchange);
bool kylin_list_models(Exchange *exchange);
bool kylin_describe_model(Exchange *exchange);
bool kylin_list_cubes(Exchange *exchange);
bool kylin_get_cube(Exchange *exchange);
bool kylin_describe_cube(Exchange *exchange);
bool kylin_drop_cube(Exchange *exchange);
bool kylin_list_indexes(Exchange *exchange);
bool kylin_build_indexes(Exchange *exchange);
bool kylin_list_segments(Exchange *exchange);
bool kylin_build_segments(Exchange *exchange);
bool kylin_change_segments(Exchange *exchange);
bool kylin_drop_segments(Exchange *exchange);
bool kylin_build_cube(Exchange *exchange);
bool kylin_purge_cube(Exchange *exchange);
bool kylin_list_jobs(Exchange *exchange);
bool kylin_get_job(Exchange *exchange);
bool kylin_cancel_job(Exchange *exchange);
bool kylin_change_jobs(Exchange *exchange);
bool kylin_list_queries(Exchange *exchange);
bool kylin_stop_query(Exchange *exchange);
bool kylin_clear_cache(Exchange *exchange);
