#include "plan/source_statement.h"

#include "base/buffer.h"
#include "plan/dialect/dialect.h"

typedef struct Gathering {
    Context *cx;
    const Source *source;
    LIST(const Table *) tables;
    RemoteStatement *statement;
} Gathering;

/* From 1. */
static size_t table_number(Gathering *gathering, const Table *table)
{
    for (size_t i = 0; i < gathering->tables.count; i++)
        if (gathering->tables.items[i]->id == table->id)
            return i + 1;
    list_push(gathering->cx, &gathering->tables, table);
    return gathering->tables.count;
}

static void add_number(Gathering *gathering, const Table *table, const TableColumn *column)
{
    Context *cx = gathering->cx;
    const char *name = source_quote_name(cx, gathering->source, column->external.name);
    const char *text = name ? arena_printf(cx, "T%zu.%s", table_number(gathering, table), name) : NULL;
    if (!text)
        return;
    RemoteNumberList *numbers = &gathering->statement->numbers;
    for (size_t i = 0; i < numbers->count; i++)
        if (strcmp(numbers->items[i].text, text) == 0)
            return;
    list_push(cx, numbers, (RemoteNumber){text, column->type});
}

static void gather(Gathering *gathering, const Rel *rel)
{
    for (size_t i = 0; i < rel->input_count; i++)
        gather(gathering, rel->inputs[i]);
    for (size_t i = 0; rel->kind == REL_SCAN && i < rel->scan.spec.column_count; i++) {
        const Table *table = rel->scan.table;
        const TableColumn *column = &table->columns.items[table_column_by_id(table, rel->scan.spec.columns[i].stored)];
        if (type_is_exact_numeric(column->type) && column->external.likeness != LIKENESS_OPAQUE)
            add_number(gathering, table, column);
    }
}

RemoteStatement source_statement(Context *cx, const RelRemote *remote, const char *sql)
{
    RemoteStatement statement = {sql};
    if (!sql || !strstr(sql, "CAST(")) /* nothing else rounds, so further decimals show as they arrive */
        return statement;
    Gathering gathering = {cx, remote->source, .statement = &statement};
    gather(&gathering, remote->plan);
    Buffer tables = buffer_for(cx);
    for (size_t i = 0; i < gathering.tables.count; i++) {
        const char *name = source_table_name(cx, remote->source, gathering.tables.items[i]);
        if (name)
            buffer_printf(cx, &tables, "%s%s T%zu", i ? ", " : "", name, i + 1);
    }
    statement.tables = buffer_finish_text(cx, &tables);
    return failed(cx) ? (RemoteStatement){0} : statement;
}
