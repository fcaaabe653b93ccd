/* SYSTEM.MODEL_JOINS and MODEL_FIELDS: what models are made of, for tools that cannot read SHOW CREATE MODEL. */
#include "cube/coverage.h"
#include "cube/design/model_text.h"
#include "service/model/statements.h"
#include "service/system/system_view.h"

typedef struct Description {
    Statement *statement;
    Rows *rows;
    const Model *model;
} Description;

static void describe_each(Statement *statement, Rows *rows, void (*describe)(const Description *))
{
    ModelList models = statement_models(statement);
    for (size_t i = 0; i < models.count; i++)
        describe(&(Description){statement, rows, models.items[i]});
}

/* These two give NULL unless the expression is a bare column. */
static Value alias_of(const Description *description, const Expr *expr)
{
    if (!expr || expr->kind != EXPR_COLUMN)
        return NULL_VALUE;
    return text_value(description->model->tables.items[model_column_role(expr->column)].alias);
}

static Value column_of(const Description *description, const Expr *expr)
{
    if (!expr || expr->kind != EXPR_COLUMN)
        return NULL_VALUE;
    const Table *table =
        model_table(description->statement->snapshot, description->model, model_column_role(expr->column));
    return text_value(table->columns.items[table_column_by_id(table, model_column_stored(expr->column))].name);
}

static Value sql_of(const Description *description, const Expr *expr)
{
    const Statement *statement = description->statement;
    return text_value(expr ? model_expr_text(statement->cx, statement->snapshot, description->model, expr) : NULL);
}

static void add_conjunct(const Description *description, size_t role, const Expr *conjunct)
{
    const Snapshot *snapshot = description->statement->snapshot;
    const Model *model = description->model;
    const Table *table = model_table(snapshot, model, role);
    const char *join = model->tables.items[role].is_left ? "LEFT" : "INNER";
    const Expr *own = NULL, *other = NULL;
    if (conjunct && model_join_key(conjunct, role, &own))
        other = conjunct->operands[conjunct->operands[0] == own];
    rows_add(description->rows, text_value(model->name), count_value(role + 1),
             text_value(model->tables.items[role].alias), text_value(snapshot_schema_name(snapshot, table)),
             text_value(table->name), text_value(role == FACT_ROLE ? NULL : join), sql_of(description, conjunct),
             column_of(description, other ? own : NULL), alias_of(description, other), column_of(description, other));
}

static void describe_joins(const Description *description)
{
    for (size_t role = 0; role < description->model->tables.count; role++) {
        ExprList on = description->model->tables.items[role].on;
        for (size_t i = 0; i < MAX(on.count, 1U); i++)
            add_conjunct(description, role, on.count ? on.items[i] : NULL);
    }
}

static void fill_joins(Statement *statement, Rows *rows)
{
    describe_each(statement, rows, describe_joins);
}

static const RowsColumn join_columns[] = {{"MODEL_NAME", TYPE_VARCHAR},  {"ORDINAL_POSITION", TYPE_INTEGER},
                                          {"TABLE_ALIAS", TYPE_VARCHAR}, {"SCHEMA_NAME", TYPE_VARCHAR},
                                          {"TABLE_NAME", TYPE_VARCHAR},  {"JOIN_TYPE", TYPE_VARCHAR},
                                          {"CONJUNCT", TYPE_VARCHAR},    {"KEY_COLUMN", TYPE_VARCHAR},
                                          {"OTHER_ALIAS", TYPE_VARCHAR}, {"OTHER_COLUMN", TYPE_VARCHAR}};

const SystemView model_joins_view = {
    "SYSTEM",   "MODEL_JOINS", "The tables of each model, and each conjunct of their joins",
    RIGHT_READ, join_columns,  COUNT_OF(join_columns),
    fill_joins};

static void add_field(const Description *description, size_t place, const char *name, const AggregateCall *call,
                      const Expr *expr)
{
    rows_add(description->rows, text_value(description->model->name), text_value(call ? "MEASURE" : "DIMENSION"),
             count_value(place + 1), text_value(name), text_value(call ? call->aggregate->function->name : NULL),
             call ? integer_value(call->distinct) : NULL_VALUE, sql_of(description, expr), alias_of(description, expr),
             column_of(description, expr), sql_of(description, call ? call->filter : NULL));
}

static void describe_fields(const Description *description)
{
    const Model *model = description->model;
    for (size_t i = 0, place = 0; i < model->fields.count; i++) {
        const ModelField *field = &model->fields.items[i];
        if (field->kind == FIELD_DIMENSION && (field->name || model->is_automatic))
            add_field(description, place++, field->name, NULL, field->expr);
    }
    for (size_t i = 0; i < model->measures.count; i++) {
        const AggregateCall *call = &model->measures.items[i].call;
        add_field(description, i, model->measures.items[i].name, call,
                  call->aggregate->argument_count ? call->arguments[0] : NULL);
    }
}

static void fill_fields(Statement *statement, Rows *rows)
{
    describe_each(statement, rows, describe_fields);
}

static const RowsColumn field_columns[] = {{"MODEL_NAME", TYPE_VARCHAR},       {"FIELD_TYPE", TYPE_VARCHAR},
                                           {"ORDINAL_POSITION", TYPE_INTEGER}, {"FIELD_NAME", TYPE_VARCHAR},
                                           {"FUNCTION_NAME", TYPE_VARCHAR},    {"IS_DISTINCT", TYPE_BOOLEAN},
                                           {"EXPRESSION", TYPE_VARCHAR},       {"TABLE_ALIAS", TYPE_VARCHAR},
                                           {"COLUMN_NAME", TYPE_VARCHAR},      {"FILTER_CONDITION", TYPE_VARCHAR}};

const SystemView model_fields_view = {"SYSTEM",   "MODEL_FIELDS", "The dimensions and measures of each model",
                                      RIGHT_READ, field_columns,  COUNT_OF(field_columns),
                                      fill_fields};
