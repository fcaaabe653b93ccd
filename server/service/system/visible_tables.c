#include "service/system/visible_tables.h"

#include "service/run.h"

bool reads_one_system_view(const AstStatement *ast)
{
    if (ast->kind != STATEMENT_QUERY || ast->query->kind != AST_QUERY_SELECT || ast->query->with.count > 0)
        return false;
    const AstTable *from = ast->query->select->from;
    if (!from || from->kind != AST_TABLE_NAMED || from->path.count < 2 || from->column_aliases.count > 0)
        return false;
    const char *schema = from->path.items[from->path.count - 2].text;
    return names_match(schema, "SYSTEM") || names_match(schema, "INFORMATION_SCHEMA");
}

static const Expr *constant_of(Context *cx, const Statement *statement, const AstExpr *ast)
{
    if (ast->kind == AST_PARAMETER && statement->parameters.values)
        return statement->parameters.values[ast->parameter];
    return ast->kind == AST_STRING ? expr_text(cx, ast->text) : NULL;
}

/* TABLE_NAME = text, or TABLE_NAME LIKE text [ESCAPE text]. */
typedef struct NameTest {
    bool is_equality;
    const Expr *operands[3]; /* the first is left for a name */
    size_t count;            /* 0 for no test */
} NameTest;

/* One that the condition, or a conjunct of it, is. */
static NameTest find_name_test(const Statement *statement, const AstExpr *condition)
{
    AstExprList arguments = condition->arguments;
    NameTest test = {0};
    for (size_t i = 0; condition->kind == AST_AND && i < arguments.count && !test.count; i++)
        test = find_name_test(statement, arguments.items[i]);
    if (condition->kind != AST_OPERATOR ||
        !(names_match(condition->name, "=") || names_match(condition->name, "LIKE")) || arguments.count < 2 ||
        arguments.count > COUNT_OF(test.operands))
        return test;
    const AstExpr *column = arguments.items[0];
    if (column->kind != AST_COLUMN || !names_match(path_last(column->path).text, "TABLE_NAME"))
        return test;
    for (size_t i = 1; i < arguments.count; i++) {
        const Expr *constant = test.operands[i] = constant_of(statement->cx, statement, arguments.items[i]);
        if (!constant || !type_is_text(constant->type) || constant->constant.is_null)
            return test;
    }
    test.is_equality = names_match(condition->name, "=");
    test.count = arguments.count;
    return test;
}

static NameTest own_name_test(Statement *statement)
{
    /* The FROM clause is bound first; a later view is in a sub-query, which the WHERE clause is not about. */
    const Run *run = run_of(statement);
    bool is_from = reads_one_system_view(statement->ast) && run->system_views_read == 1 && run->tables.count == 0;
    const AstExpr *where = is_from ? statement->ast->query->select->where : NULL;
    return where ? find_name_test(statement, where) : (NameTest){0};
}

static bool may_be_like(Context *cx, NameTest test, const char *name)
{
    Context scratch;
    context_init_child(&scratch, cx);
    test.operands[0] = expr_text(&scratch, string_of(name));
    const Expr *verdict = expr_call(&scratch, "LIKE", test.operands, test.count);
    bool may_be = !verdict || verdict->kind != EXPR_CONSTANT || expr_is_true_constant(verdict);
    context_free(&scratch);
    return may_be;
}

static void add_tables(Statement *statement, ObjectId parent, NameTest test, ObjectList *tables)
{
    Context *cx = statement->cx;
    if (test.is_equality) {
        const char *name = arena_text(cx, test.operands[1]->constant.string);
        const Object *table = name ? snapshot_find(statement->snapshot, OBJECT_TABLE, parent, name) : NULL;
        if (table)
            list_push(cx, tables, table);
        return;
    }
    ObjectList all = {0};
    if (snapshot_children(cx, statement->snapshot, OBJECT_TABLE, parent, &all))
        for (size_t i = 0; i < all.count; i++)
            if (!test.count || may_be_like(cx, test, all.items[i]->name))
                list_push(cx, tables, all.items[i]);
}

VisibleTableList visible_tables(Statement *statement)
{
    Context *cx = statement->cx;
    NameTest test = own_name_test(statement);
    ObjectList schemas = {0}, tables = {0};
    VisibleTableList visible = {0};
    if (!snapshot_children(cx, statement->snapshot, OBJECT_SCHEMA, statement->project->id, &schemas))
        return visible;
    for (size_t i = 0; i < schemas.count; i++)
        add_tables(statement, schemas.items[i]->id, test, &tables);
    add_tables(statement, statement->project->id, test, &tables); /* the temporary ones */
    for (size_t i = 0; i < tables.count; i++) {
        const Table *table = table_of(tables.items[i]);
        TableAccess access = caller_table_access(cx, statement->caller, table);
        if (!access.is_hidden)
            list_push(cx, &visible,
                      (VisibleTable){table, snapshot_schema_name(statement->snapshot, table), access.readable});
    }
    return visible;
}
