/* A source's tables and the names of its types, in the terms that are used here. */
#include <stdlib.h>

#include "shared/type_table.h"
#include "source/remote/connector.h"

typedef struct KnownType {
    const char *name; /* without its parameters */
    TypeId id;
    ColumnLikeness likeness;
} KnownType;

static const KnownType known_types[] = {
    {"boolean", TYPE_BOOLEAN},
    {"tinyint", TYPE_TINYINT},
    {"byte", TYPE_TINYINT},
    {"smallint", TYPE_SMALLINT},
    {"short", TYPE_SMALLINT},
    {"integer", TYPE_INTEGER},
    {"bigint", TYPE_BIGINT},
    {"long", TYPE_BIGINT},
    {"decimal", TYPE_DECIMAL},
    {"numeric", TYPE_DECIMAL},
    {"real", TYPE_REAL},
    {"float", TYPE_REAL},
    {"double", TYPE_DOUBLE},
    {"double precision", TYPE_DOUBLE},
    {"char", TYPE_CHAR, LIKENESS_PADDED},
    {"character", TYPE_CHAR, LIKENESS_PADDED},
    {"bpchar", TYPE_CHAR, LIKENESS_PADDED},
    {"varchar", TYPE_VARCHAR},
    {"string", TYPE_VARCHAR},
    {"character varying", TYPE_VARCHAR, LIKENESS_COLLATED},
    {"text", TYPE_VARCHAR, LIKENESS_COLLATED},
    {"varbinary", TYPE_VARBINARY},
    {"binary", TYPE_VARBINARY},
    {"bytea", TYPE_VARBINARY},
    {"date", TYPE_DATE},
    {"time", TYPE_TIME},
    {"time without time zone", TYPE_TIME},
    {"timestamp", TYPE_TIMESTAMP},
    {"timestamp_ntz", TYPE_TIMESTAMP},
    {"timestamp without time zone", TYPE_TIMESTAMP},
    {"timestamp with time zone", TYPE_TIMESTAMP, LIKENESS_OPAQUE},
    {"uuid", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"json", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"jsonb", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"ipaddress", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"inet", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"citext", TYPE_VARCHAR, LIKENESS_OPAQUE},
    {"enum", TYPE_VARCHAR, LIKENESS_OPAQUE},
};

/* Parameters may stand in the middle, as in timestamp(3) with time zone. */
static const KnownType *find_type(const char *text)
{
    static const KnownType collated = {"", TYPE_VARCHAR, LIKENESS_OPAQUE};
    if (text_starts_with(text, "string collate "))
        return &collated;
    size_t head = strcspn(text, "(");
    const char *close = strchr(text + head, ')'), *tail = close ? close + 1 : "";
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (strncmp(known_types[i].name, text, head) == 0 && strcmp(known_types[i].name + head, tail) == 0)
            return &known_types[i];
    return NULL;
}

RemoteColumn remote_column_of(SourceDialect dialect, const char *name, const char *type)
{
    const KnownType *known = find_type(type);
    if (!known)
        return (RemoteColumn){{name, type, LIKENESS_OPAQUE}, type_of(TYPE_NULL)};
    RemoteColumn column = {{name, type, known->likeness}, type_of(known->id)};
    const char *open = strchr(type, '('), *comma = strchr(type, ',');
    long precision = open ? strtol(open + 1, NULL, 10) : 0, scale = comma ? strtol(comma + 1, NULL, 10) : 0;
    if (known->id == TYPE_DECIMAL) {
        bool fits = precision > 0 && precision <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= precision;
        column.type = fits ? type_decimal((unsigned)precision, (unsigned)scale)
                           : type_decimal(DECIMAL_MAX_PRECISION, UNSTATED_DECIMAL_SCALE);
        column.external.likeness = fits ? LIKENESS_SAME : LIKENESS_OPAQUE;
    } else if (type_is_text(column.type)) {
        column.type.precision = precision > 0 && precision <= VALUE_MAX_BYTES ? (uint32_t)precision : LENGTH_UNBOUNDED;
        column.type.id = column.type.precision ? column.type.id : TYPE_VARCHAR;
    } else if (precision > TIME_FRACTION_DIGITS) {
        column.external.likeness = LIKENESS_OPAQUE;
    } else if (known->id == TYPE_TIMESTAMP && dialect == SOURCE_DIALECT_POSTGRESQL) {
        column.external.likeness = LIKENESS_SAME; /* its sessions are in UTC, and it keeps no zone with a value */
    }
    return column;
}

bool describe_add_column(Context *cx, RemoteTableList *tables, ExternalTable table, RemoteColumn column)
{
    const ExternalTable *last = tables->count ? &tables->items[tables->count - 1].external : NULL;
    bool is_new = !last || !texts_equal(last->name, table.name) || !texts_equal(last->schema, table.schema);
    return !failed(cx) && (!is_new || list_push(cx, tables, (RemoteTable){table})) &&
           list_push(cx, &tables->items[tables->count - 1].columns, column);
}

bool remote_table_has_column(const RemoteTable *table, const TableColumn *column)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const RemoteColumn *remote = &table->columns.items[i];
        if (strcmp(remote->external.name, column->external.name) == 0)
            return type_equal(remote->type, column->type) && remote->external.likeness == column->external.likeness;
    }
    return false;
}

const char *batch_text(Context *cx, const Batch *batch, size_t column, size_t row)
{
    Value value = vector_get(&batch->columns[column], row);
    return value.is_null ? NULL : arena_text(cx, value.string);
}

bool describe_by_query(Context *cx, const Source *source, const char *schema, const char *sql, RemoteTableList *tables)
{
    enum {
        TABLE,
        COLUMN,
        TYPE,
        ROWS,
        IS_LOOSE
    };
    static const Type types[] = {{TYPE_VARCHAR}, {TYPE_VARCHAR}, {TYPE_VARCHAR}, {TYPE_BIGINT}, {TYPE_INTEGER}};
    RemoteQuery *query = query_start(cx, source, sql, types, COUNT_OF(types));
    Batch batch;
    while (query && query_next(cx, query, &batch) && batch.count > 0) {
        for (size_t row = 0; row < batch.count; row++) {
            ExternalTable table = {source->id, source->settings[SOURCE_CATALOG], schema,
                                   batch_text(cx, &batch, TABLE, row),
                                   (uint64_t)MAX(batch.columns[ROWS].integers[row], 0)};
            const char *name = batch_text(cx, &batch, COLUMN, row), *type = batch_text(cx, &batch, TYPE, row);
            if (!type)
                return false;
            RemoteColumn column = remote_column_of(source->dialect, name, type);
            if (batch.columns[IS_LOOSE].integers[row])
                column.external.likeness = LIKENESS_OPAQUE;
            if (!describe_add_column(cx, tables, table, column))
                return false;
        }
    }
    return !failed(cx);
}
