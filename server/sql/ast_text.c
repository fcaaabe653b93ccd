#include "sql/ast_text.h"

#include "shared/type_table.h"
#include "sql/outline.h"
#include "sql/parser.h"

static void write_expr(Outline *out, const AstExpr *expr);
static void write_query(Outline *out, const AstQuery *query);

static void write_names(Outline *out, const char *before, AstNameList names, const char *separator)
{
    for (size_t i = 0; i < names.count; i++)
        outline_printf(out, "%s%s", i ? separator : before, names.items[i].text);
}

static void write_children(Outline *out, AstExprList exprs)
{
    for (size_t i = 0; i < exprs.count; i++)
        write_expr(out, exprs.items[i]);
}

static void write_list(Outline *out, const char *title, AstExprList exprs)
{
    if (exprs.count == 0)
        return;
    outline_open(out, title);
    write_children(out, exprs);
    outline_close(out);
}

static void write_clause(Outline *out, const char *title, const AstExpr *expr)
{
    write_list(out, title, (AstExprList){.items = &expr, .count = expr != NULL});
}

static void write_items(Outline *out, const char *title, AstItemList items)
{
    for (size_t i = 0; i < items.count; i++) {
        outline_open(out, title);
        if (items.items[i].alias.text)
            outline_printf(out, " AS %s", items.items[i].alias.text);
        write_expr(out, items.items[i].expr);
        outline_close(out);
    }
}

static void write_order(Outline *out, AstOrderList order)
{
    static const char *const nulls[] = {"", " NULLS FIRST", " NULLS LAST"};
    for (size_t i = 0; i < order.count; i++) {
        outline_open(out, "OrderBy");
        outline_printf(out, "%s%s", order.items[i].descending ? " DESC" : "", nulls[order.items[i].nulls]);
        write_expr(out, order.items[i].expr);
        outline_close(out);
    }
}

static void write_window(Outline *out, const AstWindow *window)
{
    static const char *const units[] = {"ROWS", "RANGE", "GROUPS"};
    static const char *const bounds[] = {"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING",
                                         "UNBOUNDED FOLLOWING"};
    static const char *const exclusions[] = {"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
    const AstFrame *frame = window->frame;
    outline_open(out, "Window");
    if (window->name.text)
        outline_printf(out, " %s AS", window->name.text);
    if (window->base.text)
        outline_printf(out, " %s", window->base.text);
    if (frame) {
        outline_printf(out, " %s BETWEEN %s AND %s%s", units[frame->unit], bounds[frame->start.kind],
                       bounds[frame->end.kind], exclusions[frame->exclusion]);
        write_clause(out, "Start", frame->start.offset);
        write_clause(out, "End", frame->end.offset);
    }
    write_list(out, "PartitionBy", window->partition);
    write_order(out, window->order);
    outline_close(out);
}

static void write_call_clauses(Outline *out, const AstCallClauses *clauses)
{
    write_order(out, clauses->order);
    write_list(out, "WithinDistinct", clauses->within_distinct);
    write_clause(out, "Filter", clauses->filter);
    if (clauses->over)
        write_window(out, clauses->over);
}

static void write_details(Outline *out, const AstExpr *expr)
{
    if (expr->name)
        outline_printf(out, " %s", expr->name);
    if (expr->kind == AST_BOOLEAN)
        outline_printf(out, expr->flag ? " TRUE" : " FALSE");
    else if (expr->kind == AST_NUMBER)
        outline_printf(out, " %s", expr->text.data);
    else if (expr->kind == AST_STRING)
        outline_printf(out, " '%s'", expr->text.data);
    else if (expr->kind == AST_BINARY)
        outline_printf(out, " of %zu bytes", expr->text.length);
    else if (expr->kind == AST_INTERVAL && expr->last_unit)
        outline_printf(out, " TO %s", expr->last_unit);
    else if (expr->kind == AST_PARAMETER)
        outline_printf(out, " %u", expr->parameter + 1);
    else if (expr->kind == AST_COLUMN || expr->kind == AST_STAR)
        write_names(out, " ", expr->path, ".");
    else if (expr->kind == AST_CAST)
        outline_printf(out, " %s", expr->type.precision ? TYPE_TEXT(expr->type) : type_name(expr->type));
    else if (expr->kind == AST_QUANTIFIED)
        outline_printf(out, expr->flag ? " ALL" : " SOME");
    else if (expr->kind == AST_BETWEEN && expr->flag)
        outline_printf(out, " SYMMETRIC");
    else if (expr->kind == AST_CALL && expr->clauses)
        outline_printf(out, "%s%s%s", expr->clauses->star ? " *" : "", expr->clauses->distinct ? " DISTINCT" : "",
                       expr->clauses->ignore_nulls ? " IGNORE NULLS" : "");
}

static void write_expr(Outline *out, const AstExpr *expr)
{
    static const char *const titles[] = {
        [AST_NULL] = "Null",
        [AST_BOOLEAN] = "Boolean",
        [AST_NUMBER] = "Number",
        [AST_STRING] = "String",
        [AST_BINARY] = "Binary",
        [AST_INTERVAL] = "Interval",
        [AST_PARAMETER] = "Parameter",
        [AST_DEFAULT] = "Default",
        [AST_COLUMN] = "Column",
        [AST_STAR] = "Star",
        [AST_UNIT] = "Unit",
        [AST_OPERATOR] = "Operator",
        [AST_CALL] = "Call",
        [AST_AND] = "And",
        [AST_OR] = "Or",
        [AST_NOT] = "Not",
        [AST_CASE] = "Case",
        [AST_CAST] = "Cast",
        [AST_BETWEEN] = "Between",
        [AST_ROW] = "Row",
        [AST_ARRAY] = "Array",
        [AST_SUBQUERY] = "SubQuery",
        [AST_EXISTS] = "Exists",
        [AST_UNIQUE] = "Unique",
        [AST_QUANTIFIED] = "Quantified",
        [AST_ROLLUP] = "Rollup",
        [AST_CUBE] = "Cube",
        [AST_GROUPING_SETS] = "GroupingSets",
    };
    outline_open(out, titles[expr->kind]);
    write_details(out, expr);
    write_children(out, expr->arguments);
    if (ast_query_of(expr))
        write_query(out, expr->query);
    if (expr->kind == AST_CALL && expr->clauses)
        write_call_clauses(out, expr->clauses);
    outline_close(out);
}

static void write_table(Outline *out, const AstTable *table)
{
    static const char *const titles[] = {"Table", "DerivedTable", "Join", "Pivot", "Unpivot"};
    static const char *const joins[] = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "COMMA"};
    outline_open(out, titles[table->kind]);
    if (table->kind == AST_TABLE_NAMED)
        write_names(out, " ", table->path, ".");
    if (table->lateral)
        outline_printf(out, " LATERAL");
    if (table->alias.text)
        outline_printf(out, " AS %s", table->alias.text);
    write_names(out, " WITH COLUMNS ", table->column_aliases, ", ");
    switch (table->kind) {
    case AST_TABLE_NAMED:
        break;
    case AST_TABLE_QUERY:
        write_query(out, table->query);
        break;
    case AST_TABLE_JOIN:
        outline_printf(out, "%s %s", table->join.natural ? " NATURAL" : "", joins[table->join.kind]);
        write_names(out, " USING ", table->join.using_columns, ", ");
        write_table(out, table->join.left);
        write_table(out, table->join.right);
        write_clause(out, "On", table->join.condition);
        break;
    case AST_TABLE_PIVOT:
        write_names(out, " FOR ", table->pivot.axes, ", ");
        write_table(out, table->pivot.input);
        write_items(out, "Measure", table->pivot.measures);
        write_items(out, "In", table->pivot.values);
        break;
    case AST_TABLE_UNPIVOT:
        write_names(out, table->unpivot.include_nulls ? " INCLUDE NULLS " : " ", table->unpivot.measures, ", ");
        write_names(out, " FOR ", table->unpivot.axes, ", ");
        for (size_t i = 0; i < table->unpivot.entries.count; i++)
            write_names(out, i ? "; " : " IN ", table->unpivot.entries.items[i].columns, ", ");
        write_table(out, table->unpivot.input);
        break;
    }
    write_clause(out, "Sample", table->sample);
    outline_close(out);
}

static void write_select(Outline *out, const AstSelect *select)
{
    write_list(out, "DistinctOn", select->distinct_on);
    write_items(out, "Item", select->items);
    if (select->from)
        write_table(out, select->from);
    write_clause(out, "Where", select->where);
    if (select->group_by.present) {
        outline_open(out, select->group_by.all ? "GroupBy ALL" : "GroupBy");
        write_children(out, select->group_by.items);
        outline_close(out);
    }
    write_clause(out, "Having", select->having);
    for (size_t i = 0; i < select->windows.count; i++)
        write_window(out, select->windows.items[i]);
    write_clause(out, "Qualify", select->qualify);
}

static void write_query(Outline *out, const AstQuery *query)
{
    static const char *const titles[] = {"Select", "Values", "Union", "Intersect", "Except", "Query"};
    outline_open(out, titles[query->kind]);
    if (query->all)
        outline_printf(out, " ALL");
    if (query->kind == AST_QUERY_SELECT && query->select->distinct)
        outline_printf(out, " DISTINCT");
    for (size_t i = 0; i < query->with.count; i++) {
        outline_open(out, query->recursive ? "With RECURSIVE" : "With");
        outline_printf(out, " %s", query->with.items[i].name.text);
        write_query(out, query->with.items[i].query);
        outline_close(out);
    }
    if (query->kind == AST_QUERY_SELECT)
        write_select(out, query->select);
    else if (query->kind == AST_QUERY_VALUES)
        write_children(out, query->rows);
    else
        for (size_t i = 0; i < query->operands.count; i++)
            write_query(out, query->operands.items[i]);
    write_order(out, query->order);
    write_clause(out, "Limit", query->limit);
    write_clause(out, "Offset", query->offset);
    outline_close(out);
}

static void write_assignments(Outline *out, AstAssignmentList assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        outline_open(out, "Set");
        write_names(out, " ", assignments.items[i].column, ".");
        write_expr(out, assignments.items[i].value);
        outline_close(out);
    }
}

static void write_merge(Outline *out, const AstMerge *merge)
{
    static const char *const titles[] = {"WhenMatched UPDATE", "WhenMatched DELETE", "WhenNotMatched INSERT"};
    write_table(out, merge->source);
    write_clause(out, "On", merge->condition);
    for (size_t i = 0; i < merge->clauses.count; i++) {
        const AstMergeClause *clause = &merge->clauses.items[i];
        outline_open(out, titles[clause->action]);
        write_clause(out, "If", clause->condition);
        write_assignments(out, clause->assignments);
        write_children(out, clause->values);
        outline_close(out);
    }
}

static void write_change(Outline *out, const AstStatement *statement)
{
    const char *title = statement_kind_name(out->cx, statement->kind);
    if (!title)
        return;
    outline_open(out, title);
    write_names(out, " ", statement->name, ".");
    if (statement->kind == STATEMENT_MERGE) {
        write_merge(out, &statement->merge);
    } else if (statement->kind == STATEMENT_INSERT || statement->kind == STATEMENT_UPSERT) {
        if (statement->insert.source)
            write_query(out, statement->insert.source);
        write_assignments(out, statement->insert.assignments);
    } else if (statement->kind == STATEMENT_UPDATE || statement->kind == STATEMENT_DELETE) {
        write_assignments(out, statement->change.assignments);
        write_clause(out, "Where", statement->change.where);
        write_order(out, statement->change.order);
        write_clause(out, "Limit", statement->change.limit);
    }
    outline_close(out);
}

const char *ast_to_text(Context *cx, const AstStatement *statement)
{
    Outline out = outline_for(cx);
    if (statement->kind == STATEMENT_QUERY)
        write_query(&out, statement->query);
    else
        write_change(&out, statement);
    return outline_finish(&out);
}
