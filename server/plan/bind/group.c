/* GROUP BY: its keys, and its grouping sets as a bit for each key. */
#include "plan/bind/binding.h"
#include "shared/number_text.h"

enum {
    MAX_GROUPING_SETS = 4096,
    MAX_KEYS_IN_SETS = 64
};

typedef LIST(uint64_t) SetList;

ptrdiff_t expr_find(ExprList exprs, const Expr *expr)
{
    for (size_t i = 0; i < exprs.count; i++)
        if (exprs.items[i]->kind == expr->kind && expr_equal(exprs.items[i], expr))
            return (ptrdiff_t)i;
    return -1;
}

bool find_ordinal(Context *cx, const AstExpr *ast, size_t count, const char *clause, ptrdiff_t *index)
{
    int64_t position;
    *index = -1;
    if (ast->kind != AST_NUMBER || parse_integer(ast->text, &position) != PARSE_OK)
        return true;
    if (position < 1 || (uint64_t)position > count)
        return reject_at(cx, ast->span, SQLSTATE_SYNTAX, "%s position %s is out of range: there %s %zu column%s",
                         clause, ast->text.data, count == 1 ? "is" : "are", count, count == 1 ? "" : "s");
    *index = position - 1;
    return true;
}

static ptrdiff_t add_key(Context *cx, QueryBlock *block, const Expr *key)
{
    if (!key)
        return -1;
    ptrdiff_t index = find_key(block, key);
    if (index >= 0)
        return index;
    if (!check_list_size(cx, block->keys.count + 1, "group keys"))
        return -1;
    return list_push(cx, &block->keys, key) ? (ptrdiff_t)block->keys.count - 1 : -1;
}

static const WrittenKey *written_key(const QueryBlock *block, size_t key)
{
    for (size_t i = 0; i < block->written_keys.count; i++)
        if (block->written_keys.items[i].key == key)
            return &block->written_keys.items[i];
    return NULL;
}

static bool note_written_key(Context *cx, QueryBlock *block, const AstExpr *ast, size_t key)
{
    const WrittenKey *earlier = written_key(block, key);
    Column column = earlier ? earlier->column : column_new(cx, block->keys.items[key]->type, NULL);
    return check_list_size(cx, block->written_keys.count + 1, "computed group keys") &&
           list_push(cx, &block->written_keys, (WrittenKey){ast, key, column});
}

ptrdiff_t find_key(const QueryBlock *block, const Expr *expr)
{
    for (size_t i = 0; expr->kind == EXPR_COLUMN && i < block->written_keys.count; i++)
        if (block->written_keys.items[i].column.id == expr->column)
            return (ptrdiff_t)block->written_keys.items[i].key;
    return expr_find(block->keys, expr);
}

const Expr *constant_or_key(Context *cx, const QueryBlock *block, const Expr *constant)
{
    ptrdiff_t key = block->sets.count ? find_key(block, constant) : -1;
    const WrittenKey *written = key >= 0 ? written_key(block, (size_t)key) : NULL;
    return written ? column_expr(cx, written->column) : constant;
}

bool grouping_hides(Context *cx, const QueryBlock *block, ColumnId id)
{
    if (!block->is_grouped || block->is_binding_keys)
        return false;
    ColumnIdList columns = {0};
    for (size_t i = 0; i < block->keys.count; i++)
        if (!expr_collect_columns(cx, block->keys.items[i], &columns))
            return false;
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i] == id)
            return false;
    return true;
}

/* Adds a key, or a row of keys, and sets their bits. */
static bool bind_keys(Scope *scope, const AstExpr *ast, uint64_t *set)
{
    Context *cx = scope->binder->cx;
    QueryBlock *block = scope->block;
    if (ast->kind == AST_ROW) {
        for (size_t i = 0; i < ast->arguments.count; i++)
            if (!bind_keys(scope, ast->arguments.items[i], set))
                return false;
        return true;
    }
    ptrdiff_t item;
    if (!find_ordinal(cx, ast, block->items.count, "GROUP BY", &item))
        return false;
    block->expanded_item = NULL;
    const Expr *key = item >= 0 ? NULL : find_written_key(scope, ast);
    if (!key)
        key = item >= 0 ? bind_select_item(scope, &block->items.items[item]) : bind_expression(scope, ast);
    ptrdiff_t index = add_key(cx, block, key);
    if (index < 0)
        return false;
    if (index < MAX_KEYS_IN_SETS)
        *set |= UINT64_C(1) << index;
    bool names_item = (item >= 0 || ast->kind == AST_COLUMN) && block->expanded_item;
    return key->kind == EXPR_COLUMN || key->kind == EXPR_CONSTANT ||
           note_written_key(cx, block, names_item ? block->expanded_item : ast, (size_t)index);
}

static bool add_set(Context *cx, SetList *sets, uint64_t set)
{
    if (sets->count == MAX_GROUPING_SETS)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a query may have at most %d grouping sets", MAX_GROUPING_SETS);
    return list_push(cx, sets, set);
}

/* Replaces the sets by the union of each of them with each of `others`. */
static bool multiply(Context *cx, SetList *sets, SetList others)
{
    SetList product = {0};
    for (size_t i = 0; i < sets->count; i++)
        for (size_t j = 0; j < others.count; j++)
            if (!add_set(cx, &product, sets->items[i] | others.items[j]))
                return false;
    *sets = product;
    return true;
}

/* The sets of a ROLLUP or a CUBE. */
static bool bind_subtotals(Scope *scope, const AstExpr *ast, SetList *sets)
{
    Context *cx = scope->binder->cx;
    if (!add_set(cx, sets, 0))
        return false;
    for (size_t i = 0; i < ast->arguments.count; i++) {
        uint64_t choices[2] = {0};
        if (!bind_keys(scope, ast->arguments.items[i], &choices[0]))
            return false;
        if (ast->kind == AST_CUBE ? !multiply(cx, sets, (SetList){.items = choices, .count = 2})
                                  : !add_set(cx, sets, sets->items[i] | choices[0]))
            return false;
    }
    return true;
}

static bool bind_sets(Scope *scope, const AstExpr *ast, SetList *sets)
{
    Context *cx = scope->binder->cx;
    if (ast->kind == AST_GROUPING_SETS) {
        for (size_t i = 0; i < ast->arguments.count; i++)
            if (!bind_sets(scope, ast->arguments.items[i], sets))
                return false;
        return true;
    }
    uint64_t only = 0;
    if (ast->kind != AST_ROLLUP && ast->kind != AST_CUBE)
        return bind_keys(scope, ast, &only) && add_set(cx, sets, only);
    SetList subtotals = {0};
    if (!bind_subtotals(scope, ast, &subtotals))
        return false;
    for (size_t i = 0; i < subtotals.count; i++)
        if (!add_set(cx, sets, subtotals.items[i]))
            return false;
    return true;
}

static void remove_repeated_sets(SetList *sets)
{
    size_t kept = 0;
    for (size_t i = 0; i < sets->count; i++) {
        size_t earlier = 0;
        while (earlier < kept && sets->items[earlier] != sets->items[i])
            earlier++;
        if (earlier == kept)
            sets->items[kept++] = sets->items[i];
    }
    sets->count = kept;
}

static bool bind_items(Scope *scope, const AstGroupBy *group_by, SetList *sets)
{
    Context *cx = scope->binder->cx;
    if (!add_set(cx, sets, 0))
        return false;
    for (size_t i = 0; i < group_by->items.count; i++) {
        SetList factor = {0};
        if (!bind_sets(scope, group_by->items.items[i], &factor) || !multiply(cx, sets, factor)) {
            place_error(cx, group_by->items.items[i]->span);
            return false;
        }
    }
    if (group_by->distinct)
        remove_repeated_sets(sets);
    return true;
}

bool bind_group_by(Scope *scope, const AstGroupBy *group_by)
{
    Context *cx = scope->binder->cx;
    QueryBlock *block = scope->block;
    SetList sets = {0};
    scope->clause = (Clause){.name = "GROUP BY", .aliases = true};
    block->is_grouped = block->is_binding_keys = true;
    if (!bind_items(scope, group_by, &sets))
        return false;
    block->is_binding_keys = false;
    if (sets.count == 1)
        return true;
    if (block->keys.count > MAX_KEYS_IN_SETS)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "grouping sets may have at most %d keys", MAX_KEYS_IN_SETS);
    block->sets.items = sets.items;
    block->sets.count = sets.count;
    block->set_number = column_new(cx, (Type){.id = TYPE_BIGINT}, "$SET");
    for (size_t i = 0; i < block->keys.count; i++)
        if (block->keys.items[i]->kind == EXPR_CONSTANT && !note_written_key(cx, block, NULL, i))
            return false;
    for (size_t i = 0; i < block->written_keys.count; i++)
        block->written_keys.items[i].column.type.nullable = true;
    for (size_t i = 0; i < scope->ranges.count; i++)
        scope->ranges.items[i].is_padded = true;
    return true;
}

bool group_by_item(Context *cx, QueryBlock *block, const Expr *item)
{
    return item->kind == EXPR_CONSTANT || add_key(cx, block, item) >= 0;
}

static Column key_column(Context *cx, const QueryBlock *block, const Rel *input, size_t index)
{
    const WrittenKey *written = written_key(block, index);
    if (written)
        return written->column;
    const Expr *key = block->keys.items[index];
    ptrdiff_t found = key->kind == EXPR_COLUMN ? column_find(input->columns, key->column) : -1;
    if (found >= 0 && block->sets.count == 0)
        return input->columns.items[found];
    Type type = type_with_nullable(key->type, key->type.nullable || block->sets.count);
    return column_new(cx, type, found >= 0 ? input->columns.items[found].name : NULL);
}

const Rel *build_aggregate_node(Context *cx, const QueryBlock *block, const Rel *input)
{
    if (!input || failed(cx))
        return NULL;
    ColumnList columns = {0};
    for (size_t i = 0; i < block->keys.count; i++)
        list_push(cx, &columns, key_column(cx, block, input, i));
    for (size_t i = 0; i < block->calls.count; i++)
        list_push(cx, &columns, block->call_columns.items[i]);
    if (block->sets.count)
        list_push(cx, &columns, block->set_number);
    RelAggregate aggregate = {block->keys, block->calls.items, block->calls.count, block->sets.items,
                              block->sets.count};
    return rel_aggregate(cx, input, &aggregate, columns);
}

const Rel *build_distinct(Context *cx, const Rel *input)
{
    return input ? rel_aggregate(cx, input, &(RelAggregate){.keys = column_exprs(cx, input->columns)}, input->columns)
                 : NULL;
}
