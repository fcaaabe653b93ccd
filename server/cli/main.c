#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"

#define LOGIN_USAGE "[--url URL] [--project NAME] [--user NAME] [--ca-file FILE]"

typedef struct Command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary, *usage;
} Command;

static const Command commands[] = {
    {"serve", serve_command, "run the server",
     "--data DIR [--listen HOST:PORT] [--import-dir DIR]... [--export-dir DIR] [--config FILE]\n"
     "       [--tls-cert FILE --tls-key FILE] [--behind-tls-proxy] [--mode all|query|job]\n"
     "       [--storage-url s3://BUCKET/FOLDER]"},
    {"sql", sql_command, "run statements, or type them at a prompt",
     "[-c TEXT | FILE...] [--format table|csv|json] [--raw-text] [--timing]\n       " LOGIN_USAGE},
    {"load", load_command, "upload CSV, JSON Lines, Excel or Parquet files into a table",
     "TABLE FILE... [--create] [--replace [--where CONDITION]] [--header | --no-header]\n"
     "       [--columns A,B] [--ignore-extra] [--rejects TABLE] [--format csv|tsv|jsonl|xlsx|parquet] [--sheet NAME]\n"
     "       [--encoding NAME] [--delimiter C] [--quote C] [--escape C] [--null TEXT] [--skip LINES]\n"
     "       [--decimal-mark .|,] [--date-order dmy|mdy|ymd] [--totals skip|load] [--raw-text]\n       " LOGIN_USAGE},
    {"import-kylin", import_kylin_command, "create the tables and models of Apache Kylin's metadata",
     "DIR " LOGIN_USAGE},
    {"backup", backup_command, "copy a running server's data to a new directory", "DIR " LOGIN_USAGE},
    {"check", check_command, "name the damaged files of a data directory", "DIR"},
    {"reset-password", reset_password_command, "give ADMIN a new password, while the server is stopped",
     "--data DIR [--config FILE]"},
    {"tls-init", tls_init_command, "make a certificate for the server, and the CAFile for its clients",
     "HOST... [--dir DIR]"},
};

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

int command_usage(const char *name, int option)
{
    const Command *command = find_command(name);
    fprintf(option == 'h' ? stdout : stderr, "usage: ashlar %s %s\n", command->name, command->usage);
    return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
}

int command_finish(Context *cx)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot write the output");
    if (failed(cx))
        fprintf(stderr, "ashlar: [%s] %s\n", cx->error.sqlstate, cx->error.message);
    context_free(cx);
    return failed(cx) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void print_commands(FILE *out)
{
    fprintf(out, "usage: ashlar COMMAND [OPTIONS]\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-16s%s\n", commands[i].name, commands[i].summary);
    fprintf(out, "\n`ashlar COMMAND --help` lists a command's options. Clients read ASHLAR_PASSWORD, or ask.\n");
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    const char *name = argc > 1 ? argv[1] : "";
    const Command *command = find_command(name);
    if (command)
        return command->run(argc - 1, argv + 1);
    if (strcmp(name, "--version") == 0) {
        puts("ashlar " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    bool is_asked = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (!is_asked && *name)
        fprintf(stderr, "ashlar: there is no command \"%s\"\n", name);
    print_commands(is_asked ? stdout : stderr);
    return is_asked ? EXIT_SUCCESS : EXIT_USAGE;
}
