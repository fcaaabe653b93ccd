/* The commands that work on a data directory that no server has open. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "io/file.h"
#include "service/object_storage.h"

static bool is_data_directory(Context *cx, const char *directory)
{
    const char *catalog = path_join(cx, directory, "catalog.db");
    return catalog &&
           (path_exists(catalog) || reject(cx, SQLSTATE_BAD_ARGUMENT, "%s is not a data directory", directory));
}

int check_command(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1 || optind != argc - 1)
        return command_usage(argv[0], option);
    Context cx;
    context_init(&cx, NULL);
    TextList problems = {0};
    if (is_data_directory(&cx, argv[optind]) && database_check(&cx, argv[optind], &problems)) {
        for (size_t i = 0; i < problems.count; i++)
            puts(problems.items[i]);
        if (problems.count > 0)
            context_record_error(&cx, (Span){0}, SQLSTATE_DATA_DAMAGED, "damaged files: %zu", problems.count);
        else
            puts("No file is damaged.");
    }
    return command_finish(&cx);
}

static Database *open_for_reset(Context *cx, const char *directory, const char *config_path)
{
    Config config;
    config_init(&config);
    S3 *s3;
    DatabaseOptions quiet = {.manual_upkeep = true};
    if ((config_path && !config_read_file(cx, &config, config_path)) ||
        !object_storage_configure(cx, &config, &s3, &quiet.bucket))
        return NULL;
    return config.storage_url || is_data_directory(cx, directory) ? database_open(cx, directory, &quiet) : NULL;
}

int reset_password_command(int argc, char **argv)
{
    static const struct option options[] = {{"data", required_argument, NULL, 'd'},
                                            {"config", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *directory = NULL, *config_path = NULL;
    int option;
    while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'd' || option == 'c') {
        if (option == 'd')
            directory = optarg;
        else
            config_path = optarg;
    }
    if (option != -1 || optind < argc || !directory)
        return command_usage(argv[0], option);
    Context cx;
    context_init(&cx, NULL);
    Database *database = open_for_reset(&cx, directory, config_path);
    if (database) {
        if (service_reset_admin(&cx, database))
            puts("ADMIN has a new password.");
        database_close(database);
    }
    return command_finish(&cx);
}
