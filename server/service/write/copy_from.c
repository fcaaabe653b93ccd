#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pool.h"
#include "io/scratch.h"
#include "service/write/copy.h"
#include "service/write/copy_options.h"
#include "service/write/copy_table.h"
#include "service/write/target.h"
#include "source/bundle.h"
#include "source/confine.h"
#include "source/folder_keys.h"
#include "source/s3_files.h"

enum {
    MAX_NAMES_SHOWN = 50,
    ROW_NUMBER_BITS = 40 /* for one file's rows; its place among the files goes above them */
};

typedef struct Copy {
    Statement *statement;
    CopyOptions options;
    Confinement imports;
    BundledFileList files; /* of these, only an upload's are open */
    TextList paths;        /* their names again */
    Rejects rejects;
    const char *left_out; /* the names of columns that an upload has and the table lacks; may be NULL */
    int64_t kept_rows;    /* that REPLACE_WHERE left in the table */

    AstTable named;
    WriteTarget target;
    PositionList positions;   /* in the table, */
    SourceColumnList columns; /* of the columns that the files may give */
    RowSink sink;             /* with no writer before the first file */
    PositionList written;     /* the positions that the writer takes */
} Copy;

/* One file on its way in. */
typedef struct Load {
    Context cx;
    Copy *copy;
    size_t index;
    SourceFile *file;
    size_t described;       /* the first so many columns were made for this file */
    LIST(Vector) constants; /* from its folders; they follow the file's own columns */
    SourceColumnList left_out;
    Vector *lane_columns;
} Load;

static void close_descriptor(void *descriptor)
{
    close((int)(intptr_t)descriptor);
}

/* Closes the descriptor with cx. */
static bool span_whole_file(Context *cx, int descriptor, const char *name, FileSpan *span)
{
    struct stat status;
    if (descriptor >= 0 && !context_defer(cx, close_descriptor, (void *)(intptr_t)descriptor))
        return false;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot open %s: %m", name);
    *span = (FileSpan){descriptor, 0, (uint64_t)status.st_size};
    return true;
}

static bool list_upload(Context *cx, Copy *copy, const char *path, const char *name)
{
    FileSpan span;
    if (!span_whole_file(cx, open(path, O_RDONLY | O_CLOEXEC), name, &span) ||
        !bundle_list(cx, span, name, &copy->files))
        return false;
    for (size_t i = 0; i < copy->files.count; i++)
        list_push(cx, &copy->paths, copy->files.items[i].name);
    return !failed(cx);
}

static bool list_files(Copy *copy)
{
    Statement *statement = copy->statement;
    Context *cx = statement->cx;
    AstExprList paths = statement->ast->copy.files;
    if (statement->request->upload_path)
        return list_upload(cx, copy, statement->request->upload_path, paths.items[0]->text.data);
    const Config *config = statement->service->config;
    copy->imports = (Confinement){config->import_directories.items, config->import_directories.count,
                                  config->data_directory, "--import-dir"};
    S3Confinement buckets = {statement->service->s3, config->import_urls.items, config->import_urls.count,
                             config->storage_url};
    TextList found = {0};
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i]->text.data;
        if (!(is_s3_url(path) ? s3_files_list(cx, &buckets, path, &found)
                              : confine_list(cx, &copy->imports, path, &found)))
            return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        list_push(cx, &copy->files, (BundledFile){found.items[i], {.descriptor = -1}});
        list_push(cx, &copy->paths, found.items[i]);
    }
    return !failed(cx);
}

/* The copy goes with cx, so the spill directory holds one object at a time. */
static bool download(Context *cx, const Service *service, const char *url, FileSpan *span)
{
    S3Request request = {S3_GET, url, .file = scratch_file(cx, service->config->spill_directory)};
    if (!request.file || !s3_require(cx, service->s3, &request))
        return false;
    *span = (FileSpan){request.file->descriptor, 0, request.received};
    return true;
}

static bool open_listed(Context *cx, const Copy *copy, BundledFile *file)
{
    if (is_s3_url(file->name))
        return download(cx, copy->statement->service, file->name, &file->span);
    return span_whole_file(cx, confine_open(cx, &copy->imports, file->name), file->name, &file->span);
}

static bool open_file(Load *load)
{
    BundledFile file = load->copy->files.items[load->index];
    if (file.span.descriptor < 0 && !open_listed(&load->cx, load->copy, &file))
        return false;
    if (file.span.size == 0 && (load->copy->options.replace || load->copy->options.replace_where))
        return reject(&load->cx, SQLSTATE_BAD_DATA, "%s is empty, as a failed export is, so no rows are replaced",
                      file.name);
    load->file = source_file_open(&load->cx, file.span, file.name, &load->copy->options.file);
    if (load->file && load->copy->statement->request->upload_path)
        load->file->left_out = &load->left_out;
    return load->file != NULL;
}

static bool create_table(Load *load)
{
    Copy *copy = load->copy;
    SourceColumnList columns = {0};
    if (!load->file->reader->describe(&load->cx, load->file, &columns))
        return false;
    if (columns.count == 0)
        return reject(&load->cx, SQLSTATE_BAD_DATA, "%s: the file is empty, so there is no table to create",
                      load->file->name);
    load->described = columns.count;
    return folder_keys_describe(&load->cx, copy->paths.items, copy->paths.count, &columns) &&
           copy_create_table(copy->statement, copy->named.path, columns) &&
           copy_may_write(copy->statement, copy->named.path);
}

static bool open_target(Copy *copy)
{
    Statement *statement = copy->statement;
    Context *cx = statement->cx;
    const CopyOptions *options = &copy->options;
    if ((options->replace || options->replace_where) &&
        !copy_delete_rows(statement, copy->named.path, options->replace_where))
        return false;
    if (options->replace_where &&
        !copy_count_other_rows(statement, copy->named.path, options->replace_where, &copy->kept_rows))
        return false;
    const WriteTarget *target = &copy->target;
    if (!write_target_open(statement, 0, &copy->named, &copy->target) ||
        !write_target_positions(cx, target, statement->ast->copy.columns, &copy->positions))
        return false;
    for (size_t i = 0; i < copy->positions.count; i++) {
        uint32_t position = copy->positions.items[i];
        const TableColumn *column = &target->table->columns.items[position];
        const char *name = column->name;
        for (size_t shown = 0; target->positions && shown < target->named->columns.count; shown++)
            name = target->positions[shown] == position ? target->named->columns.items[shown].name : name;
        bool has_default = column->default_text || (target->fixed && target->fixed[position]);
        list_push(cx, &copy->columns, (SourceColumn){name, column->type, has_default});
    }
    return !failed(cx);
}

/* Takes the columns that the file's folders give out of the two lists, and puts their positions in `from_folders`. */
static bool take_folder_columns(Load *load, SourceColumnList *columns, PositionList *positions,
                                PositionList *from_folders)
{
    Context *cx = &load->cx;
    const Copy *copy = load->copy;
    FolderKeyList keys = {0};
    if (!folder_keys_of(cx, copy->paths.items[load->index], &keys))
        return false;
    for (size_t i = 0; i < copy->columns.count && !failed(cx); i++) {
        SourceColumn *column = &copy->columns.items[i];
        size_t key = i < load->described ? keys.count : 0;
        while (key < keys.count && source_find_column(copy->columns, string_of(keys.items[key].name)) != (ptrdiff_t)i)
            key++;
        if (key == keys.count) {
            list_push(cx, columns, *column);
            list_push(cx, positions, copy->positions.items[i]);
            continue;
        }
        Value *value = arena_new(cx, Value);
        if (!value || !folder_key_value(cx, load->file->name, keys.items[key], column, value))
            return false;
        list_push(cx, &load->constants, vector_constant(physical_of(column->type), value));
        list_push(cx, from_folders, copy->positions.items[i]);
        list_push(cx, &load->file->folder_columns, *column);
    }
    return !failed(cx);
}

static bool finish_writer(Copy *copy)
{
    return !copy->sink.writer || finish_writing(copy->statement, copy->sink.writer);
}

/* Files that give the same columns share a writer, and so parts. */
static bool ready_writer(Copy *copy, PositionList positions)
{
    Statement *statement = copy->statement;
    Context *cx = statement->cx;
    size_t size = positions.count * sizeof *positions.items;
    if (copy->sink.writer && positions.count == copy->written.count &&
        memcmp(positions.items, copy->written.items, size) == 0)
        return true;
    copy->written =
        (PositionList){arena_copy(cx, positions.items, positions.count, sizeof *positions.items), positions.count};
    WriteSpec spec;
    if (!copy->written.items || !finish_writer(copy) || !statement_refresh(statement) ||
        !write_target_open(statement, 0, &copy->named, &copy->target) ||
        !write_target_spec(cx, &copy->target, copy->written, WRITE_UPSERT, &spec))
        return false;
    spec.row_word = "line";
    copy->sink = (RowSink){table_writer_new(cx, statement->transaction, &spec), &copy->target, spec.positions};
    return copy->sink.writer != NULL;
}

static bool accept_rows(Context *cx, void *argument, size_t lane, const Batch *batch, uint64_t first_row)
{
    const Load *load = argument;
    size_t width = load->copy->written.count;
    Batch whole = {load->lane_columns + lane * width, width, batch->count};
    for (size_t i = 0; i < width; i++)
        whole.columns[i] = i < batch->column_count ? batch->columns[i] : load->constants.items[i - batch->column_count];
    return append_checked(cx, &load->copy->sink, lane, &whole, first_row + (load->index << ROW_NUMBER_BITS));
}

static bool refuse_row(Context *cx, void *argument, size_t lane, const BadRow *row)
{
    (void)lane;
    return rejects_add(cx, &((Load *)argument)->copy->rejects, row);
}

static bool read_file(Load *load)
{
    Context *cx = &load->cx;
    Copy *copy = load->copy;
    SourceColumnList columns = {0};
    PositionList candidates = {0}, from_folders = {0}, positions = {0};
    SourcePlaceList given = {0};
    if (!take_folder_columns(load, &columns, &candidates, &from_folders))
        return false;
    if (columns.count > 0 && !load->file->reader->match(cx, load->file, columns, &given))
        return false;
    if (given.count == 0)
        return reject(cx, SQLSTATE_BAD_DATA, "%s: the file has none of the table's columns", load->file->name);
    for (size_t i = 0; i < given.count + from_folders.count; i++)
        list_push(cx, &positions,
                  i < given.count ? candidates.items[given.items[i]] : from_folders.items[i - given.count]);
    load->lane_columns = arena_array(cx, Vector, pool_threads() * positions.count);
    SourceSink sink = {accept_rows, copy->options.rejects ? refuse_row : NULL, load};
    return !failed(cx) && ready_writer(copy, positions) && load->file->reader->read(cx, load->file, &sink);
}

static bool load_file(Copy *copy, size_t index, bool creates)
{
    Context *cx = copy->statement->cx;
    Load load = {.copy = copy, .index = index};
    context_init_child(&load.cx, cx);
    if (open_file(&load) && (!creates || (create_table(&load) && open_target(copy))))
        read_file(&load);
    context_take_error(cx, &load.cx);
    bool is_first = !copy->left_out;
    for (size_t i = 0; is_first && i < MIN(load.left_out.count, (size_t)MAX_NAMES_SHOWN) && !failed(cx); i++)
        copy->left_out =
            arena_printf(cx, "%s%s%s", i ? copy->left_out : "", i ? ", " : "", load.left_out.items[i].name);
    context_free(&load.cx);
    return !failed(cx);
}

/* What a count alone would hide. */
static bool report(const Copy *copy)
{
    static const RowsColumn columns[] = {
        {"LOADED", TYPE_BIGINT}, {"REJECTED", TYPE_BIGINT}, {"COLUMNS_LEFT_OUT", TYPE_VARCHAR}};
    Statement *statement = copy->statement;
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    return rows && rows_add(rows, integer_value(statement->affected_rows), count_value(copy->rejects.rows->count),
                            text_value(copy->left_out));
}

/* The next reload would not replace such rows, and so would add them again. */
static bool refuse_rows_outside_condition(Copy *copy)
{
    const char *condition = copy->options.replace_where;
    int64_t count = 0;
    if (condition && !copy_count_other_rows(copy->statement, copy->named.path, condition, &count))
        return false;
    return count <= copy->kept_rows ||
           reject(copy->statement->cx, SQLSTATE_VIEW_CHECK,
                  "%" PRId64 " of the new rows do not meet the condition of the rows that they replace: %s",
                  count - copy->kept_rows, condition);
}

bool run_copy_from(Statement *statement)
{
    Context *cx = statement->cx;
    Copy copy = {statement, .named = {AST_TABLE_NAMED, .path = statement->ast->name}};
    bool exists = true;
    if (!copy_options_read(cx, statement->ast, &copy.options) ||
        (copy.options.create && !copy_table_exists(statement, copy.named.path, &exists)) ||
        (exists && !open_target(&copy)) || !list_files(&copy) || !rejects_init(cx, &copy.rejects))
        return false;
    for (size_t i = 0; i < copy.files.count; i++) {
        copy.options.file.refuses_rounding = i > 0 && !exists;
        if (!load_file(&copy, i, i == 0 && !exists))
            return false;
    }
    if (!finish_writer(&copy) || !refuse_rows_outside_condition(&copy) ||
        (copy.options.rejects && !rejects_write(statement, &copy.rejects, copy.target.table, copy.options.rejects)))
        return false;
    return (!copy.options.rejects && !copy.left_out) || report(&copy);
}
