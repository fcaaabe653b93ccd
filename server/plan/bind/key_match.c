/* Finds a group key by how it is written. Comparing bound expressions is not enough, because builders dissolve an
 * operand into its parent: CAST(a AS BIGINT) = 1 is bound as a = 1. */
#include "plan/bind/binding.h"
#include "sql/parser.h"

static bool same_column(Scope *scope, AstPath a, AstPath b)
{
    ColumnMatch first, second;
    if (!names_match(path_last(a).text, path_last(b).text) ||
        !ranges_find_column(scope->binder, scope->ranges, a, &first) ||
        !ranges_find_column(scope->binder, scope->ranges, b, &second))
        return false;
    if (first.range && second.range)
        return range_column(first.range, first.index).id == range_column(second.range, second.index).id;
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!texts_equal(a.items[i].text, b.items[i].text))
            return false;
    return a.count == b.count;
}

/* Without values, two parameters may yet turn out equal. */
static bool same_parameter(const BindOptions *options, uint32_t a, uint32_t b)
{
    return MAX(a, b) < options->parameter_count &&
           (!options->parameters || expr_equal(options->parameters[a], options->parameters[b]));
}

static bool same_query(Context *cx, const AstQuery *a, const AstQuery *b)
{
    if (a == b || !a || !b)
        return a == b;
    return sql_same_tokens(cx, (String){a->source + a->span.offset, a->span.length},
                           (String){b->source + b->span.offset, b->span.length});
}

static bool same_details(Scope *scope, const AstExpr *a, const AstExpr *b)
{
    switch (a->kind) {
    case AST_NUMBER:
    case AST_STRING:
    case AST_BINARY:
        return string_equal(a->text, b->text);
    case AST_INTERVAL:
        return texts_equal(a->last_unit, b->last_unit);
    case AST_PARAMETER:
        return same_parameter(&scope->binder->options, a->parameter, b->parameter);
    case AST_DEFAULT:
    case AST_COLUMN:
        return same_column(scope, a->path, b->path);
    case AST_CALL:
        return !a->clauses && !b->clauses;
    case AST_CAST:
        return type_equal(a->type, b->type);
    default:
        return same_query(scope->binder->cx, ast_query_of(a), ast_query_of(b));
    }
}

static bool written_alike(Scope *scope, const AstExpr *a, const AstExpr *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->flag != b->flag || a->arguments.count != b->arguments.count ||
        !texts_equal(a->name, b->name) || !same_details(scope, a, b))
        return false;
    for (size_t i = 0; i < a->arguments.count; i++)
        if (!written_alike(scope, a->arguments.items[i], b->arguments.items[i]))
            return false;
    return true;
}

const Expr *find_written_key(Scope *scope, const AstExpr *ast)
{
    const QueryBlock *block = scope->block;
    for (size_t i = 0; i < block->written_keys.count; i++)
        if (block->written_keys.items[i].ast && written_alike(scope, block->written_keys.items[i].ast, ast))
            return column_expr(scope->binder->cx, block->written_keys.items[i].column);
    return NULL;
}

const Expr *find_leading_key(Scope *scope, const AstExpr *chain, size_t *length)
{
    const QueryBlock *block = scope->block;
    for (size_t i = 0; i < block->written_keys.count; i++) {
        const WrittenKey *key = &block->written_keys.items[i];
        if (!key->ast)
            continue;
        AstExpr start = *chain;
        start.arguments.count = MIN(key->ast->arguments.count, chain->arguments.count);
        if (written_alike(scope, key->ast, &start)) {
            *length = start.arguments.count;
            return column_expr(scope->binder->cx, key->column);
        }
    }
    return NULL;
}
