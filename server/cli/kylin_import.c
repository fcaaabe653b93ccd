/* `ashlar import-kylin`. */
#include "cli/kylin_import.h"

#include "base/buffer.h"
#include "cli/commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *format_text(Context *cx, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        context_record_out_of_memory(cx);
        return "";
    }
    return context_defer(cx, free, text) ? text : "";
}

const char *import_text(Import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(import->cx, format, arguments);
    va_end(arguments);
    return text;
}

void import_leave_out(Import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(import->cx, format, arguments);
    va_end(arguments);
    if (!text_list_has(import->left_out, text))
        list_push(import->cx, &import->left_out, text);
}

/* As opposed to an error of the link, the login or the server. */
static bool is_about_statement(const char *sqlstate)
{
    return strcmp(sqlstate, SQLSTATE_ACCESS_DENIED) != 0 &&
           (strncmp(sqlstate, "42", 2) == 0 || strncmp(sqlstate, "22", 2) == 0 ||
            strcmp(sqlstate, SQLSTATE_NOT_SUPPORTED) == 0 || strcmp(sqlstate, SQLSTATE_LIMIT_EXCEEDED) == 0);
}

bool import_run(Import *import, const char *subject, const char *format, ...)
{
    Context *cx = import->cx;
    va_list arguments;
    va_start(arguments, format);
    const char *sql = format_text(cx, format, arguments);
    va_end(arguments);
    if (failed(cx) || link_run(cx, import->link, string_of(sql)))
        return !failed(cx);
    if (is_about_statement(cx->error.sqlstate)) {
        Error error = cx->error;
        context_clear_error(cx);
        import_leave_out(import, "%s: %s", subject, error.message);
    }
    return false;
}

const char *import_joined(Import *import, TextList texts, const char *separator)
{
    Buffer joined = buffer_for(import->cx);
    for (size_t i = 0; i < texts.count; i++)
        buffer_printf(import->cx, &joined, "%s%s", i ? separator : "", texts.items[i]);
    const char *text = buffer_finish_text(import->cx, &joined);
    return text ? text : "";
}

bool text_list_has(TextList list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], text) == 0)
            return true;
    return false;
}

static void import_all(Import *import)
{
    const KylinMetadata *metadata = &import->metadata;
    for (size_t i = 0; i < metadata->tables.count; i++)
        import_table(import, metadata->tables.items[i]);
    for (size_t i = 0; i < metadata->models.count; i++) {
        KylinModel model;
        bool has_index_plan = json_get(metadata->models.items[i], "all_named_columns") != NULL;
        if (kylin_model_open(import, metadata->models.items[i], &model) &&
            (has_index_plan ? import_index_plan(&model) : import_cubes(&model)))
            printf("Created model %s. Once its tables are loaded: BUILD MODEL %s\n", model.name, model.name);
    }
    for (size_t i = 0; i < metadata->streams.count; i++)
        import_leave_out(import, "the stream into %s: no stream is started",
                         json_text_at(metadata->streams.items[i], "name"));
    if (import->left_out.count)
        printf("Not carried over:\n");
    for (size_t i = 0; i < import->left_out.count; i++)
        printf("  %s\n", import->left_out.items[i]);
}

int import_kylin_command(int argc, char **argv)
{
    Link link = {0};
    int option = link_read_options(&link, argc, argv);
    if (option != -1 || optind != argc - 1)
        return command_usage(argv[0], option);
    Context cx;
    context_init(&cx, NULL);
    Import import = {&cx, &link};
    if (kylin_read_metadata(&cx, argv[optind], &import.metadata) && link_open(&cx, &link))
        import_all(&import);
    return command_finish(&cx);
}
