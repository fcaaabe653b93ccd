#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/pages.h"
#include "base/pool.h"
#include "cli/allocator.h"
#include "cli/commands.h"
#include "http/http.h"
#include "io/file.h"
#include "service/metrics.h"

enum {
    PAGE_TRIM_TICKS = 3,
    IDLE_TICKS = 5,
    TRIM_TICKS = 30 /* background work frees memory too */
};

typedef struct Override {
    const char *key, *value;
} Override;

typedef LIST(Override) OverrideList;

static const struct option options[] = {{"data", required_argument},        {"listen", required_argument},
                                        {"import-dir", required_argument},  {"export-dir", required_argument},
                                        {"tls-cert", required_argument},    {"tls-key", required_argument},
                                        {"behind-tls-proxy", no_argument},  {"mode", required_argument},
                                        {"storage-url", required_argument}, {"config", required_argument, NULL, 'c'},
                                        {"help", no_argument, NULL, 'h'},   {0}};

/* The configuration key of each option above, up to --config. */
static const char *const option_keys[] = {"data_dir", "listen",           "import_dir", "export_dir", "tls_cert",
                                          "tls_key",  "behind_tls_proxy", "mode",       "storage_url"};

static bool check_directory(Context *cx, const char *path)
{
    TextList names = {0};
    return !path || directory_list(cx, path, &names);
}

static bool configure(Context *cx, Config *config, const char *path, OverrideList overrides)
{
    config_init(config);
    if (path && !config_read_file(cx, config, path))
        return false;
    for (size_t i = 0; i < overrides.count; i++)
        if (!config_set(cx, config, overrides.items[i].key, overrides.items[i].value))
            return false;
    if (!config->data_directory)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "serve needs --data DIR");
    for (size_t i = 0; i < config->import_directories.count; i++)
        if (!check_directory(cx, config->import_directories.items[i]))
            return false;
    if (!config->spill_directory)
        config->spill_directory = path_join(cx, config->data_directory, "spill");
    return config->spill_directory && check_directory(cx, config->export_directory);
}

static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static void tick_until_signal(Service *service, const sigset_t *signals)
{
    uint64_t statements = 0;
    for (unsigned ticks = 0, idle_ticks = 0; sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 1}) < 0;
         ticks++) {
        service_tick(service);
        uint64_t now = metrics_read(service->metrics, COUNTER_STATEMENTS);
        idle_ticks = now == statements ? idle_ticks + 1 : 0;
        statements = now;
        if (ticks % PAGE_TRIM_TICKS == 0)
            pages_trim();
        if (idle_ticks % TRIM_TICKS == IDLE_TICKS)
            allocator_trim();
    }
}

static void serve(Context *cx, const Config *config, const sigset_t *signals)
{
    HttpServer *server = http_bind(cx, config);
    Service *service = server ? service_open(cx, config) : NULL;
    if (!service)
        return;
    if (http_start(cx, server, service)) {
        log_message(NULL, LEVEL_INFO, "Ashlar " PACKAGE_VERSION " is ready at %s, with %zu threads and its data in %s",
                    http_url(server), pool_threads(),
                    config->storage_url ? config->storage_url : config->data_directory);
        tick_until_signal(service, signals);
        log_message(NULL, LEVEL_INFO, "stopping");
        service_interrupt(service);
        http_stop(server);
    }
    service_close(service);
}

static void run_server(Context *cx, const Config *config)
{
    /* Every thread inherits the mask, so the signals wait for this one. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGXFSZ, SIG_IGN);
    log_set_level((LogLevel)config->log_level);
    allocator_configure();
    allow_many_files();
    pool_start(config->threads);
    serve(cx, config, &signals);
    pool_stop();
}

int serve_command(int argc, char **argv)
{
    Context cx;
    context_init(&cx, NULL);
    OverrideList overrides = {0};
    const char *config_path = NULL;
    int option, index = 0;
    while ((option = getopt_long(argc, argv, "h", options, &index)) == 0 || option == 'c') {
        if (option == 'c')
            config_path = optarg;
        else
            list_push(&cx, &overrides, (Override){option_keys[index], optarg ? optarg : "on"});
    }
    if (option != -1 || optind < argc) {
        context_free(&cx);
        return command_usage(argv[0], option);
    }
    Config config;
    if (configure(&cx, &config, config_path, overrides))
        run_server(&cx, &config);
    return command_finish(&cx);
}
