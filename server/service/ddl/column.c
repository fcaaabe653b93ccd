/* The columns and options of a table's definition. */
#include "expr/evaluator.h"
#include "service/ddl/support.h"
#include "sql/parser.h"

enum {
    BARE_DECIMAL_SCALE = 10
};

Type declared_type(const Statement *statement, Type type)
{
    if (type.id == TYPE_DECIMAL && type.precision == 0)
        return type_with_nullable(type_decimal(DECIMAL_MAX_PRECISION, BARE_DECIMAL_SCALE), type.nullable);
    if (type.id == TYPE_DATE && statement->project->is_phoenix)
        type.id = TYPE_TIMESTAMP;
    return type;
}

bool table_copy(Context *cx, const Table *table, Table *copy)
{
    *copy = *table;
    copy->columns.items = arena_copy(cx, table->columns.items, table->columns.count, sizeof(TableColumn));
    copy->key.items = arena_copy(cx, table->key.items, table->key.count, sizeof(uint32_t));
    copy->order.items = arena_copy(cx, table->order.items, table->order.count, sizeof(uint32_t));
    return !failed(cx);
}

/* A name may repeat across families, and across the views that add columns. */
static bool names_clash(const TableColumn *a, const TableColumn *b)
{
    return strcmp(a->name, b->name) == 0 && texts_equal(a->family, b->family) &&
           (!a->view || !b->view || a->view == b->view);
}

bool append_column(Context *cx, Table *table, TableColumn column, Span span)
{
    if (table->columns.count == TABLE_MAX_COLUMNS)
        return reject_at(cx, span, SQLSTATE_LIMIT_EXCEEDED, "a table can have at most %d columns", TABLE_MAX_COLUMNS);
    if (strcmp(column.name, ADDRESS_COLUMN_NAME) == 0)
        return reject_at(cx, span, SQLSTATE_SYNTAX, "the column name \"%s\" is reserved", column.name);
    for (size_t i = 0; i < table->columns.count; i++)
        if (names_clash(&table->columns.items[i], &column))
            return reject_at(cx, span, SQLSTATE_COLUMN_EXISTS, "\"%s\" already has a column \"%s\"", table->name,
                             column.name);
    column.id = ++table->last_column_id;
    return list_push(cx, &table->columns, column);
}

static bool define_default(Statement *statement, const AstExpr *ast, bool is_added_later, TableColumn *column)
{
    Context *cx = statement->cx;
    DependencyList dependencies = {0};
    Binder *binder = binder_for_stored_text(statement, &dependencies);
    Scope *scope = binder ? scope_of_columns(binder, "a default", NULL, (ColumnList){0}) : NULL;
    const Expr *value = scope ? bind_assigned(scope, ast, &(BindTarget){type_with_nullable(column->type, true)}) : NULL;
    if (!value)
        return false;
    if (dependencies.count || expr_contains(value, EXPR_SUBQUERY))
        return reject_at(cx, ast->span, SQLSTATE_NOT_SUPPORTED, "a default can use only built-in functions");
    if (is_added_later && expr_is_volatile(value))
        return reject_at(cx, ast->span, SQLSTATE_NOT_SUPPORTED,
                         "the default of an added column must be the same for every row");
    Value result;
    if (!evaluate_constant(cx, value, &result))
        return false;
    if (is_added_later)
        column->missing = result;
    column->default_text = statement_portable_text(cx, statement->ast, ast->span);
    return column->default_text;
}

bool define_column(Statement *statement, const AstColumnDefinition *definition, bool is_added_later,
                   TableColumn *column)
{
    *column = (TableColumn){.name = definition->name.text,
                            .family = definition->family.text,
                            .type = declared_type(statement, definition->type),
                            .missing = NULL_VALUE};
    return !definition->default_value || define_default(statement, definition->default_value, is_added_later, column);
}

static void close_gap(PositionList *positions, size_t removed)
{
    for (size_t i = 0; i < positions->count; i++)
        positions->items[i] -= positions->items[i] > removed;
}

void remove_column(Table *table, size_t position)
{
    TableColumn *column = &table->columns.items[position];
    memmove(column, column + 1, (--table->columns.count - position) * sizeof *column);
    close_gap(&table->key, position);
    close_gap(&table->order, position);
}

ptrdiff_t find_column_at(Context *cx, const Table *table, AstPath path)
{
    const char *name = path_last(path).text, *qualifier = path.count == 2 ? path.items[0].text : NULL;
    ptrdiff_t position = path.count <= 2 ? table_find_column(table, qualifier, name) : COLUMN_ABSENT;
    if (position == COLUMN_ABSENT && qualifier && names_match(qualifier, table->name))
        position = table_find_column(table, NULL, name);
    if (position == COLUMN_AMBIGUOUS)
        context_record_error(cx, path_span(path), SQLSTATE_SYNTAX, "column \"%s\" of \"%s\" is ambiguous", name,
                             table->name);
    else if (position == COLUMN_ABSENT)
        context_record_error(cx, path_span(path), SQLSTATE_COLUMN_NOT_FOUND, "\"%s\" has no column \"%s\"", table->name,
                             path_text(cx, path));
    return MAX(position, -1);
}

bool append_query_columns(Context *cx, Table *table, const Rel *query, AstNameList names, Span span)
{
    if (names.count && names.count != query->columns.count)
        return reject_at(cx, span, SQLSTATE_VALUE_COUNT_MISMATCH, "the query has %zu columns, but %zu names are given",
                         query->columns.count, names.count);
    for (size_t i = 0; i < query->columns.count; i++) {
        const Column *source = &query->columns.items[i];
        TableColumn column = {.name = names.count ? names.items[i].text : source->name,
                              .type = storable_type(source->type),
                              .missing = NULL_VALUE};
        column.type.nullable |= !table->view_text;
        if (!append_column(cx, table, column, names.count ? names.items[i].span : span))
            return false;
    }
    return true;
}

/* Phoenix's and HBase's, which say where and how rows are kept but never which rows a query sees. */
static bool is_placement_option(Context *cx, const char *name)
{
    static const char known[] =
        " APPEND_ONLY_SCHEMA BLOCKCACHE BLOCKSIZE BLOOMFILTER COLUMN_ENCODED_BYTES COMPRESSION DATA_BLOCK_ENCODING "
        "DEFAULT_COLUMN_FAMILY DISABLE_WAL DURABILITY GUIDE_POSTS_WIDTH IMMUTABLE_STORAGE_SCHEME IN_MEMORY "
        "KEEP_DELETED_CELLS MAX_FILESIZE MEMSTORE_FLUSHSIZE MIN_VERSIONS NORMALIZATION_ENABLED REPLICATION_SCOPE "
        "SALT_BUCKETS SPLIT_POLICY STORE_NULLS TRANSACTIONAL TRANSACTION_PROVIDER UPDATE_CACHE_FREQUENCY "
        "USE_STATS_FOR_PARALLELIZATION VERSIONS ";
    const char *dot = strrchr(name, '.'); /* after a family */
    const char *word = arena_printf(cx, " %s ", dot ? dot + 1 : name);
    return word && strcasestr(known, word);
}

bool apply_table_options(Context *cx, Table *table, AstOptionList options)
{
    for (size_t i = 0; i < options.count; i++) {
        const AstOption *option = &options.items[i];
        if (names_match(option->name.text, "IMMUTABLE_ROWS"))
            table->is_immutable = !option->value.data || names_match(option->value.data, "TRUE");
        else if (!is_placement_option(cx, option->name.text))
            return reject_at(cx, option->span, SQLSTATE_NOT_SUPPORTED, "the table option %s is not supported",
                             option->name.text);
    }
    return true;
}
