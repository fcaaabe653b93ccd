/* Streams the files to the server as one bundle, with a COPY statement that reads it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/connection.h"
#include "shared/number_text.h"
#include "source/bundle.h"
#include "source/confine.h"
#include "sql/parser.h"

enum {
    OPTION_OF_COPY = OPTION_FIRST_FREE, /* passed on under its own name */
    OPTION_NO_HEADER,
    OPTION_WHERE,
    OPTION_COLUMNS,
    BAR_WIDTH = 30,
    REDRAW_MICROS = 100000
};

typedef struct Upload {
    Context *cx;
    TextList paths;
    size_t next_path;
    int descriptor; /* -1 between files */
    String heading; /* what goes out before the file's bytes */
    uint64_t left;  /* of the file; UINT64_MAX for a pipe */
    uint64_t sent, total;
    bool shows_progress;
    int64_t drawn_at;
} Upload;

typedef struct LoadArguments {
    Link link;
    const char *options; /* of COPY, each after a comma */
    const char *columns;
    bool replaces, has_condition;
} LoadArguments;

static void draw_progress(Upload *upload)
{
    if (!upload->shows_progress ||
        (clock_monotonic() < upload->drawn_at + REDRAW_MICROS && upload->sent != upload->total))
        return;
    static const char bar[BAR_WIDTH + 1] = "##############################";
    uint64_t total = MAX(MAX(upload->total, upload->sent), 1);
    fprintf(stderr, "\r[%-*.*s] %.1f of %.1f MB sent", BAR_WIDTH, (int)(BAR_WIDTH * upload->sent / total), bar,
            (double)upload->sent / 1e6, (double)total / 1e6);
    upload->drawn_at = clock_monotonic();
}

static bool open_next(Upload *upload)
{
    const char *path = upload->paths.items[upload->next_path++];
    bool is_input = strcmp(path, "-") == 0;
    struct stat status;
    upload->descriptor = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (upload->descriptor < 0 || fstat(upload->descriptor, &status) != 0)
        return reject(upload->cx, SQLSTATE_IO_ERROR, "cannot open %s: %m", path);
    bool has_size = S_ISREG(status.st_mode) && !is_input;
    if (!has_size && upload->next_path < upload->paths.count)
        return reject(upload->cx, SQLSTATE_BAD_ARGUMENT, "%s is a pipe, so it must be the last file", path);
    upload->left = has_size ? (uint64_t)status.st_size : UINT64_MAX;
    char size[NUMBER_TEXT_SIZE] = "-";
    if (has_size)
        size[format_unsigned(upload->left, size)] = '\0';
    const char *name = is_input ? "standard input" : path;
    const char *heading = arena_printf(upload->cx, "%s%s %.*s\n", upload->next_path == 1 ? BUNDLE_MAGIC : "", size,
                                       (int)strcspn(name, "\n"), name);
    upload->heading = heading ? string_of(heading) : (String){0};
    return heading != NULL;
}

/* Gives nothing once the file has ended. */
static size_t read_current(Upload *upload, char *buffer, size_t capacity)
{
    if (upload->heading.length > 0) {
        size_t length = MIN(capacity, upload->heading.length);
        memcpy(buffer, upload->heading.data, length);
        upload->heading = (String){upload->heading.data + length, upload->heading.length - length};
        return length;
    }
    const char *path = upload->paths.items[upload->next_path - 1];
    ssize_t length = TEMP_FAILURE_RETRY(read(upload->descriptor, buffer, MIN(capacity, upload->left)));
    if (length < 0)
        context_record_error(upload->cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot read %s: %m", path);
    else if (length == 0 && upload->left > 0 && upload->left != UINT64_MAX)
        context_record_error(upload->cx, (Span){0}, SQLSTATE_IO_ERROR, "%s shrank while it was being read", path);
    if (length <= 0)
        return 0;
    upload->left -= upload->left == UINT64_MAX ? 0 : (uint64_t)length;
    upload->sent += (uint64_t)length;
    draw_progress(upload);
    return (size_t)length;
}

static size_t read_upload(void *argument, char *buffer, size_t capacity)
{
    Upload *upload = argument;
    while (upload->descriptor >= 0 || (upload->next_path < upload->paths.count && open_next(upload))) {
        size_t length = failed(upload->cx) ? 0 : read_current(upload, buffer, capacity);
        if (length > 0)
            return length;
        close(upload->descriptor);
        upload->descriptor = -1;
        if (failed(upload->cx))
            break;
    }
    return failed(upload->cx) ? SIZE_MAX : 0;
}

static bool list_paths(Context *cx, Upload *upload, char **paths, size_t count)
{
    const Confinement anywhere = {(const char *[]){".", "/"}, 2};
    struct stat status;
    for (size_t i = 0; i < count && !failed(cx); i++) {
        if (strcmp(paths[i], "-") != 0 && stat(paths[i], &status) != 0)
            return reject(cx, SQLSTATE_IO_ERROR, "cannot open %s: %m", paths[i]);
        bool is_folder = strcmp(paths[i], "-") != 0 && S_ISDIR(status.st_mode);
        if (!(is_folder ? confine_list(cx, &anywhere, paths[i], &upload->paths)
                        : list_push(cx, &upload->paths, paths[i])))
            return false;
    }
    for (size_t i = 0; i < upload->paths.count; i++)
        upload->total += stat(upload->paths.items[i], &status) == 0 ? (uint64_t)status.st_size : 0;
    return true;
}

/* A name that is not one in SQL, such as my-table, is taken as it is written. */
static const char *table_as_sql(Context *cx, const char *name)
{
    const AstTable *table = parse_from_clause(cx, string_of(name));
    context_clear_error(cx);
    if (!table || table->kind != AST_TABLE_NAMED || table->alias.text)
        return sql_quote_name(cx, name);
    const char *text = "";
    for (size_t i = 0; i < table->path.count && !failed(cx); i++) {
        const char *part = sql_quote_name(cx, table->path.items[i].text);
        text = part ? arena_printf(cx, "%s%s%s", text, i ? "." : "", part) : NULL;
    }
    return text;
}

static const char *columns_as_sql(Context *cx, const char *names)
{
    const char *text = "";
    for (const char *name = names, *end; name && !failed(cx); name = *end ? end + 1 : NULL) {
        end = strchrnul(name, ',');
        const char *one = arena_text(cx, (String){name, (size_t)(end - name)}),
                   *quoted = one ? table_as_sql(cx, one) : NULL;
        text = quoted ? arena_printf(cx, "%s%s%s%s", text, name == names ? "(" : ", ", quoted, *end ? "" : ")") : NULL;
    }
    return text;
}

static const char *request_path(Context *cx, const LoadArguments *arguments, const char *table)
{
    const char *name = table_as_sql(cx, table), *columns = columns_as_sql(cx, arguments->columns);
    const char *sql = failed(cx) ? NULL
                                 : arena_printf(cx, "COPY %s %s FROM 'upload' (REPLACE %s%s)", name, columns,
                                                arguments->replaces ? "true" : "false", arguments->options);
    if (!sql)
        return NULL;
    Bytes url = {0};
    bytes_append_text(&url, "/ashlar/api/upload?project=");
    client_append_escaped(&url, string_of(arguments->link.request.project));
    bytes_append_text(&url, "&sql=");
    client_append_escaped(&url, string_of(sql));
    if (url.failed)
        context_record_out_of_memory(cx);
    const char *path = failed(cx) ? NULL : arena_text(cx, bytes_view(&url));
    bytes_free(&url);
    return path;
}

/* COPY answers with a count, or with a row if it has more to say. */
static void await_counts(Context *cx, Link *link, int64_t *loaded, int64_t *rejected)
{
    for (const Frame *frame; (frame = link_next(cx, link)) && frame->kind != FRAME_END;) {
        if (frame->kind == FRAME_DONE && frame->done.affected_rows >= 0)
            *loaded = frame->done.affected_rows;
        if (frame->kind == FRAME_BATCH && frame->row_count == 1 && frame->field_count == 3) {
            *loaded = *(const int64_t *)frame->columns[0].values;
            *rejected = *(const int64_t *)frame->columns[1].values;
            const String *left_out = frame_cell(frame, 2, 0);
            if (left_out)
                fprintf(stderr, "ashlar: left out columns that the table lacks: %.*s\n", (int)left_out->length,
                        left_out->data);
        }
    }
}

static void load(Context *cx, LoadArguments *arguments, const char *table, char **paths, size_t count)
{
    Upload upload = {cx, .descriptor = -1, .shows_progress = isatty(STDERR_FILENO)};
    Link *link = &arguments->link;
    if (!list_paths(cx, &upload, paths, count) || !link_open(cx, link) || !link_run(cx, link, (String){0}))
        return;
    const char *path = request_path(cx, arguments, table);
    int64_t loaded = 0, rejected = 0;
    if (path &&
        link_send(cx, link,
                  &(ClientRequest){path, "application/octet-stream", .read = read_upload, .read_argument = &upload}))
        await_counts(cx, link, &loaded, &rejected);
    if (upload.drawn_at)
        fputs("\r\033[K", stderr);
    if (failed(cx))
        return;
    printf("Loaded %jd row%s into %s", (intmax_t)loaded, loaded == 1 ? "" : "s", table);
    if (rejected > 0)
        printf(", and rejected %jd", (intmax_t)rejected);
    puts(".");
}

static void add_option(Context *cx, LoadArguments *arguments, const char *name, const char *value)
{
    const char *literal = value ? sql_quote_string(cx, string_of(value)) : "true";
    char *key = arena_text(cx, string_of(name));
    if (failed(cx))
        return;
    for (char *dash; (dash = strchr(key, '-'));)
        *dash = '_';
    arguments->options = arena_printf(cx, "%s, \"%s\" %s", arguments->options, key, literal);
}

static bool take_option(Context *cx, LoadArguments *arguments, int option, const char *name)
{
    if (option == OPTION_OF_COPY && strcmp(name, "replace") == 0)
        arguments->replaces = true;
    else if (option == OPTION_OF_COPY)
        add_option(cx, arguments, name, optarg);
    else if (option == OPTION_NO_HEADER)
        add_option(cx, arguments, "header", "false");
    else if (option == OPTION_WHERE)
        add_option(cx, arguments, "replace-where", optarg);
    else if (option == OPTION_COLUMNS)
        arguments->columns = optarg;
    else
        return link_take_option(&arguments->link, option, optarg);
    arguments->has_condition |= option == OPTION_WHERE;
    return true;
}

#define FLAG(name)                              \
    {                                           \
        name, no_argument, NULL, OPTION_OF_COPY \
    }
#define VALUE(name)                                   \
    {                                                 \
        name, required_argument, NULL, OPTION_OF_COPY \
    }

int load_command(int argc, char **argv)
{
    /* clang-format off */
    static const struct option options[] = {
        FLAG("create"), FLAG("replace"), FLAG("header"), FLAG("ignore-extra"), FLAG("raw-text"),
        VALUE("format"), VALUE("encoding"), VALUE("delimiter"), VALUE("quote"), VALUE("escape"), VALUE("null"),
        VALUE("decimal-mark"), VALUE("date-order"), VALUE("totals"), VALUE("skip"), VALUE("sheet"), VALUE("rejects"),
        {"no-header", no_argument, NULL, OPTION_NO_HEADER},
        {"where", required_argument, NULL, OPTION_WHERE},
        {"columns", required_argument, NULL, OPTION_COLUMNS},
        LOGIN_OPTIONS, {0},
    };
    /* clang-format on */
    Context cx;
    context_init(&cx, NULL);
    LoadArguments arguments = {.options = ""};
    int option, index = 0;
    do
        option = getopt_long(argc, argv, "h", options, &index);
    while (take_option(&cx, &arguments, option, options[index].name));
    bool lacks_replace = option == -1 && arguments.has_condition && !arguments.replaces;
    if (lacks_replace)
        fputs("ashlar: --where chooses the rows that --replace deletes, so it needs --replace\n", stderr);
    if (option != -1 || argc - optind < 2 || lacks_replace) {
        context_free(&cx);
        return command_usage(argv[0], option);
    }
    if (!failed(&cx))
        load(&cx, &arguments, argv[optind], argv + optind + 1, (size_t)(argc - optind - 1));
    return command_finish(&cx);
}
