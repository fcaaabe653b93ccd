/* One SELECT, with the ORDER BY and LIMIT that can see into it. */
#include "plan/bind/binding.h"

/* What is bound before the plan above the FROM clause can be built. */
typedef struct Clauses {
    const Expr *having, *qualify;
    const Expr *first_of_group; /* DISTINCT ON */
    SortKeyList order;
    ptrdiff_t *order_items; /* for each key, the select item that it names, or -1 */
} Clauses;

/* A column that a star leaves out or replaces. */
typedef struct StarChange {
    ColumnMatch column;
    const AstExpr *replacement;
} StarChange;

static const StarChange *find_change(const StarChange *changes, size_t count, const Range *range, size_t index)
{
    for (size_t i = 0; i < count; i++)
        if (changes[i].column.range == range && changes[i].column.index == index)
            return &changes[i];
    return NULL;
}

/* In t.* EXCLUDE (a), the column is t.a. */
static AstPath path_within_star(Context *cx, const AstExpr *star, AstPath column)
{
    if (column.count > 1)
        return column;
    AstPath path = {0};
    for (size_t i = 0; i < star->path.count; i++)
        list_push(cx, &path, star->path.items[i]);
    return list_push(cx, &path, column.items[0]) ? path : column;
}

static StarChange *list_changes(Scope *scope, const AstExpr *star)
{
    Context *cx = scope->binder->cx;
    AstExprList asts = star->arguments;
    StarChange *changes = arena_array(cx, StarChange, asts.count);
    for (size_t i = 0; i < asts.count && !failed(cx); i++) {
        const AstExpr *name = asts.items[i];
        ColumnMatch *column = &changes[i].column;
        if (name->kind == AST_OPERATOR && strcmp(name->name, "REPLACE") == 0) {
            changes[i].replacement = name->arguments.items[1];
            name = name->arguments.items[0];
        }
        if (name->kind != AST_COLUMN)
            return fail_at(cx, name->span, SQLSTATE_SYNTAX, "EXCLUDE takes names of columns");
        AstPath path = path_within_star(cx, star, name->path);
        if (ranges_find_column(scope->binder, scope->ranges, path, column) && !column->range)
            report_missing_column(scope, path);
        if (column->range)
            range_use_column(scope->binder, column->range, column->index);
        const StarChange *earlier = find_change(changes, i, column->range, column->index);
        if (earlier && changes[i].replacement)
            return fail_at(cx, name->span, SQLSTATE_SYNTAX, "this column is already left out or replaced");
    }
    return failed(cx) ? NULL : changes;
}

/* Adds the columns that the star means among the ranges of `owner`. A qualifier is a table or a column family. */
static bool add_star_columns(Scope *owner, QueryBlock *block, const AstExpr *star, bool ignoring_case)
{
    Binder *binder = owner->binder;
    const StarChange *changes = list_changes(owner, star);
    bool found = false;
    for (size_t r = 0; changes && r < owner->ranges.count; r++) {
        const Range *range = &owner->ranges.items[r];
        bool is_whole = star->path.count == 0 || range_has_name(binder, range, star->path, ignoring_case);
        for (size_t i = 0; i < range->column_count; i++) {
            const ScopeColumn *column = &range->columns[i];
            bool in_family = !is_whole && ignoring_case && star->path.count == 1 && column->family &&
                             strcmp(column->family, star->path.items[0].text) == 0;
            if (!(is_whole || in_family) || (column->is_merged && star->path.count == 0))
                continue;
            found = true;
            binder->has_hidden_columns |= range->has_hidden_columns;
            const StarChange *change = find_change(changes, star->arguments.count, range, i);
            if (column->needs_naming || (change && !change->replacement))
                continue;
            SelectItem item = {.name = column->column.name, .span = star->span};
            if (change)
                item.ast = change->replacement;
            else
                item.expr = column_expr(binder->cx, range_use_column(binder, range, i));
            list_push(binder->cx, &block->items, item);
        }
    }
    if (found)
        scope_mark_used(owner);
    return found;
}

static bool expand_star(Scope *scope, const AstExpr *star)
{
    Context *cx = scope->binder->cx;
    if (star->path.count == 0 && scope->ranges.count == 0)
        return reject_at(cx, star->span, SQLSTATE_SYNTAX, "SELECT * needs a FROM clause");
    for (Scope *owner = scope; owner && !failed(cx); owner = owner->parent)
        if (add_star_columns(owner, scope->block, star, false) || star->path.count == 0 ||
            add_star_columns(owner, scope->block, star, true))
            return !failed(cx);
    return reject_at(cx, star->span, SQLSTATE_TABLE_NOT_FOUND, "no table here is called \"%s\"",
                     star->path.count ? path_text(cx, star->path) : "");
}

static bool list_items(Scope *scope, AstItemList items)
{
    Context *cx = scope->binder->cx;
    for (size_t i = 0; i < items.count; i++) {
        AstItem item = items.items[i];
        SelectItem listed = {item.expr, NULL, item.alias.text, item.alias.text != NULL, item.expr->span};
        if (item.expr->kind == AST_STAR ? !expand_star(scope, item.expr) : !list_push(cx, &scope->block->items, listed))
            return false;
        if (scope->block->items.count > BIND_MAX_COLUMNS)
            return reject_at(cx, listed.span, SQLSTATE_LIMIT_EXCEEDED, "a query may have at most %d columns",
                             BIND_MAX_COLUMNS);
    }
    return scope->block->items.count > 0 ||
           reject_at(cx, items.items[0].expr->span, SQLSTATE_SYNTAX, "the query has no columns");
}

const Expr *bind_select_item(Scope *scope, const SelectItem *item)
{
    if (!item->ast)
        return item->expr;
    Clause clause = scope->clause;
    scope->clause.aliases = false;
    size_t visible_items = scope->block->visible_items;
    scope->block->visible_items = (size_t)(item - scope->block->items.items);
    scope->binder->expansions++;
    const Expr *expr = bind_expression(scope, item->ast);
    scope->clause = clause;
    scope->binder->expansions--;
    scope->block->visible_items = visible_items;
    scope->block->expanded_item = item->ast;
    return expr;
}

/* The item of that name, or -1. Two that differ are a failure. */
static ptrdiff_t find_item(Scope *scope, AstName name, size_t item_count, bool needs_alias)
{
    const SelectItem *items = scope->block->items.items;
    NameSearch search = name_search(scope->binder, name.text);
    ptrdiff_t found = -1;
    bool is_ambiguous = false;
    for (size_t i = 0; i < item_count; i++) {
        unsigned matches = search.count;
        if (needs_alias && !items[i].has_alias)
            continue;
        if (name_search_offer(&search, items[i].name)) {
            found = (ptrdiff_t)i;
            is_ambiguous = false;
        } else if (found >= 0 && search.count > matches) {
            is_ambiguous |= !items[i].expr || !items[found].expr || !expr_equal(items[i].expr, items[found].expr);
        }
    }
    if (is_ambiguous)
        context_record_error(scope->binder->cx, name.span, SQLSTATE_SYNTAX, "column \"%s\" is ambiguous", name.text);
    return is_ambiguous ? -1 : found;
}

const Expr *bind_alias(Scope *scope, AstName name, size_t item_count)
{
    Context *cx = scope->binder->cx;
    const QueryBlock *block = scope->block;
    ptrdiff_t item = find_item(scope, name, item_count, true);
    const Expr *expr = item >= 0 ? bind_select_item(scope, &block->items.items[item]) : NULL;
    if (!expr || block->is_binding_keys)
        return expr;
    if (expr_is_volatile(expr))
        return fail_at(cx, name.span, SQLSTATE_NOT_SUPPORTED,
                       "\"%s\" is random and would be drawn again: select it in a derived table", name.text);
    return expr->kind == EXPR_CONSTANT && scope->clause.aggregates ? constant_or_key(cx, block, expr) : expr;
}

/* A column keeps the spelling that its table gave it. */
static const char *default_name(Scope *scope, const AstExpr *ast, size_t position)
{
    ColumnMatch match;
    if (ast->kind != AST_COLUMN)
        return unnamed_column(scope->binder->cx, position);
    if (ranges_find_column(scope->binder, scope->ranges, ast->path, &match) && match.range)
        return match.range->columns[match.index].column.name;
    return path_last(ast->path).text;
}

static bool bind_items(Scope *scope)
{
    Binder *binder = scope->binder;
    QueryBlock *block = scope->block;
    scope->clause = (Clause){.name = "the select list", .aggregates = true, .windows = true};
    for (size_t i = 0; i < block->items.count; i++) {
        SelectItem *item = &block->items.items[i];
        uint64_t last_aggregate = block->last_aggregate, window_uses = block->window_uses;
        block->visible_items = i;
        if (item->ast && !(item->expr = bind_expression(scope, item->ast)))
            return false;
        if (item->ast && !item->name && !(item->name = default_name(scope, item->ast, i)))
            return false;
        bool is_plain = block->last_aggregate == last_aggregate && block->window_uses == window_uses;
        if (block->select->group_by.all && is_plain && !group_by_item(binder->cx, block, item->expr))
            return false;
    }
    block->visible_items = block->items.count;
    return true;
}

/* An ordinal or the name of a select item, or else an expression. */
static const Expr *bind_order_key(Scope *scope, const AstExpr *ast, ptrdiff_t *item)
{
    Context *cx = scope->binder->cx;
    if (!find_ordinal(cx, ast, scope->block->items.count, scope->clause.name, item))
        return NULL;
    if (ast->kind == AST_COLUMN && ast->path.count == 1)
        *item = find_item(scope, ast->path.items[0], scope->block->items.count, false);
    if (failed(cx))
        return NULL;
    return *item >= 0 ? scope->block->items.items[*item].expr : bind_expression(scope, ast);
}

static bool bind_order(Scope *scope, AstOrderList order, Clauses *clauses)
{
    Context *cx = scope->binder->cx;
    scope->clause = (Clause){.name = "ORDER BY", .aggregates = true, .windows = true, .aliases = true};
    if (!expand_order(cx, &order, scope->block->items.count))
        return false;
    clauses->order_items = scratch_array(cx, &cx->arena, ptrdiff_t, order.count);
    for (size_t i = 0; i < order.count && !failed(cx); i++) {
        const Expr *key = bind_order_key(scope, order.items[i].expr, &clauses->order_items[i]);
        list_push(cx, &clauses->order, sort_key(scope->binder, key, &order.items[i]));
    }
    return !failed(cx);
}

static bool bind_distinct_on(Scope *scope, AstExprList asts, Clauses *clauses)
{
    Context *cx = scope->binder->cx;
    ExprList partition = {0};
    SortKeyList order = {0};
    scope->clause = (Clause){.name = "DISTINCT ON", .aggregates = true, .windows = true, .aliases = true};
    for (size_t i = 0; i < asts.count && !failed(cx); i++) {
        ptrdiff_t item;
        const Expr *key = expr_copy_renamed(cx, bind_order_key(scope, asts.items[i], &item));
        list_push(cx, &partition, key);
    }
    for (size_t i = 0; i < clauses->order.count; i++)
        if (list_push(cx, &order, clauses->order.items[i]))
            order.items[i].expr = expr_copy_renamed(cx, order.items[i].expr);
    if (failed(cx))
        return false;
    clauses->first_of_group =
        expr_compare(cx, COMPARE_EQUAL, add_row_number(scope, partition, order), expr_bigint(cx, 1));
    return clauses->first_of_group != NULL;
}

static bool bind_clauses(Scope *scope, const AstQuery *query, Clauses *clauses)
{
    const AstSelect *select = query->select;
    if ((select->group_by.present && !bind_group_by(scope, &select->group_by)) || !bind_items(scope))
        return false;
    scope->block->is_grouped |= select->having != NULL;
    scope->clause = (Clause){.name = "HAVING", .aggregates = true, .aliases = true};
    if (select->having && !(clauses->having = bind_condition(scope, select->having)))
        return false;
    scope->clause = (Clause){.name = "QUALIFY", .aggregates = true, .windows = true, .aliases = true};
    if (select->qualify && !(clauses->qualify = bind_condition(scope, select->qualify)))
        return false;
    if (!bind_order(scope, query->order, clauses))
        return false;
    return select->distinct_on.count == 0 || bind_distinct_on(scope, select->distinct_on, clauses);
}

/* `lift` is NULL if the query does not group. */
static const Expr *lifted(Context *cx, Lift *lift, const Expr *expr, Span span)
{
    if (!lift)
        return expr;
    lift->span = span;
    return lift_expression(cx, expr, lift);
}

/* The window of DISTINCT ON may sort by the result of another, but it is always the last to be made. */
static const Rel *build_windows(Context *cx, const QueryBlock *block, Lift *lift, const Rel *rel)
{
    for (size_t i = 0; i < block->windows.count; i++) {
        const WindowGroup *group = &block->windows.items[i];
        RelWindow window = {group->partition, group->order, group->calls.items, group->calls.count};
        rel = rel_window(cx, rel, &window, group->results);
        if (lift)
            rel = rel_map_exprs(cx, rel, lift_expression, lift);
    }
    return rel;
}

/* The select items, and after them whatever else the rows are sorted by. */
typedef struct Output {
    const Rel *input;
    ColumnList columns;
    ExprList exprs;
} Output;

static bool add_output(Context *cx, Output *output, const Expr *expr, const char *name)
{
    return expr && push_output(cx, &output->columns, output->input, expr, name) && list_push(cx, &output->exprs, expr);
}

static const Rel *project_output(Context *cx, const Output *output)
{
    return rel_project(cx, output->input, output->columns, output->exprs.items);
}

static Output pass_through(Context *cx, const Rel *input, size_t count)
{
    ColumnList columns = {.items = input->columns.items, .count = count};
    return (Output){input, columns, column_exprs(cx, columns)};
}

/* After DISTINCT, only what the select list gives is left to sort by. */
static bool apply_distinct(Context *cx, const AstQuery *query, Output *output, Clauses *clauses)
{
    const Rel *distinct = build_distinct(cx, project_output(cx, output));
    if (!distinct)
        return false;
    Lift lift = {.below = output->input->columns,
                 .keys = output->exprs,
                 .key_columns = distinct->columns.items,
                 .problem = "must be in the select list to order a SELECT DISTINCT"};
    for (size_t i = 0; i < clauses->order.count; i++) {
        SortKey *key = &clauses->order.items[i];
        if (clauses->order_items[i] < 0 &&
            !(key->expr = lifted(cx, &lift, key->expr, query->order.items[i].expr->span)))
            return false;
    }
    *output = pass_through(cx, distinct, distinct->columns.count);
    return !failed(cx);
}

static const Rel *build_sort(Context *cx, Output *output, Clauses *clauses)
{
    for (size_t i = 0; i < clauses->order.count; i++) {
        SortKey *key = &clauses->order.items[i];
        ptrdiff_t column = clauses->order_items[i] >= 0 ? clauses->order_items[i] : expr_find(output->exprs, key->expr);
        if (column < 0) {
            column = (ptrdiff_t)output->columns.count;
            if (!add_output(cx, output, key->expr, NULL))
                return NULL;
        }
        key->expr = column_expr(cx, output->columns.items[column]);
    }
    bool is_projected = output->columns.items == output->input->columns.items;
    const Rel *rel = is_projected ? output->input : project_output(cx, output);
    return clauses->order.count ? rel_sort(cx, rel, clauses->order) : rel;
}

static const Rel *build_output(Scope *scope, const AstQuery *query, Clauses *clauses, Lift *lift, const Rel *input)
{
    Context *cx = scope->binder->cx;
    size_t count = scope->block->items.count;
    Output output = {.input = input};
    for (size_t i = 0; i < count; i++) {
        const SelectItem *item = &scope->block->items.items[i];
        if (!add_output(cx, &output, lifted(cx, lift, item->expr, item->span), item->name))
            return NULL;
    }
    for (size_t i = 0; i < clauses->order.count; i++) {
        SortKey *key = &clauses->order.items[i];
        if (clauses->order_items[i] < 0 && !(key->expr = lifted(cx, lift, key->expr, query->order.items[i].expr->span)))
            return NULL;
    }
    if (query->select->distinct && !apply_distinct(cx, query, &output, clauses))
        return NULL;
    const Rel *rel = bind_limit(scope, build_sort(cx, &output, clauses), query->limit, query->offset);
    if (!rel || rel->columns.count == count)
        return rel;
    output = pass_through(cx, rel, count);
    return project_output(cx, &output);
}

static const Rel *build_plan(Scope *scope, const AstQuery *query, Clauses *clauses, const Rel *rel)
{
    Context *cx = scope->binder->cx;
    const QueryBlock *block = scope->block;
    Lift grouping = {.below = rel->columns,
                     .keys = block->keys,
                     .matches_constants = block->sets.count > 0,
                     .problem = "must be in GROUP BY or in an aggregate"};
    Lift *lift = block->is_grouped ? &grouping : NULL;
    if (lift) {
        if (!(rel = build_aggregate_node(cx, block, rel)))
            return NULL;
        lift->key_columns = rel->columns.items;
    }
    if (clauses->having)
        rel = rel_filter(cx, rel, lifted(cx, lift, clauses->having, query->select->having->span));
    grouping.span = query->span;
    rel = build_windows(cx, block, lift, rel);
    if (clauses->qualify)
        rel = rel_filter(cx, rel, lifted(cx, lift, clauses->qualify, query->select->qualify->span));
    if (clauses->first_of_group)
        rel = rel_filter(cx, rel, clauses->first_of_group);
    return rel ? build_output(scope, query, clauses, lift, rel) : NULL;
}

const Rel *bind_select(Scope *parent, const AstQuery *query)
{
    Context *cx = parent->binder->cx;
    const AstSelect *select = query->select;
    Scope scope = scope_within(parent, "WHERE");
    QueryBlock block = {.select = select};
    Clauses clauses = {0};
    if (select->qualify && select->distinct_on.count)
        return fail_at(cx, select->qualify->span, SQLSTATE_NOT_SUPPORTED,
                       "QUALIFY cannot be combined with DISTINCT ON");
    if (!check_list_size(cx, select->windows.count, "named windows"))
        return NULL;
    const Rel *rel = select->from ? bind_table_reference(parent, select->from, &scope.ranges) : build_single_row(cx);
    scope.block = &block;
    if (!rel || !list_items(&scope, select->items))
        return NULL;
    block.visible_items = block.items.count;
    if (select->where)
        rel = rel_filter(cx, rel, bind_condition(&scope, select->where));
    return rel && bind_clauses(&scope, query, &clauses) ? build_plan(&scope, query, &clauses, rel) : NULL;
}
