/* Statements that are looked at and not run: EXPLAIN, and the description that a client asks for when it prepares. */
#include <inttypes.h>

#include "exec/execution.h"
#include "optimizer/optimizer.h"
#include "plan/plan_sql.h"
#include "plan/plan_text.h"
#include "service/access/permission.h"
#include "service/query.h"
#include "service/run.h"
#include "service/write/writes.h"
#include "sql/ast_text.h"

/* The plan of a query, or the one that feeds a write, which then has a heading. NULL with no error for any other. */
static const Rel *bind_statement(Statement *statement, const AstStatement *ast, Binder **binder, const char **heading)
{
    *heading = NULL;
    if (ast->kind >= STATEMENT_INSERT && ast->kind <= STATEMENT_MERGE)
        return write_plan(statement, ast, binder, heading);
    if (ast->kind != STATEMENT_QUERY)
        return NULL;
    *binder = statement_binder(statement, 0);
    return *binder ? bind_query(*binder, ast->query) : NULL;
}

static Rows *explain_return_rows(Statement *statement)
{
    static const RowsColumn columns[] = {{"PLAN", TYPE_VARCHAR}};
    return statement_return_rows(statement, columns, COUNT_OF(columns));
}

/* Passes a NULL on. */
static bool add_lines(Rows *rows, const char *text)
{
    while (text && *text) {
        size_t length = strcspn(text, "\n");
        rows_add(rows, {.string = {text, length}});
        text += length + (text[length] != '\0');
    }
    return text && !failed(rows->cx);
}

static double millis(uint64_t micros)
{
    return (double)micros / MICROS_PER_MILLI;
}

static void annotate(Outline *outline, const Rel *node, void *execution)
{
    OperatorProfile profile = execution_profile(execution, node);
    outline_printf(outline, "  [%" PRIu64 " rows, %.3f ms", profile.rows, millis((uint64_t)profile.micros));
    if (profile.method)
        outline_printf(outline, ", %s", profile.method);
    if (node->kind == REL_SCAN)
        outline_printf(outline,
                       ", scanned %" PRIu64 " rows and %" PRIu64 " bytes, parts %" PRIu64 " read %" PRIu64
                       " pruned, blocks %" PRIu64 " read %" PRIu64 " pruned",
                       profile.scan.rows_scanned, profile.scan.bytes_scanned, profile.scan.parts_read,
                       profile.scan.parts_pruned, profile.scan.blocks_read, profile.scan.blocks_pruned);
    if (profile.spilled_bytes)
        outline_printf(outline, ", spilled %" PRIu64 " bytes", profile.spilled_bytes);
    outline_printf(outline, "]");
}

static const char *analyzed_text(Run *run, const Rel *plan)
{
    Execution *execution = run_execute_profiled(run, plan);
    if (!check_server_answers_queries(&run->statement) || !run_to_nowhere(execution))
        return NULL;
    execution_end(execution);
    run_end_stage(run, STAGE_EXECUTE);
    const uint64_t *stages = run->record.figures.stages;
    const char *times =
        arena_printf(run->cx, "Time: parse %.3f ms, validate %.3f ms, match %.3f ms, optimize %.3f ms, execute %.3f ms",
                     millis(stages[STAGE_PARSE]), millis(stages[STAGE_VALIDATE]), millis(stages[STAGE_MATCH]),
                     millis(stages[STAGE_OPTIMIZE]), millis(stages[STAGE_EXECUTE]));
    return times && list_push(run->cx, &run->remarks, times) ? plan_to_text(run->cx, plan, annotate, execution) : NULL;
}

static const char *stage_text(Run *run, const AstExplain *explain, const Rel *bound)
{
    Context *cx = run->cx;
    const Rel *plan = bound;
    if (explain->stage == AST_EXPLAIN_PHYSICAL)
        plan = statement_plan(&run->statement, bound);
    else if (explain->stage != AST_EXPLAIN_LOGICAL)
        plan = optimizer_optimize(cx, optimizer_normalize(cx, bound));
    if (!plan)
        return NULL;
    if (explain->stage == AST_EXPLAIN_SQL)
        return plan_to_sql(cx, plan, run->statement.snapshot);
    return explain->analyze ? analyzed_text(run, plan) : plan_to_text(cx, plan, NULL, NULL);
}

static bool check_explainable(Run *run, const AstExplain *explain)
{
    Statement *statement = &run->statement;
    const Table *target;
    if (explain->statement->kind != STATEMENT_QUERY && explain->analyze)
        return reject(run->cx, SQLSTATE_NOT_SUPPORTED, "EXPLAIN ANALYZE takes only a query, since it runs it");
    return check_permission(statement, explain->statement, &target);
}

bool run_explain(Statement *statement)
{
    Run *run = run_of(statement);
    const AstExplain *explain = &statement->ast->explain;
    Rows *rows = explain_return_rows(statement);
    if (!rows || !check_explainable(run, explain))
        return false;
    if (explain->stage == AST_EXPLAIN_SYNTAX)
        return add_lines(rows, ast_to_text(run->cx, explain->statement));
    Binder *binder;
    const char *heading;
    const Rel *bound = bind_statement(statement, explain->statement, &binder, &heading);
    if (!bound)
        return reject(run->cx, SQLSTATE_NOT_SUPPORTED, "EXPLAIN takes a query or a write");
    /* The other forms would show hidden columns, or count hidden rows. */
    if (run->is_restricted && (explain->analyze || explain->stage != AST_EXPLAIN_PHYSICAL))
        return reject(run->cx, SQLSTATE_ACCESS_DENIED,
                      "access denied: under a row policy or a column grant, only plain EXPLAIN is allowed");
    run->explains = true;
    if ((heading && !add_lines(rows, heading)) || !add_lines(rows, stage_text(run, explain, bound)))
        return false;
    for (size_t i = 0; i < run->remarks.count; i++)
        rows_add(rows, text_value(run->remarks.items[i]));
    return !failed(run->cx);
}

bool describe_statement(Statement *statement)
{
    Run *run = run_of(statement);
    const AstStatement *ast = statement->ast;
    if (ast->kind == STATEMENT_EXPLAIN) {
        if (!explain_return_rows(statement))
            return false;
        ast = ast->explain.statement;
    }
    Binder *binder;
    const char *heading;
    const Rel *bound = bind_statement(statement, ast, &binder, &heading);
    if (!bound)
        return !failed(run->cx);
    if (!statement->parameters.values)
        run->parameter_types = binder_parameter_types(binder);
    return statement->ast->kind != STATEMENT_QUERY || set_result_columns(statement, binder, bound);
}
