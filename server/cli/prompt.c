#include <editline/readline.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/console.h"
#include "shared/ascii.h"
#include "sql/parser.h"
#include "sql/redaction.h"

enum {
    HISTORY_LINES = 1000
};

static const char help[] = "End a statement with a semicolon. Ctrl-C cancels it, and Ctrl-D quits.\n"
                           "  \\d [TABLE]              list the tables, or the columns of one\n"
                           "  \\format table|csv|json  choose how results are printed\n"
                           "  \\timing                 show or hide the time of each statement\n"
                           "  \\q                      quit\n";

static volatile sig_atomic_t was_interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    was_interrupted = true;
}

static void list_objects(Console *console, const char *table)
{
    static const char tables[] = "SELECT schema_name, table_name, table_type, row_count FROM system.tables "
                                 "WHERE table_type <> 'SYSTEM TABLE' ORDER BY 1, 2";
    static const char columns[] =
        "SELECT column_name, type_name, type_precision, type_scale, is_nullable, key_position FROM system.columns "
        "WHERE UPPER(?) IN (UPPER(table_name), UPPER(schema_name || '.' || table_name)) "
        "ORDER BY schema_name, ordinal_position";
    QueryRequest *request = &console->link.request;
    TypeId type = TYPE_VARCHAR;
    String name = string_of(table);
    request->parameter_types = &type;
    request->parameter_values = &name;
    request->parameter_count = request->parameter_row_count = name.length > 0;
    console_run(console, string_of(name.length ? columns : tables), (Origin){.line = 1});
    request->parameter_types = NULL;
    request->parameter_values = NULL;
    request->parameter_count = request->parameter_row_count = 0;
}

/* False to quit. */
static bool run_command(Console *console, char *line)
{
    char *rest, *command = strtok_r(line, " \t;", &rest);
    const char *argument = strtok_r(NULL, " \t;", &rest);
    if (strcmp(command, "\\q") == 0)
        return false;
    if (strcmp(command, "\\d") == 0)
        list_objects(console, argument ? argument : "");
    else if (strcmp(command, "\\timing") == 0)
        console->shows_timing = !console->shows_timing;
    else if (strcmp(command, "\\format") != 0 || !argument || !output_format_find(argument, &console->printer.format))
        fputs(help, stdout);
    return true;
}

static bool ends_with_statement(String text)
{
    for (size_t length; (length = sql_statement_length(text)) > 0;)
        text = (String){text.data + length, text.length - length};
    return sql_is_blank(text);
}

static bool may_hold_secret(String text)
{
    Context cx;
    context_init(&cx, NULL);
    AstStatementList statements = {0};
    bool found =
        !parse_statements(&cx, text, NULL, &statements) && text_without_secrets(NULL, text).length < text.length;
    for (size_t i = 0; !failed(&cx) && i < statements.count; i++) {
        String own = statement_text(statements.items[i], statements.items[i]->span);
        found |= text_without_secrets(statements.items[i], own).length < own.length;
    }
    context_free(&cx);
    return found;
}

static void remember(const char *text, const char *path)
{
    if (may_hold_secret(string_of(text)))
        return;
    add_history(text);
    mode_t previous = umask(0077);
    if (path)
        write_history(path);
    umask(previous);
}

/* False to quit. */
static bool take_line(Console *console, Bytes *typed, char *line, const char *history_path)
{
    if (typed->length == 0 && line[strspn(line, " \t")] == '\\')
        return run_command(console, line);
    bytes_append_text(typed, typed->length ? "\n" : "");
    bytes_append_text(typed, line);
    const char *text = bytes_text(typed);
    if (text && ends_with_statement(bytes_view(typed))) {
        if (ascii_trim(bytes_view(typed)).length > 0)
            remember(text, history_path);
        console_run(console, bytes_view(typed), (Origin){.line = 1});
        bytes_clear(typed);
    }
    return text != NULL;
}

bool console_prompt(Context *cx, Console *console)
{
    const char *home = getenv("HOME"), *project = console->link.request.project;
    const char *history_path = home ? arena_printf(cx, "%s/.ashlar_history", home) : NULL;
    const char *prompts[] = {arena_printf(cx, "%s> ", project), arena_printf(cx, "%*s> ", (int)strlen(project), "-")};
    if (failed(cx) || !link_run(cx, &console->link, (String){0}))
        return false;
    setlocale(LC_CTYPE, "");
    stifle_history(HISTORY_LINES);
    if (history_path)
        read_history(history_path);
    rl_inhibit_completion = true;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
    printf("Ashlar at %s. Type \\? for help.\n", console->link.options.url);
    Bytes typed = {0};
    for (bool goes_on = true; goes_on;) {
        was_interrupted = false;
        char *line = readline(prompts[typed.length > 0]);
        if (!line) {
            putchar('\n');
            bytes_clear(&typed);
        }
        goes_on = line ? take_line(console, &typed, line, history_path) : was_interrupted;
        free(line);
    }
    bytes_free(&typed);
    return true;
}
