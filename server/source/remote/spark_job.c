#include "source/remote/spark_job.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "io/scratch.h"
#include "shared/utf8.h"

#define STATEMENT_FILE "statement.sql"
#define OUTPUT_FILE "output"
#define LOG_FILE "log"
#define CHANGED_NUMBER "a column of exact numbers has another type"

enum {
    STOP_PATIENCE_MILLISECONDS = 3000,
    SHOWN_LOG_BYTES = 600
};

/* What the generated SQL and the reading of its results rely on. */
static const char *const spark_settings[] = {
    "spark.sql.ansi.enabled=true",
    "spark.sql.ansi.doubleQuotedIdentifiers=false",
    "spark.sql.parser.escapedStringLiterals=false",
    "spark.sql.variable.substitute=false",
    "spark.sql.session.timeZone=UTC",
    "spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED",
    "spark.sql.parquet.compression.codec=snappy",
    "spark.sql.files.maxRecordsPerFile=262144",
};

const char *spark_job_directory(Context *cx, const RemoteQuery *query)
{
    const char *made = scratch_directory(cx, query->rules->spark_directory);
    char *absolute = made ? scratch_array(cx, &cx->arena, char, PATH_MAX) : NULL;
    return !absolute || realpath(made, absolute) ? absolute : fail(cx, SQLSTATE_IO_ERROR, "cannot resolve %s", made);
}

const char *spark_literal(Context *cx, const char *text)
{
    Buffer out = buffer_for(cx);
    buffer_append_text(cx, &out, "'");
    for (; *text; text++)
        buffer_printf(cx, &out, *text == '\'' || *text == '\\' ? "\\%c" : "%c", *text);
    buffer_append_text(cx, &out, "'");
    return buffer_finish_text(cx, &out);
}

/* The launcher splits its script at semicolons, drops lines, fills in ${variables} and runs !commands, by rules of
 * quoting that are not Spark's own. So it gets one line with none of these: a literal has them as escapes, and a name
 * that holds one is refused. */
static const char *script_of(Context *cx, const char *sql)
{
    Buffer out = buffer_for(cx);
    char quote = '\0';
    for (const char *at = sql; *at && !failed(cx); at++) {
        bool is_escaped = quote == '\'' && *at == '\\' && at[1];
        at += is_escaped;
        bool is_control = (unsigned char)*at < ' ',
             is_special = is_control || *at == ';' || (*at == '$' && at[1] == '{');
        if (!is_special)
            buffer_append(cx, &out, at - is_escaped, 1 + is_escaped);
        else if (quote == '\'')
            buffer_printf(cx, &out, "\\u%04x", (unsigned)*at);
        else if (!quote && is_control)
            buffer_append_text(cx, &out, " ");
        else
            context_record_error(cx, (Span){0}, SQLSTATE_NOT_SUPPORTED,
                                 "a name with a semicolon, ${ or a control character cannot be sent to Spark");
        if (!is_escaped && (quote ? *at == quote : *at == '\'' || *at == '`'))
            quote = (char)(quote ? '\0' : *at);
    }
    return buffer_finish_text(cx, &out);
}

/* The launcher takes seconds to start, and stops at a statement that fails. So the check goes into the same script. */
static const char *checked_script(Context *cx, RemoteStatement statement)
{
    const char *script = statement.sql ? script_of(cx, statement.sql) : NULL;
    if (!script || statement.numbers.count == 0)
        return script;
    Buffer out = buffer_for(cx);
    for (size_t i = 0; i < statement.numbers.count; i++) {
        RemoteNumber number = statement.numbers.items[i];
        buffer_printf(cx, &out, "%sTYPEOF(MAX(%s)) RLIKE '%s,%u[)]$'", i ? " AND " : "SELECT ASSERT_TRUE(", number.text,
                      number.type.scale ? "" : "int$|", number.type.scale);
    }
    buffer_printf(cx, &out, ", '" CHANGED_NUMBER "') FROM %s WHERE 1 = 0", statement.tables);
    const char *sql = buffer_finish_text(cx, &out), *check = sql ? script_of(cx, sql) : NULL;
    return check ? arena_printf(cx, "%s;\n%s", check, script) : NULL;
}

static char *const *arguments_of(Context *cx, const RemoteQuery *query, const char *setting)
{
    TextList words = {0};
    char *rest =
        arena_text(cx, string_of(spark_launcher_command(query->rules, query->source->settings[SOURCE_ADDRESS])));
    for (const char *word; rest && (word = strtok_r(NULL, " \t", &rest));)
        list_push(cx, &words, word);
    for (size_t i = 0; i < COUNT_OF(spark_settings) + (setting != NULL); i++) {
        list_push(cx, &words, "--conf");
        list_push(cx, &words, i < COUNT_OF(spark_settings) ? spark_settings[i] : setting);
    }
    list_push(cx, &words, "-f");
    list_push(cx, &words, STATEMENT_FILE);
    list_push(cx, &words, NULL);
    return failed(cx) ? NULL : (char *const *)words.items;
}

/* The server's own variables may hold its secrets. */
static char *const *environment_of(Context *cx)
{
    TextList variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_with(*variable, "ASHLAR_"))
            list_push(cx, &variables, *variable);
    list_push(cx, &variables, NULL);
    return failed(cx) ? NULL : (char *const *)variables.items;
}

/* In a process group of its own, so that its JVM can be stopped with it. */
static bool spawn(Context *cx, const RemoteQuery *query, const char *directory, const char *setting, pid_t *child)
{
    char *const *arguments = arguments_of(cx, query, setting), *const *environment = environment_of(cx);
    if (!arguments || !environment)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_addchdir_np(&actions, directory) |
                posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) |
                posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, OUTPUT_FILE, O_WRONLY | O_CREAT, 0600) |
                posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, LOG_FILE, O_WRONLY | O_CREAT, 0600) |
                posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    error = error ? error : posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 || reject(cx, SQLSTATE_CANNOT_CONNECT, "cannot run its launcher: %s", strerror(error));
}

/* Leaves the child to be collected, so that the number of its group stays taken. */
static bool has_ended(pid_t child)
{
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

/* Returns whether it succeeded. */
static bool await(Context *cx, const RemoteQuery *query, pid_t child)
{
    while (!has_ended(child) && query_may_wait(cx, query))
        poll(NULL, 0, REMOTE_POLL_MILLISECONDS);
    kill(-child, SIGTERM);
    for (int waited = 0; !has_ended(child) && waited < STOP_PATIENCE_MILLISECONDS; waited += REMOTE_POLL_MILLISECONDS)
        poll(NULL, 0, REMOTE_POLL_MILLISECONDS);
    kill(-child, SIGKILL);
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0 && !failed(cx);
}

static const char *find_text(String text, const char *wanted)
{
    return text.length ? memmem(text.data, text.length, wanted, strlen(wanted)) : NULL;
}

static const char *state_of_failure(String line)
{
    static const char *const known[][2] = {
        {"[TABLE_OR_VIEW_NOT_FOUND", SQLSTATE_TABLE_NOT_FOUND},
        {"[UNRESOLVED_COLUMN", SQLSTATE_COLUMN_NOT_FOUND},
        {"] " CHANGED_NUMBER, SQLSTATE_COLUMN_NOT_FOUND},
        {"[SCHEMA_NOT_FOUND", SQLSTATE_SCHEMA_NOT_FOUND},
        {"BY_ZERO]", SQLSTATE_DIVISION_BY_ZERO},
        {"_OVERFLOW", SQLSTATE_OUT_OF_RANGE},
        {"[NUMERIC_VALUE_OUT_OF_RANGE", SQLSTATE_OUT_OF_RANGE},
        {"[CAST_INVALID_INPUT", SQLSTATE_BAD_CAST},
        {"_TOO_MANY_ROWS]", SQLSTATE_CARDINALITY},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (find_text(line, known[i][0]))
            return known[i][1];
    return SQLSTATE_LINK_FAILURE;
}

/* The last line that has the mark; empty if there is none. */
static String last_line_with(String log, const char *mark)
{
    String line = {"", 0};
    for (const char *found, *end = log.data + log.length; (found = find_text(log, mark));) {
        const char *before = memrchr(log.data, '\n', (size_t)(found - log.data)),
                   *after = memchr(found, '\n', (size_t)(end - found));
        line.data = before ? before + 1 : log.data;
        log.data = after ? after : end;
        log.length = (size_t)(end - log.data);
        line.length = (size_t)(log.data - line.data);
    }
    return line;
}

/* The reason is somewhere among Spark's log lines and stack traces. */
static bool report_failure(Context *cx, const char *directory)
{
    static const char *const marks[] = {"SQLSTATE: ", "Exception: ", " ERROR ", " "};
    const char *path = path_join(cx, directory, LOG_FILE);
    String log, line = {"", 0};
    if (!path || !file_map(cx, path, &log))
        return false;
    for (size_t i = 0; line.length == 0 && i < COUNT_OF(marks); i++)
        line = last_line_with(log, marks[i]);
    line = utf8_truncate((String){line.data, utf8_valid_length(line)}, SHOWN_LOG_BYTES);
    return reject(cx, state_of_failure(line), "its launcher failed: %.*s", (int)line.length, line.data);
}

bool spark_job_run(Context *cx, const RemoteQuery *query, const char *directory, const char *setting,
                   RemoteStatement statement, String *output)
{
    const char *script = checked_script(cx, statement);
    const char *script_path = path_join(cx, directory, STATEMENT_FILE),
               *output_path = path_join(cx, directory, OUTPUT_FILE);
    pid_t child;
    if (!script || failed(cx) || !file_save(cx, script_path, string_of(script)) ||
        !spawn(cx, query, directory, setting, &child))
        return false;
    if (!await(cx, query, child))
        return !failed(cx) && report_failure(cx, directory);
    return file_map(cx, output_path, output);
}
