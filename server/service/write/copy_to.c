#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#include "exec/execution.h"
#include "plan/binder.h"
#include "service/write/copy.h"
#include "service/write/copy_options.h"
#include "source/confine.h"
#include "source/file_writer.h"

/* The file is written under a hidden name, and takes its own only when it is whole. */
typedef struct Export {
    File file, folder;
    const char *name, *draft_name;
    bool overwrites;
} Export;

static const Rel *bind_table(Context *cx, Binder *binder, const AstStatement *ast)
{
    Scope *scope;
    const Rel *rows = bind_from(binder, &(AstTable){AST_TABLE_NAMED, .path = ast->name}, &scope);
    if (!rows || ast->copy.columns.count == 0)
        return rows;
    ColumnList columns = {0};
    ExprList exprs = {0};
    for (size_t i = 0; i < ast->copy.columns.count; i++) {
        AstPath path = ast->copy.columns.items[i];
        const Expr *column = bind_expression(scope, &(AstExpr){AST_COLUMN, .span = path.items[0].span, .path = path});
        if (!column)
            return NULL;
        list_push(cx, &columns, (Column){.id = context_new_id(cx), .type = column->type, .name = path_last(path).text});
        list_push(cx, &exprs, column);
    }
    return failed(cx) ? NULL : rel_project(cx, rows, columns, exprs.items);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static bool settle_format(Context *cx, const char *path, FileOptions *options)
{
    static const char *const unwritten[] = {"xls", "json", "jsonl", "gz", "zst"};
    bool is_unwritten = options->format == FORMAT_JSON_LINES;
    for (size_t i = 0; !options->format && i < COUNT_OF(unwritten); i++)
        is_unwritten |= has_extension(path, unwritten[i]);
    if (!options->format)
        options->format = has_extension(path, "parquet") ? FORMAT_PARQUET
                          : has_extension(path, "xlsx")  ? FORMAT_XLSX
                                                         : FORMAT_CSV;
    if (options->format != FORMAT_CSV && (options->delimiter || options->null_text) && !is_unwritten)
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the options DELIMITER and NULL are only for CSV and TSV");
    if (!options->delimiter && has_extension(path, "tsv"))
        options->delimiter = '\t';
    return !is_unwritten ||
           reject(cx, SQLSTATE_NOT_SUPPORTED, "COPY TO writes only plain CSV, TSV, Excel (.xlsx) and Parquet");
}

static bool refuse_existing(Context *cx, const Export *export)
{
    return reject(cx, SQLSTATE_OBJECT_EXISTS, "%s exists: the option OVERWRITE replaces it", export->file.path);
}

static bool start_export(Statement *statement, Export *export)
{
    Context *cx = statement->cx;
    const Config *config = statement->service->config;
    Confinement exports = {&config->export_directory, config->export_directory != NULL, config->data_directory,
                           "--export-dir"};
    int folder = export->folder.descriptor = confine_open_folder(cx, &exports, export->file.path, &export->name);
    if (folder < 0)
        return false;
    if (!export->overwrites && faccessat(folder, export->name, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return refuse_existing(cx, export);
    uint64_t random = 0;
    const char *draft =
        getrandom(&random, sizeof random, 0) > 0 ? arena_printf(cx, ".ashlar-%016jx", (uintmax_t)random) : NULL;
    export->file.descriptor = draft ? openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640) : -1;
    if (export->file.descriptor < 0)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot create %s: %m", export->file.path);
    export->draft_name = draft;
    return true;
}

static bool write_rows(Statement *statement, const Rel *bound, const FileOptions *options, const File *file)
{
    Context *cx = statement->cx;
    SourceColumnList columns = {0};
    for (size_t i = 0; i < bound->columns.count; i++)
        list_push(cx, &columns, (SourceColumn){bound->columns.items[i].name, bound->columns.items[i].type});
    const Rel *planned = failed(cx) ? NULL : statement_plan(statement, bound);
    Execution *execution = planned ? statement_execute(statement, planned) : NULL;
    if (!execution)
        return false;
    FileWriter *writer = options->format == FORMAT_PARQUET ? parquet_writer_new(cx, file, columns)
                         : options->format == FORMAT_XLSX  ? xlsx_writer_new(cx, file, columns, options)
                                                           : csv_writer_new(cx, file, columns, options);
    Batch batch;
    while (writer && execution_next(execution, &batch) && batch.count > 0 && writer->append(cx, writer, &batch))
        statement->affected_rows += (int64_t)batch.count;
    execution_end(execution);
    return !failed(cx) && writer->finish(cx, writer) && file_sync(cx, file);
}

static bool publish(Context *cx, const Export *export)
{
    int folder = export->folder.descriptor;
    int status = export->overwrites ? renameat(folder, export->draft_name, folder, export->name)
                                    : linkat(folder, export->draft_name, folder, export->name, 0);
    if (status != 0)
        return errno == EEXIST ? refuse_existing(cx, export)
                               : reject(cx, SQLSTATE_IO_ERROR, "cannot create %s: %m", export->file.path);
    return file_sync(cx, &export->folder);
}

bool run_copy_to(Statement *statement)
{
    Context *cx = statement->cx;
    const AstStatement *ast = statement->ast;
    const char *path = ast->copy.files.items[0]->text.data;
    CopyOptions options;
    if (!copy_options_read(cx, ast, &options) || !settle_format(cx, path, &options.file))
        return false;
    Binder *binder = statement_binder(statement, 0);
    if (!binder)
        return false;
    const Rel *bound = ast->copy.query ? bind_query(binder, ast->copy.query) : bind_table(cx, binder, ast);
    Export export = {{-1, path}, {-1, path}, .overwrites = options.overwrite};
    bool is_written = bound && start_export(statement, &export) &&
                      write_rows(statement, bound, &options.file, &export.file) && publish(cx, &export);
    if (export.draft_name)
        unlinkat(export.folder.descriptor, export.draft_name, 0);
    file_close(&export.file);
    file_close(&export.folder);
    return is_written;
}
