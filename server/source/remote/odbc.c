/* Any database with an ODBC driver. PostgreSQL is known by name; of the others only what ODBC promises is used. */
#include <strings.h>

#include "base/buffer.h"
#include "shared/type_table.h"
#include "shared/utf8.h"
#include "source/remote/odbc_link.h"

enum {
    INFO_UNITS = 64,
    UNSIGNED_BIGINT_DIGITS = 20
};

#define POSTGRESQL_COLUMNS                                                                                       \
    "SELECT c.relname::text, a.attname::text,"                                                                   \
    " CASE t.typtype WHEN 'e' THEN 'enum' WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)"                 \
    " ELSE format_type(a.atttypid, a.atttypmod) END, c.reltuples::bigint, (l.collisdeterministic IS FALSE)::int" \
    " FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"                       \
    " JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid JOIN pg_catalog.pg_type t ON t.oid = a.atttypid"      \
    " LEFT JOIN pg_catalog.pg_collation l ON l.oid = a.attcollation"                                             \
    " WHERE n.nspname = %s AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0 AND NOT a.attisdropped"   \
    " AND has_column_privilege(c.oid, a.attnum, 'SELECT') ORDER BY c.relname, a.attnum"

static TypeId type_of_code(int64_t code)
{
    static const struct {
        int code;
        TypeId id;
    } known[] = {
        {SQL_BIT, TYPE_BOOLEAN},
        {SQL_TINYINT, TYPE_SMALLINT} /* it may be unsigned */,
        {SQL_SMALLINT, TYPE_SMALLINT},
        {SQL_INTEGER, TYPE_INTEGER},
        {SQL_BIGINT, TYPE_BIGINT},
        {SQL_DECIMAL, TYPE_DECIMAL},
        {SQL_NUMERIC, TYPE_DECIMAL},
        {SQL_REAL, TYPE_REAL},
        {SQL_FLOAT, TYPE_DOUBLE},
        {SQL_DOUBLE, TYPE_DOUBLE},
        {SQL_CHAR, TYPE_CHAR},
        {SQL_WCHAR, TYPE_CHAR},
        {SQL_VARCHAR, TYPE_VARCHAR},
        {SQL_WVARCHAR, TYPE_VARCHAR},
        {SQL_LONGVARCHAR, TYPE_VARCHAR},
        {SQL_WLONGVARCHAR, TYPE_VARCHAR},
        {SQL_GUID, TYPE_VARCHAR},
        {SQL_BINARY, TYPE_VARBINARY},
        {SQL_VARBINARY, TYPE_VARBINARY},
        {SQL_LONGVARBINARY, TYPE_VARBINARY},
        {SQL_TYPE_DATE, TYPE_DATE},
        {SQL_TYPE_TIME, TYPE_TIME},
        {SQL_TYPE_TIMESTAMP, TYPE_TIMESTAMP},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].code == code)
            return known[i].id;
    return TYPE_NULL;
}

static bool describe_result(OdbcLink *link)
{
    SQLSMALLINT count = 0;
    if (!odbc_check(link, SQLNumResultCols(link->statement, &count)))
        return false;
    link->column_count = (size_t)count;
    link->columns = arena_array(&link->cx, OdbcColumn, link->column_count);
    for (SQLUSMALLINT i = 0; link->columns && i < count; i++) {
        SQLLEN code = 0, scale = 0;
        if (!odbc_check(link, SQLColAttributeW(link->statement, i + 1, SQL_DESC_CONCISE_TYPE, NULL, 0, NULL, &code)))
            return false;
        Type *given = &link->columns[i].given;
        *given = type_of(type_of_code((SQLSMALLINT)code));
        if (given->id == TYPE_DECIMAL &&
            !odbc_check(link, SQLColAttributeW(link->statement, i + 1, SQL_DESC_SCALE, NULL, 0, NULL, &scale)))
            return false;
        given->scale = (uint8_t)MIN((SQLULEN)scale, UINT8_MAX);
    }
    return link->columns;
}

static bool run_query(OdbcLink *link)
{
    return odbc_execute(link, link->sql) && describe_result(link);
}

static bool describe_query(OdbcLink *link)
{
    return run_query(link) && odbc_check(link, SQLFreeStmt(link->statement, SQL_CLOSE));
}

/* A trigger adds results, and a failure shows only when its own is reached. */
static bool run_write(OdbcLink *link)
{
    link->is_exhausted = true;
    if (!odbc_execute(link, link->sql) || !odbc_check(link, SQLRowCount(link->statement, &link->changed)))
        return false;
    SQLRETURN outcome = SQL_SUCCESS;
    while (SQL_SUCCEEDED(outcome))
        outcome = SQLMoreResults(link->statement);
    return odbc_check(link, outcome);
}

/* Exact numbers and times come as text, which keeps every digit. PostgreSQL's driver has a REAL only as text, which
 * a double would round twice. */
static SQLSMALLINT form_of(const OdbcLink *link, Type wanted, Type given)
{
    if (wanted.id == TYPE_VARBINARY)
        return SQL_C_BINARY;
    if (type_is_text(wanted))
        return SQL_C_WCHAR;
    if (wanted.id == TYPE_BOOLEAN && given.id == TYPE_BOOLEAN)
        return SQL_C_BIT;
    bool is_text = given.id == TYPE_REAL && link->dialect == SOURCE_DIALECT_POSTGRESQL;
    return type_is_floating(wanted) && !is_text ? SQL_C_DOUBLE : SQL_C_CHAR;
}

static bool bind_result(Context *cx, RemoteQuery *query)
{
    OdbcLink *link = query->state;
    if (!query_check_width(cx, query, link->column_count))
        return false;
    for (size_t i = 0; i < link->column_count; i++)
        link->columns[i].form = form_of(link, query->types[i], link->columns[i].given);
    return odbc_link_run(cx, query, odbc_bind);
}

static bool run_sql(Context *cx, RemoteQuery *query, const char *sql, OdbcStep step)
{
    OdbcLink *link = query->state;
    link->sql = sql ? arena_text(&link->cx, string_of(sql)) : NULL;
    return context_take_error(cx, &link->cx) && sql && odbc_link_run(cx, query, step);
}

static bool check_numbers(Context *cx, RemoteQuery *query, RemoteStatement statement)
{
    const OdbcLink *link = query->state;
    if (!run_sql(cx, query, numbers_query(cx, statement), describe_query))
        return false;
    for (size_t i = 0; i < MIN(statement.numbers.count, link->column_count); i++)
        if (!number_check_type(cx, statement.numbers.items[i], link->columns[i].given))
            return false;
    return true;
}

static bool is_moment(Type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

/* PostgreSQL's driver drops the BC of a date, and makes an infinite timestamp the last second of 9999. A projection
 * keeps the order of the rows. */
static const char *with_moments_as_text(Context *cx, const RemoteQuery *query, const char *sql)
{
    size_t count = query->column_count, moments = 0;
    for (size_t i = 0; i < count; i++)
        moments += is_moment(query->types[i]);
    if (moments == 0)
        return sql;
    Buffer out = buffer_for(cx);
    for (size_t i = 0; i < count; i++)
        buffer_printf(cx, &out, "%sC%zu%s", i ? ", " : "SELECT ", i, is_moment(query->types[i]) ? "::text" : "");
    buffer_printf(cx, &out, " FROM (%s) result", sql);
    for (size_t i = 0; i < count; i++)
        buffer_printf(cx, &out, "%sC%zu", i ? ", " : " (", i);
    buffer_append_text(cx, &out, ")");
    return buffer_finish_text(cx, &out);
}

static bool start_reading(Context *cx, RemoteQuery *query, const char *sql)
{
    const OdbcLink *link = query->state;
    bool is_postgresql = link->dialect == SOURCE_DIALECT_POSTGRESQL;
    if (!run_sql(cx, query, is_postgresql ? with_moments_as_text(cx, query, sql) : sql, run_query) ||
        !bind_result(cx, query))
        return false;
    /* Other drivers may only guess the type of an expression. There a changed type shows in the values. */
    for (size_t i = 0; is_postgresql && i < link->column_count; i++)
        if (!is_moment(query->types[i]) && !query_check_type(cx, query, i, link->columns[i].given))
            return false;
    return true;
}

static bool start_odbc(Context *cx, RemoteQuery *query, RemoteStatement statement)
{
    const OdbcLink *link = odbc_link_open(cx, query);
    if (!link || (statement.numbers.count > 0 && !check_numbers(cx, query, statement)))
        return false;
    query->is_sent = true;
    if (query->column_count > 0)
        return start_reading(cx, query, statement.sql);
    if (!run_sql(cx, query, statement.sql, run_write))
        return false;
    query->changed = link->changed;
    return true;
}

static bool store_cell(Context *cx, RemoteQuery *query, size_t place, size_t row)
{
    const OdbcColumn *column = &((OdbcLink *)query->state)->columns[place];
    String cell = column->cells[row];
    if (cell.data && column->form == SQL_C_BIT)
        cell = string_of(cell.data[0] ? "true" : "false");
    if (!cell.data || column->form != SQL_C_DOUBLE)
        return query_store(cx, query, place, row, column->given.id == TYPE_CHAR ? without_padding(cell) : cell);
    double real;
    memcpy(&real, cell.data, sizeof real);
    query->columns[place].reals[row] = query->types[place].id == TYPE_REAL ? (float)real : real;
    return true;
}

static bool fill_odbc(Context *cx, RemoteQuery *query, size_t *count)
{
    const OdbcLink *link = query->state;
    if (!odbc_link_run(cx, query, odbc_fetch))
        return false;
    *count = link->cell_rows;
    for (size_t i = 0; i < link->column_count; i++)
        for (size_t row = 0; row < *count; row++)
            if (!store_cell(cx, query, i, row))
                return false;
    return true;
}

static void read_info(const OdbcLink *link, SQLUSMALLINT item, char text[3 * INFO_UNITS])
{
    SQLWCHAR wide[INFO_UNITS] = {0};
    SQLGetInfoW(link->connection, item, wide, sizeof wide, NULL);
    utf16_to_utf8(wide, INFO_UNITS, text);
}

static bool identify(OdbcLink *link)
{
    char text[3 * INFO_UNITS];
    read_info(link, SQL_DBMS_NAME, text);
    link->dialect = strcmp(text, "PostgreSQL") == 0 ? SOURCE_DIALECT_POSTGRESQL : SOURCE_DIALECT_GENERIC;
    link->is_ashlar = strcmp(text, "Ashlar") == 0;
    read_info(link, SQL_IDENTIFIER_QUOTE_CHAR, text);
    link->name_quote = (char)(text[0] == ' ' ? '\0' : text[0]);
    return true;
}

/* The first columns of what SQLColumns gives. */
enum {
    LISTED_CATALOG,
    LISTED_SCHEMA,
    LISTED_TABLE,
    LISTED_NAME,
    LISTED_CODE,
    LISTED_TYPE,
    LISTED_SIZE,
    LISTED_BYTES,
    LISTED_SCALE,
    LISTED_COUNT
};

static bool list_columns(OdbcLink *link)
{
    SQLWCHAR *schema = link->schema ? odbc_wide(link, link->schema) : NULL, *any = odbc_wide(link, "%");
    if (failed(&link->cx) ||
        !odbc_check(link,
                    SQLColumnsW(link->statement, NULL, 0, schema, schema ? SQL_NTS : 0, any, SQL_NTS, any, SQL_NTS)) ||
        !describe_result(link))
        return false;
    link->column_count = MIN(link->column_count, LISTED_COUNT);
    return true;
}

/* What the code does not tell shows in the name: that an integer is unsigned, or that SQLite's text is a number. */
static Type listed_type(TypeId id, const char *spelling)
{
    if (!spelling)
        return type_of(id);
    if (id == TYPE_VARCHAR && strncasecmp(spelling, "dec", strlen("dec")) == 0)
        return type_of(TYPE_DOUBLE);
    if (!type_is_integer(type_of(id)) || !strcasestr(spelling, "unsigned"))
        return type_of(id == TYPE_CHAR ? TYPE_VARCHAR : id);
    return id == TYPE_BIGINT ? type_decimal(UNSIGNED_BIGINT_DIGITS, 0)
                             : type_of(id == TYPE_INTEGER ? TYPE_BIGINT : TYPE_INTEGER);
}

/* Text may be compared without regard to case or blanks, and its stated length need not be enforced. */
static RemoteColumn listed_column(Context *cx, const OdbcLink *link, const Batch *batch, size_t row)
{
    const char *name = batch_text(cx, batch, LISTED_NAME, row), *spelling = batch_text(cx, batch, LISTED_TYPE, row);
    TypeId id = type_of_code(batch->columns[LISTED_CODE].integers[row]);
    int64_t size = batch->columns[LISTED_SIZE].integers[row], scale = batch->columns[LISTED_SCALE].integers[row];
    RemoteColumn column = {{name, spelling}, listed_type(id, spelling)};
    if (id == TYPE_DECIMAL) {
        const char *decimal = arena_printf(cx, "decimal(%lld,%lld)", (long long)size, (long long)scale);
        return decimal ? remote_column_of(SOURCE_DIALECT_GENERIC, name, decimal) : column;
    }
    if ((physical_of(column.type) == PHYSICAL_STRING && !link->is_ashlar) ||
        (type_is_datetime(column.type) && scale > TIME_FRACTION_DIGITS))
        column.external.likeness = LIKENESS_OPAQUE;
    return column;
}

static bool describe_generic(Context *cx, const Source *source, const char *schema, RemoteTableList *tables)
{
    const Type text = type_of(TYPE_VARCHAR), name = {TYPE_VARCHAR}, number = type_of(TYPE_BIGINT);
    const Type types[LISTED_COUNT] = {text, text, name, name, number, name, number, number, number};
    RemoteQuery *query = query_new(cx, source, types, LISTED_COUNT);
    OdbcLink *link = query ? odbc_link_open(cx, query) : NULL;
    if (!link)
        return false;
    link->schema = schema ? arena_text(&link->cx, string_of(schema)) : NULL;
    if (!odbc_link_run(cx, query, identify) || !odbc_link_run(cx, query, list_columns) || !bind_result(cx, query))
        return false;
    Batch batch;
    while (query_next(cx, query, &batch) && batch.count > 0) {
        for (size_t row = 0; row < batch.count; row++) {
            const char *found = batch_text(cx, &batch, LISTED_SCHEMA, row);
            ExternalTable table = {source->id, NULL, found && *found ? found : NULL,
                                   batch_text(cx, &batch, LISTED_TABLE, row)};
            bool is_wanted = !schema || !table.schema || strcmp(table.schema, schema) == 0; /* it was only a pattern */
            if (is_wanted && !describe_add_column(cx, tables, table, listed_column(cx, link, &batch, row)))
                return false;
        }
    }
    return !failed(cx);
}

static bool describe_odbc(Context *cx, const Source *source, const char *schema, RemoteTableList *tables)
{
    if (source->dialect != SOURCE_DIALECT_POSTGRESQL)
        return describe_generic(cx, source, schema, tables);
    const char *literal = remote_enclose(cx, schema, '\'');
    return literal && describe_by_query(cx, source, schema, arena_printf(cx, POSTGRESQL_COLUMNS, literal), tables);
}

static bool probe_odbc(Context *cx, Source *source)
{
    source->dialect = SOURCE_DIALECT_GENERIC;
    RemoteQuery *query = query_new(cx, source, &(Type){0}, 0);
    const OdbcLink *link = query ? odbc_link_open(cx, query) : NULL;
    if (!link || !odbc_link_run(cx, query, identify))
        return false;
    source->dialect = link->dialect;
    source->name_quote = link->name_quote;
    return true;
}

const Connector odbc_connector = {start_odbc, fill_odbc, describe_odbc, probe_odbc};
