/* Spark with its Hive catalog. A query's result is written as Parquet files, which are read here one at a time. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "source/remote/spark_job.h"
#include "source/source_file.h"

#define RESULT_FOLDER "result"

typedef struct HeldBatch {
    Batch batch;
    uint64_t first_row;
} HeldBatch;

typedef struct SparkQuery {
    const char *directory;
    TextList files;
    size_t next_file;
    /* The rows of the file being read. */
    pthread_mutex_t lock;
    Context rows;
    LIST(HeldBatch) batches;
    size_t next_batch;
} SparkQuery;

static void free_rows(void *argument)
{
    context_free(&((SparkQuery *)argument)->rows);
}

/* Their numbers follow the order of a sorted result. */
static int compare_file_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool list_results(Context *cx, SparkQuery *spark)
{
    TextList names = {0};
    if (!directory_list(cx, spark->directory, &names))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (text_starts_with(names.items[i], "part-"))
            list_push(cx, &spark->files, names.items[i]);
    /* Even an empty result has a file, for its schema. */
    if (spark->files.count == 0)
        return reject(cx, SQLSTATE_LINK_FAILURE, "it left no result: its workers must share the folder spark_dir");
    qsort((void *)spark->files.items, spark->files.count, sizeof *spark->files.items, compare_file_names);
    return !failed(cx);
}

static bool start_spark(Context *cx, RemoteQuery *query, RemoteStatement statement)
{
    SparkQuery *spark = query->state = arena_new(cx, SparkQuery);
    const char *job = spark ? spark_job_directory(cx, query) : NULL;
    if (!job)
        return false;
    *spark = (SparkQuery){path_join(cx, job, RESULT_FOLDER), .lock = PTHREAD_MUTEX_INITIALIZER};
    context_init_child(&spark->rows, cx);
    if (!context_defer(cx, free_rows, spark) || failed(cx))
        return false;
    String output;
    query->is_sent = true;
    if (query->column_count == 0)
        return spark_job_run(cx, query, job, NULL, statement, &output);
    const char *url = arena_printf(cx, "file:%s", spark->directory), *target = url ? spark_literal(cx, url) : NULL;
    statement.sql =
        target ? arena_printf(cx, "INSERT OVERWRITE DIRECTORY %s USING parquet %s", target, statement.sql) : NULL;
    return spark_job_run(cx, query, job, NULL, statement, &output) && list_results(cx, spark);
}

static bool hold_batch(Context *cx, void *argument, size_t lane, const Batch *batch, uint64_t first_row)
{
    (void)lane;
    SparkQuery *spark = argument;
    HeldBatch held = {.first_row = first_row};
    pthread_mutex_lock(&spark->lock);
    if (batch_copy(&spark->rows, &spark->rows.arena, batch, &held.batch))
        list_push(&spark->rows, &spark->batches, held);
    bool is_held = context_take_error(cx, &spark->rows);
    pthread_mutex_unlock(&spark->lock);
    return is_held;
}

static int compare_batches(const void *a, const void *b)
{
    uint64_t first = ((const HeldBatch *)a)->first_row, second = ((const HeldBatch *)b)->first_row;
    return (first > second) - (first < second);
}

static bool read_rows(Context *cx, RemoteQuery *query, const File *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return reject(cx, SQLSTATE_IO_ERROR, "cannot read its result");
    SourceFile *parquet = source_file_open(cx, (FileSpan){file->descriptor, 0, (uint64_t)status.st_size}, "its result",
                                           &(FileOptions){FORMAT_PARQUET});
    SourceColumnList columns = {0};
    if (!parquet || !parquet->reader->describe(cx, parquet, &columns) || !query_check_width(cx, query, columns.count))
        return false;
    for (size_t i = 0; i < columns.count; i++) {
        Type given = columns.items[i].type;
        if (!query_check_type(cx, query, i, given) || !query_check_scale(cx, query, i, given))
            return false;
        columns.items[i].type = query->types[i];
    }
    return parquet->reader->match(cx, parquet, columns, &(SourcePlaceList){0}) &&
           parquet->reader->read(cx, parquet, &(SourceSink){hold_batch, .argument = query->state});
}

/* Under no Control, whose time zone would shift Spark's timestamps out of UTC. */
static bool read_next_file(Context *cx, RemoteQuery *query)
{
    SparkQuery *spark = query->state;
    arena_reset(&spark->rows.arena);
    spark->batches.count = spark->batches.capacity = spark->next_batch = 0;
    Context reading;
    context_init(&reading, NULL);
    const char *path = path_join(&reading, spark->directory, spark->files.items[spark->next_file++]);
    File file;
    if (path && file_open(&reading, path, FILE_READ, &file)) {
        if (read_rows(&reading, query, &file) && spark->batches.count > 0)
            qsort(spark->batches.items, spark->batches.count, sizeof(HeldBatch), compare_batches);
        file_close(&file);
    }
    context_end_child(cx, &reading);
    return !failed(cx) && context_check(cx);
}

static bool fill_spark(Context *cx, RemoteQuery *query, size_t *count)
{
    SparkQuery *spark = query->state;
    while (spark->next_batch == spark->batches.count) {
        if (spark->next_file == spark->files.count)
            return true;
        if (!read_next_file(cx, query))
            return false;
    }
    const Batch *batch = &spark->batches.items[spark->next_batch++].batch;
    *count = batch->count;
    for (size_t i = 0; i < query->column_count; i++) {
        Vector *column = &query->columns[i];
        *column = batch->columns[i];
        for (size_t row = 0; query->types[i].id == TYPE_CHAR && row < *count; row++)
            column->strings[row] = without_padding(column->strings[row]);
    }
    return true;
}

/* Cuts off the text up to the mark and returns it; NULL, and no cut, if the mark is not there. */
static char *cut_at(char **text, const char *mark)
{
    char *start = *text, *found = strstr(start, mark);
    if (!found)
        return NULL;
    *found = '\0';
    *text = found + strlen(mark);
    return start;
}

static bool skip_start(char **line, const char *start)
{
    bool has_start = text_starts_with(*line, start);
    *line += has_start ? strlen(start) : 0;
    return has_start;
}

/* The lines that matter in what SHOW TABLE EXTENDED prints for each table:
 *     Table: sales
 *     Statistics: 1234 bytes, 56 rows
 *      |-- price: decimal(10,2) (nullable = true) */
static bool read_listing(Context *cx, ExternalTable table, char *listing, RemoteTableList *tables)
{
    for (char *line; (line = cut_at(&listing, "\n"));) {
        if (skip_start(&line, "Table: ")) {
            table.name = line;
            table.estimated_rows = 0;
        } else if (skip_start(&line, "Statistics: ") && cut_at(&line, "bytes, ")) {
            table.estimated_rows = strtoull(line, NULL, 10);
        } else if (table.name && skip_start(&line, " |-- ")) {
            char *field = cut_at(&line, " (nullable = "), *colon = field ? strrchr(field, ':') : NULL;
            if (!colon || colon[1] != ' ')
                continue;
            *colon = '\0';
            if (!describe_add_column(cx, tables, table, remote_column_of(SOURCE_DIALECT_SPARK, field, colon + 2)))
                return false;
        }
    }
    return true;
}

static bool describe_spark(Context *cx, const Source *source, const char *schema, RemoteTableList *tables)
{
    const char *catalog = source->settings[SOURCE_CATALOG];
    RemoteQuery *query = query_new(cx, source, &(Type){0}, 0);
    const char *job = query ? spark_job_directory(cx, query) : NULL, *name = remote_enclose(cx, schema, '`');
    const char *prefix = catalog ? remote_enclose(cx, catalog, '`') : "";
    if (!job || failed(cx))
        return false;
    const char *sql = arena_printf(cx, "SHOW TABLE EXTENDED IN %s%s%s LIKE '*'", prefix, catalog ? "." : "", name);
    String output;
    /* Without it a CHAR is listed as a string, though its values are padded and compare as if they were not. */
    const char *setting = "spark.sql.preserveCharVarcharTypeInfo=true";
    char *listing =
        spark_job_run(cx, query, job, setting, (RemoteStatement){sql}, &output) ? arena_text(cx, output) : NULL;
    return listing && read_listing(cx, (ExternalTable){source->id, catalog, schema}, listing, tables);
}

/* It starts no job: that takes seconds, and there is no login to check. */
static bool probe_spark(Context *cx, Source *source)
{
    source->dialect = SOURCE_DIALECT_SPARK;
    source->name_quote = '`';
    return query_new(cx, source, &(Type){0}, 0);
}

const Connector spark_connector = {start_spark, fill_spark, describe_spark, probe_spark};
