#include "cube/design/model_text.h"

#include "cube/coverage.h"
#include "cube/design/cuboids.h"
#include "expr/expr_text.h"
#include "shared/calendar.h"
#include "sql/parser.h"

#include <inttypes.h>

typedef struct ModelWriter {
    Context *cx;
    const Snapshot *snapshot;
    const Model *model;
    Buffer text;
} ModelWriter;

static ModelWriter writer_for(Context *cx, const Snapshot *snapshot, const Model *model)
{
    return (ModelWriter){cx, snapshot, model, buffer_for(cx)};
}

static const char *finish(ModelWriter *writer)
{
    return buffer_finish_text(writer->cx, &writer->text);
}

static void put(ModelWriter *writer, const char *text)
{
    buffer_append_text(writer->cx, &writer->text, text);
}

static void put_name(ModelWriter *writer, const char *before, const char *name)
{
    const char *quoted = sql_quote_name(writer->cx, name);
    put(writer, before);
    put(writer, quoted ? quoted : "");
}

static void put_column(ModelWriter *writer, ColumnId id)
{
    size_t role = model_column_role(id);
    const Table *table = model_table(writer->snapshot, writer->model, role);
    const TableColumn *column = &table->columns.items[table_column_by_id(table, model_column_stored(id))];
    put_name(writer, "", writer->model->tables.items[role].alias);
    if (column->family)
        put_name(writer, ".", column->family);
    put_name(writer, ".", column->name);
}

static void write_reference(const ExprWriter *exprs, const Expr *expr)
{
    put_column(exprs->argument, expr->column);
}

static ExprWriter expr_writer(ModelWriter *writer)
{
    return (ExprWriter){writer->cx, &writer->text, write_reference, writer};
}

static void put_expr(ModelWriter *writer, const Expr *expr)
{
    ExprWriter exprs = expr_writer(writer);
    expr_write(&exprs, expr);
}

static void put_conjuncts(ModelWriter *writer, const char *keyword, ExprList conjuncts)
{
    const Expr *condition = conjuncts.count ? expr_and(writer->cx, conjuncts.items, conjuncts.count) : NULL;
    if (!condition)
        return;
    put(writer, keyword);
    put_expr(writer, condition);
}

static void put_tables(ModelWriter *writer)
{
    for (size_t role = 0; role < writer->model->tables.count; role++) {
        const ModelTable *joined = &writer->model->tables.items[role];
        const Table *table = model_table(writer->snapshot, writer->model, role);
        put_name(writer,
                 role == FACT_ROLE ? ""
                 : joined->is_left ? " LEFT JOIN "
                                   : " JOIN ",
                 snapshot_schema_name(writer->snapshot, table));
        put_name(writer, ".", table->name);
        put_name(writer, " AS ", joined->alias);
        put_conjuncts(writer, " ON ", joined->on);
    }
}

static bool is_join_flag(const Model *model, const ModelField *field)
{
    if (field->name || field->expr->kind != EXPR_IS_NULL || field->expr->operands[0]->kind != EXPR_COLUMN)
        return false;
    ColumnId column = field->expr->operands[0]->column;
    size_t role = model_column_role(column);
    const Expr *witness = model->tables.items[role].is_left ? model_match_witness(model, role) : NULL;
    return witness && witness->column == column;
}

static void put_dimensions(ModelWriter *writer, FieldList fields)
{
    const char *separator = "";
    for (size_t i = 0; i < fields.count; i++) {
        const ModelField *field = &writer->model->fields.items[fields.items[i]];
        if (is_join_flag(writer->model, field))
            continue;
        put(writer, separator);
        if (field->name)
            put_name(writer, "", field->name);
        else
            put_expr(writer, field->expr);
        separator = ", ";
    }
}

static void put_dimension_clause(ModelWriter *writer, const char *keyword, FieldList fields)
{
    put(writer, keyword);
    put(writer, " (");
    put_dimensions(writer, fields);
    put(writer, ")");
}

/* With no `stored`, all of them, as they are declared. */
static void put_measures(ModelWriter *writer, const FieldSet *stored)
{
    const char *separator = "";
    ExprWriter exprs = expr_writer(writer);
    for (size_t i = 0; i < writer->model->measures.count; i++) {
        const ModelMeasure *measure = &writer->model->measures.items[i];
        if (stored && !field_set_includes(stored, &measure->fields))
            continue;
        put(writer, separator);
        aggregate_call_write(&exprs, &measure->call);
        if (!stored && measure->name)
            put_name(writer, " AS ", measure->name);
        separator = ", ";
    }
    put(writer, *separator ? "" : "COUNT(*)");
}

static void put_measure_clause(ModelWriter *writer, const FieldSet *stored)
{
    put(writer, " MEASURES (");
    put_measures(writer, stored);
    put(writer, ")");
}

const char *model_expr_text(Context *cx, const Snapshot *snapshot, const Model *model, const Expr *expr)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    put_expr(&writer, expr);
    return finish(&writer);
}

const char *model_from_text(Context *cx, const Snapshot *snapshot, const Model *model)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    put_tables(&writer);
    return finish(&writer);
}

const char *index_dimensions_text(Context *cx, const Snapshot *snapshot, const Model *model, FieldList fields)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    put_dimensions(&writer, fields);
    return finish(&writer);
}

const char *index_measures_text(Context *cx, const Snapshot *snapshot, const Model *model, const FieldSet *fields)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    put_measures(&writer, fields);
    return finish(&writer);
}

static void put_declared_dimensions(ModelWriter *writer)
{
    size_t count = 0;
    for (size_t i = 0; i < writer->model->fields.count; i++) {
        const ModelField *field = &writer->model->fields.items[i];
        if (field->kind != FIELD_DIMENSION || !field->name)
            continue;
        put(writer, count++ ? ", " : " DIMENSIONS (");
        put_expr(writer, field->expr);
        put_name(writer, " AS ", field->name);
    }
    put(writer, count ? ")" : "");
}

static void put_interval(ModelWriter *writer, size_t *count, const char *option, int64_t micros)
{
    if (micros)
        buffer_printf(writer->cx, &writer->text, "%s%s '%" PRId64 "s'", (*count)++ ? ", " : " WITH (", option,
                      micros / MICROS_PER_SECOND);
}

static void put_options(ModelWriter *writer, const Model *model)
{
    size_t count = model->is_paused;
    put(writer, model->is_paused ? " WITH (AUTO_REFRESH FALSE" : "");
    put_interval(writer, &count, "BUILD_EVERY", model->build_every);
    put_interval(writer, &count, "REFRESH_EVERY", model->refresh_every);
    put(writer, count ? ")" : "");
}

static const char *model_statement(ModelWriter *writer)
{
    const Model *model = writer->model;
    put_name(writer, "CREATE MODEL ", model->name);
    put(writer, " FROM ");
    put_tables(writer);
    put_conjuncts(writer, " WHERE ", model->filter);
    put_declared_dimensions(writer);
    put_measure_clause(writer, NULL);
    if (model->partition) {
        put(writer, " PARTITION BY ");
        put_column(writer, model_column(FACT_ROLE, model->partition));
    }
    for (size_t i = 0; i < model->subpartitions.count; i++) {
        put(writer, ", ");
        put_expr(writer, model->fields.items[model->subpartitions.items[i]].expr);
    }
    put_options(writer, model);
    return finish(writer);
}

static const char *group_statement(ModelWriter *writer, const AggregateGroup *group)
{
    put_name(writer, "CREATE AGGREGATE GROUP ", group->name);
    put_name(writer, " ON ", writer->model->name);
    put_dimension_clause(writer, "", group->includes);
    put_measure_clause(writer, &group->measures);
    if (group->mandatory.count)
        put_dimension_clause(writer, " MANDATORY", group->mandatory);
    for (size_t i = 0; i < group->hierarchies.count; i++)
        put_dimension_clause(writer, " HIERARCHY", group->hierarchies.items[i]);
    for (size_t i = 0; i < group->joints.count; i++)
        put_dimension_clause(writer, " JOINT", group->joints.items[i]);
    if (group->max_dimensions)
        buffer_printf(writer->cx, &writer->text, " MAX DIMENSIONS %u", group->max_dimensions);
    return finish(writer);
}

static const char *index_statement(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    put_name(&writer, index->is_table ? "CREATE TABLE INDEX " : "CREATE AGGREGATE INDEX ", index->name);
    put_name(&writer, " ON ", model->name);
    put_dimension_clause(&writer, "", index->order);
    if (!index->is_table)
        put_measure_clause(&writer, &index->fields);
    return finish(&writer);
}

static void add_group_statements(ModelWriter *writer, const AggregateGroup *group, TextList *statements)
{
    TextList dropped = {0};
    list_push(writer->cx, statements, group_statement(writer, group));
    if (!group_dropped_cuboids(writer->cx, writer->model, group, &dropped))
        return;
    for (size_t i = 0; i < dropped.count; i++) {
        put_name(writer, "DROP INDEX IF EXISTS ", dropped.items[i]);
        put_name(writer, " ON ", writer->model->name);
        list_push(writer->cx, statements, finish(writer));
    }
}

bool model_statements(Context *cx, const Snapshot *snapshot, const Model *model, TextList *statements)
{
    ModelWriter writer = writer_for(cx, snapshot, model);
    list_push(cx, statements, model_statement(&writer));
    for (size_t i = 0; i < model->groups.count; i++)
        add_group_statements(&writer, &model->groups.items[i], statements);
    for (size_t i = 0; i < model->indexes.count; i++)
        if (!model->indexes.items[i].group)
            list_push(cx, statements, index_statement(cx, snapshot, model, &model->indexes.items[i]));
    return !failed(cx);
}
