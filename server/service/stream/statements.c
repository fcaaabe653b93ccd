/* CREATE, ALTER, PAUSE, RESUME and DROP STREAM. They change only the catalog, which the stream's thread follows. */
#include <strings.h>

#include "service/ddl/support.h"
#include "service/stream/dead_letters.h"
#include "service/stream/options.h"
#include "service/stream/streams.h"
#include "service/write/copy_table.h"

static const Table *find_target(Statement *statement)
{
    const Table *table = statement_find_table(statement, statement->ast->stream_table);
    if (table && !stream_can_write_to(table))
        return fail(statement->cx, SQLSTATE_NOT_SUPPORTED,
                    "a stream cannot write to a view, a temporary table or an external one");
    return table;
}

static DependencyList dependencies_of(Context *cx, const StreamDefinition *stream, const Table *dead_letters)
{
    DependencyList dependencies = {0};
    list_push(cx, &dependencies, (Dependency){stream->table, stream->time_column});
    for (size_t i = 0; i < stream->mappings.count; i++)
        list_push(cx, &dependencies, (Dependency){stream->table, stream->mappings.items[i].column});
    for (size_t i = 0; i < DEAD_LETTER_COLUMNS; i++)
        list_push(cx, &dependencies, (Dependency){dead_letters->id, dead_letters->columns.items[i].id});
    return dependencies;
}

static bool commit_and_start(Statement *statement)
{
    if (!transaction_commit(statement->cx, statement->transaction))
        return false;
    streams_catch_up(statement->service->streams);
    return true;
}

bool run_create_stream(Statement *statement)
{
    Context *cx = statement->cx;
    const Object *existing = statement_find_in_project(statement, OBJECT_STREAM);
    if (failed(cx))
        return false;
    if (existing && statement->ast->if_not_exists)
        return true;
    const Table *table = find_target(statement);
    if (!table)
        return false;
    Database *database = statement->service->database;
    StreamDefinition stream = {database_new_id(database), statement->project->id, table->id,
                               .name = statement->ast->name.items[0].text};
    AstName names[] = {{snapshot_schema_name(statement->snapshot, table)},
                       {arena_printf(cx, "%s_DEAD_LETTERS", stream.name)}};
    AstPath letters_name = {names, COUNT_OF(names)};
    if (failed(cx) || !stream_options_read(statement, table, &stream, &letters_name))
        return false;
    const Table *letters = dead_letters_open(statement, letters_name);
    if (!letters)
        return false;
    if (letters->id == stream.table)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "a stream's dead letters need a table of their own");
    stream.dead_letters = letters->id;
    return note_refused_input(statement, letters, table) &&
           stream_definition_put(cx, statement->transaction, &stream, dependencies_of(cx, &stream, letters)) &&
           stream_progress_put(cx, statement->transaction, stream.id, &(StreamProgress){database_new_id(database)}) &&
           commit_and_start(statement);
}

bool run_alter_stream(Statement *statement)
{
    const Object *object = statement_require_in_project(statement, OBJECT_STREAM);
    if (!object)
        return !failed(statement->cx);
    StreamDefinition stream;
    return stream_definition_read(statement->cx, statement->snapshot, object, &stream) &&
           stream_login_change(statement, &stream.kafka) &&
           stream_definition_put(statement->cx, statement->transaction, &stream, object->dependencies);
}

/* Any new version of the definition makes a stream that has failed try again. */
static bool put_paused(Statement *statement, const Object *object, bool is_paused)
{
    StreamDefinition stream;
    if (!object || !stream_definition_read(statement->cx, statement->snapshot, object, &stream))
        return false;
    stream.is_paused = is_paused;
    return stream_definition_put(statement->cx, statement->transaction, &stream, object->dependencies);
}

bool run_pause_stream(Statement *statement)
{
    return put_paused(statement, statement_require_in_project(statement, OBJECT_STREAM), true);
}

static bool allow_gaps(Statement *statement, ObjectId stream)
{
    StreamProgress progress;
    if (!stream_progress_read(statement->cx, statement->snapshot, stream, &progress))
        return false;
    progress.skips_lost = true;
    return stream_progress_put(statement->cx, statement->transaction, stream, &progress);
}

bool run_resume_stream(Statement *statement)
{
    AstOptionList options = statement->ast->options;
    for (size_t i = 0; i < options.count; i++)
        if (strcasecmp(options.items[i].name.text, "SKIP_LOST") != 0 || options.items[i].value.data)
            return reject_at(statement->cx, options.items[i].span, SQLSTATE_BAD_ARGUMENT,
                             "RESUME STREAM has one option, SKIP_LOST, which takes no value");
    const Object *stream = statement_require_in_project(statement, OBJECT_STREAM);
    return put_paused(statement, stream, false) && (options.count == 0 || allow_gaps(statement, stream->id)) &&
           commit_and_start(statement);
}

bool run_drop_stream(Statement *statement)
{
    const Object *stream = statement_require_in_project(statement, OBJECT_STREAM);
    return stream ? transaction_drop(statement->cx, statement->transaction, stream->id, false) : !failed(statement->cx);
}
