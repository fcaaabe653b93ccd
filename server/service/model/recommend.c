/* RECOMMEND INDEXES: what to build, and then what no query of the history has used. It changes nothing. */
#include "cube/design/model_text.h"
#include "cube/explain.h"
#include "service/model/advice.h"
#include "service/model/statements.h"
#include "service/monitor.h"
#include "service/quantity.h"
#include "shared/calendar.h"

static const RowsColumn columns[] = {{"ACTION", TYPE_VARCHAR},     {"FACT_TABLE", TYPE_VARCHAR},
                                     {"DIMENSIONS", TYPE_VARCHAR}, {"MEASURES", TYPE_VARCHAR},
                                     {"QUERY_COUNT", TYPE_BIGINT}, {"SECONDS_SPENT", TYPE_DOUBLE},
                                     {"BYTES", TYPE_BIGINT},       {"STATEMENT", TYPE_VARCHAR}};

static void add_row(Statement *statement, Rows *rows, const char *action, const Model *model, const ModelIndex *index,
                    const Recommendation *figures, const char *sql)
{
    Context *cx = statement->cx;
    const Snapshot *snapshot = statement->snapshot;
    rows_add(rows, text_value(action), text_value(model_table(snapshot, model, FACT_ROLE)->name),
             text_value(index_dimensions_text(cx, snapshot, model, index->order)),
             text_value(index->is_table ? NULL : index_measures_text(cx, snapshot, model, &index->fields)),
             count_value(figures->runs), double_value((double)figures->elapsed / MICROS_PER_SECOND),
             count_value(figures->bytes), text_value(sql));
}

static void recommend_building(Statement *statement, Rows *rows, const Design *design, const Recommendation *chosen)
{
    const QueryRecord *record = chosen->example->latest;
    const Model *model = design_model(statement->cx, design, chosen->indexes.items[0].model);
    if (model)
        add_row(statement, rows, "BUILD", model, model_index_by_id(model, chosen->indexes.items[0].index), chosen,
                accelerate_statement(statement->cx, record->sql,
                                     (ExprList){(const Expr **)record->parameters.values, record->parameters.count}));
}

static bool names_index(const char *list, String name)
{
    for (const char *at = list; at && (at = strstr(at, name.data)); at++)
        if ((at == list || at[-1] == ',' || at[-1] == ' ') && (!at[name.length] || at[name.length] == ','))
            return true;
    return false;
}

static bool is_used(Context *cx, const Advice *advice, QueryRecordList records, const Model *model,
                    const ModelIndex *index)
{
    for (size_t i = 0; i < advice->reused.count; i++)
        if (advice->reused.items[i].model == model->id && advice->reused.items[i].index == index->id)
            return true;
    const char *name = arena_printf(cx, "%s.%s", model->name, index->name);
    for (size_t i = 0; name && i < records.count; i++)
        if (names_index(records.items[i].indexes, string_of(name)))
            return true;
    return false;
}

static void recommend_dropping(Statement *statement, Rows *rows, const Advice *advice, QueryRecordList records,
                               const Model *model)
{
    Context *cx = statement->cx;
    SegmentList segments;
    if (!model_segments(cx, statement->snapshot, model, &segments))
        return;
    for (size_t i = 0; i < model->indexes.count && context_check(cx); i++) {
        const ModelIndex *index = &model->indexes.items[i];
        if (is_used(cx, advice, records, model, index))
            continue;
        const char *index_name = sql_quote_name(cx, index->name), *model_name = sql_quote_name(cx, model->name);
        if (index_name && model_name)
            add_row(statement, rows, "DROP", model, index,
                    &(Recommendation){.bytes = index_size(segments, index->id).bytes},
                    arena_printf(cx, "DROP INDEX %s ON %s", index_name, model_name));
    }
}

bool run_recommend(Statement *statement)
{
    Context *cx = statement->cx;
    const char *within = statement->ast->text.data;
    uint64_t budget = UINT64_MAX;
    if (within && !parse_size(within, &budget))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "'%s' is not a size, such as '500 MB'", within);
    Advice advice = {{statement->service->database, statement->snapshot, statement->project->id}};
    QueryRecordList records = {0};
    ModelList models = statement_models(statement);
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    if (!rows || !statement_history(statement, &records) || !advise(cx, &advice, records, statement, budget))
        return false;
    for (size_t i = 0; i < advice.chosen.count; i++)
        recommend_building(statement, rows, &advice.design, &advice.chosen.items[i]);
    for (size_t i = 0; i < models.count; i++)
        recommend_dropping(statement, rows, &advice, records, models.items[i]);
    return !failed(cx);
}
