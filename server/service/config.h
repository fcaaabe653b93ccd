/* config.h: the server's settings, from its command line and its configuration file (docs/configuration.md).
 * They do not change while the server runs. A new setting is a field here and a line in config.c's table. */
#pragma once
#include "io/s3.h"

typedef enum ServerMode {
    MODE_ALL,
    MODE_QUERY, /* runs no builds; with a storage_url, follows the writer and changes nothing */
    MODE_JOB    /* answers no queries of tables */
} ServerMode;

/* What a project may override. Sizes are in bytes and times in microseconds; 0 means no limit. */
typedef struct Limits {
    uint64_t query_memory, query_timeout;
    uint64_t max_scanned_rows, max_scanned_bytes, max_returned_rows;
    uint64_t max_running_queries, max_queued_queries;
    uint64_t slow_query_time;
    bool cache;
} Limits;

typedef struct ProjectLimits {
    const char *project;
    Limits limits;
} ProjectLimits;

typedef struct Config {
    const char *data_directory, *spill_directory;
    const char *secret_key_file; /* NULL for the one in the data directory */
    TextList import_directories;
    const char *export_directory; /* may be NULL */

    /* What sources may name. */
    TextList trino_urls, odbc_dsns, spark_launchers;
    const char *spark_directory; /* NULL for the spill directory */

    const char *storage_url; /* may be NULL */
    uint64_t storage_cache_size, storage_lease, storage_poll;
    TextList import_urls;
    S3Options s3;

    const char *listen;
    const char *tls_certificate, *tls_key; /* may be NULL */
    bool behind_tls_proxy;
    uint64_t max_connections, max_request_size, max_upload_size;
    uint64_t idle_timeout, request_timeout, session_timeout;

    int mode;      /* a ServerMode */
    int log_level; /* a LogLevel */
    uint64_t threads, server_memory, cache_size, history_size, audit_log_size;

    Limits limits;
    LIST(ProjectLimits) projects;
} Config;

void config_init(Config *config);

/* Text that is kept is copied to cx's arena. An unknown key or a bad value is 22023. */
MUST_USE bool config_set(Context *cx, Config *config, const char *key, const char *value);
MUST_USE bool config_read_file(Context *cx, Config *config, const char *path);

const Limits *config_limits(const Config *config, const char *project);
