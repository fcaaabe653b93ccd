/* The FROM clause: aliases and joins. */
#include "plan/bind/binding.h"

static void pad(RangeList ranges)
{
    for (size_t i = 0; i < ranges.count; i++)
        ranges.items[i].is_padded = true;
}

/* For a side of a join that may be padded. */
static const Rel *mark_rows(Binder *binder, const Rel *side, RangeList ranges)
{
    Context *cx = binder->cx;
    if (!binder->marks_rows || !side)
        return side;
    Column marker = column_new(cx, (Type){.id = TYPE_BOOLEAN}, NULL);
    for (size_t i = 0; i < ranges.count; i++)
        if (!ranges.items[i].marker)
            ranges.items[i].marker = expr_column(cx, marker.id, type_with_nullable(marker.type, true));
    ColumnList columns = side->columns;
    ExprList exprs = column_exprs(cx, columns);
    list_push(cx, &columns, marker);
    list_push(cx, &exprs, expr_boolean(cx, true));
    return rel_project(cx, side, columns, exprs.items);
}

static bool append_ranges(Context *cx, RangeList *ranges, RangeList more)
{
    for (size_t i = 0; i < more.count; i++)
        if (!list_push(cx, ranges, more.items[i]))
            return false;
    return true;
}

typedef struct Join {
    const AstJoin *ast;
    RangeList left, right;
    ExprList left_keys, right_keys; /* of USING */
    ColumnList merged;
} Join;

static bool find_common_names(Binder *binder, const Join *join, Span span, AstNameList *names)
{
    ColumnList columns = {0};
    if (!visible_columns(binder, join->left, &columns))
        return false;
    /* A common column that is denied must fail the join, not drop out of it. */
    for (size_t r = 0; r < join->left.count; r++)
        for (size_t i = 0; i < join->left.items[r].column_count; i++)
            if (join->left.items[r].columns[i].is_denied &&
                !list_push(binder->cx, &columns, range_column(&join->left.items[r], i)))
                return false;
    for (size_t i = 0; i < columns.count; i++) {
        AstName name = {columns.items[i].name, span};
        ColumnMatch match;
        if (!ranges_find_column(binder, join->right, (AstPath){&name, 1}, &match) ||
            (match.range && !list_push(binder->cx, names, name)))
            return false;
    }
    return true;
}

static bool take_using_column(Binder *binder, RangeList ranges, AstName name, ExprList *keys, Column *column)
{
    ColumnMatch match;
    if (!ranges_require_column(binder, ranges, name, &match))
        return false;
    match.range->columns[match.index].is_merged = true;
    *column = range_use_column(binder, match.range, match.index);
    return list_push(binder->cx, keys, column_expr(binder->cx, *column));
}

static const Expr *bind_using(Binder *binder, Join *join, Span span)
{
    Context *cx = binder->cx;
    AstNameList names = join->ast->using_columns;
    if (join->ast->natural && !find_common_names(binder, join, span, &names))
        return NULL;
    for (size_t i = 0; i < names.count; i++) {
        Column left, right;
        if (!take_using_column(binder, join->left, names.items[i], &join->left_keys, &left) ||
            !take_using_column(binder, join->right, names.items[i], &join->right_keys, &right))
            return NULL;
        list_push(cx, &join->merged, join->ast->kind == AST_JOIN_RIGHT ? right : left);
    }
    return compare_rows_of(cx, COMPARE_EQUAL, join->left_keys, join->right_keys);
}

/* In a FULL join, a column of USING comes from whichever side has the row. */
static const Rel *coalesce_merged_columns(Context *cx, Join *join, const Rel *rel)
{
    ColumnList columns = rel->columns;
    ExprList exprs = column_exprs(cx, columns);
    for (size_t i = 0; i < join->merged.count; i++) {
        const Expr *left = join->left_keys.items[i], *right = join->right_keys.items[i];
        const Expr *sides[] = {expr_column(cx, left->column, type_with_nullable(left->type, true)),
                               expr_column(cx, right->column, type_with_nullable(right->type, true))};
        const Expr *either = expr_coalesce(cx, sides, 2);
        if (!either)
            return NULL;
        join->merged.items[i] = column_new(cx, either->type, join->merged.items[i].name);
        list_push(cx, &columns, join->merged.items[i]);
        list_push(cx, &exprs, either);
    }
    return rel_project(cx, rel, columns, exprs.items);
}

static const Expr *bind_join_condition(Scope *parent, Join *join, Span span)
{
    Context *cx = parent->binder->cx;
    if (join->ast->natural || join->ast->using_columns.count)
        return bind_using(parent->binder, join, span);
    if (!join->ast->condition)
        return expr_boolean(cx, true);
    Scope scope = scope_within(parent, "ON");
    if (!append_ranges(cx, &scope.ranges, join->left) || !append_ranges(cx, &scope.ranges, join->right))
        return NULL;
    return bind_condition(&scope, join->ast->condition);
}

static bool check_names_differ(Context *cx, const Join *join)
{
    for (size_t i = 0; i < join->right.count; i++) {
        const Range *right = &join->right.items[i];
        for (size_t j = 0; right->name && j < join->left.count; j++) {
            const Range *left = &join->left.items[j];
            if (left->name && strcmp(left->name, right->name) == 0 &&
                !(left->schema && right->schema && strcmp(left->schema, right->schema) != 0))
                return reject_at(cx, join->ast->right->span, SQLSTATE_SYNTAX,
                                 "two tables are called \"%s\": give one an alias", right->name);
        }
    }
    return true;
}

static bool publish_ranges(Context *cx, Join *join, JoinKind kind, RangeList *ranges)
{
    Range merged;
    if (kind == JOIN_RIGHT || kind == JOIN_FULL)
        pad(join->left);
    if (kind == JOIN_LEFT || kind == JOIN_FULL)
        pad(join->right);
    if (join->merged.count && (!range_of_columns(cx, NULL, join->merged, &merged) || !list_push(cx, ranges, merged)))
        return false;
    if (ranges->count == 0)
        *ranges = join->left;
    else if (!append_ranges(cx, ranges, join->left))
        return false;
    return kind == JOIN_SEMI || kind == JOIN_ANTI || append_ranges(cx, ranges, join->right);
}

/* `siblings` holds the tables to the left, which only LATERAL and ON can see. */
static const Rel *bind_table(Scope *parent, Scope *siblings, const AstTable *table, RangeList *ranges);

static const Rel *bind_join(Scope *parent, Scope *siblings, const AstTable *table, RangeList *ranges)
{
    static const JoinKind kinds[] = {JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL, JOIN_SEMI, JOIN_ANTI, JOIN_INNER};
    Context *cx = parent->binder->cx;
    Join join = {.ast = &table->join};
    JoinKind kind = kinds[join.ast->kind];
    const Rel *left = bind_table(parent, siblings, join.ast->left, &join.left);
    Scope left_scope = scope_within(siblings, "FROM");
    left_scope.ranges = join.left;
    const Rel *right = left ? bind_table(parent, &left_scope, join.ast->right, &join.right) : NULL;
    if (!right || !check_names_differ(cx, &join))
        return NULL;
    bool is_lateral = left_scope.last_use != 0;
    if (is_lateral && (kind == JOIN_RIGHT || kind == JOIN_FULL))
        return fail_at(cx, join.ast->right->span, SQLSTATE_SYNTAX,
                       "LATERAL cannot read the left side of a RIGHT or FULL join");
    if (kind == JOIN_RIGHT || kind == JOIN_FULL)
        left = mark_rows(parent->binder, left, join.left);
    if (kind == JOIN_LEFT || kind == JOIN_FULL)
        right = mark_rows(parent->binder, right, join.right);
    const Expr *condition = bind_join_condition(siblings, &join, table->span);
    const Rel *rel = (is_lateral ? rel_lateral_join : rel_join)(cx, kind, left, right, condition);
    if (rel && kind == JOIN_FULL && join.merged.count)
        rel = coalesce_merged_columns(cx, &join, rel);
    return rel && publish_ranges(cx, &join, kind, ranges) ? rel : NULL;
}

bool check_name_count(Context *cx, AstName table, AstNameList names, size_t column_count)
{
    if (names.count != column_count)
        return reject_at(cx, table.span, SQLSTATE_SYNTAX, "\"%s\" has %zu columns, but %zu names are given", table.text,
                         column_count, names.count);
    return true;
}

static bool apply_column_aliases(Binder *binder, const AstTable *table, Range *range)
{
    Context *cx = binder->cx;
    AstNameList names = table->column_aliases;
    size_t count = 0;
    /* The originals are kept for binder_column_origin. */
    if (!(range->columns = arena_copy(cx, range->columns, range->column_count, sizeof(ScopeColumn))))
        return false;
    for (size_t i = 0; i < range->column_count; i++) {
        if (range->columns[i].needs_naming || count++ >= names.count)
            continue;
        range_use_column(binder, range, i); /* each name's meaning depends on the columns before it */
        range->columns[i].column.name = names.items[count - 1].text;
    }
    return check_name_count(cx, table->alias, names, count);
}

static bool apply_alias(Binder *binder, const AstTable *table, Range *range)
{
    if (!table->alias.text)
        return true;
    if (table->column_aliases.count && !apply_column_aliases(binder, table, range))
        return false;
    /* Tools write `FROM s.t AS t` and go on to s.t.column. */
    if (!range->name || strcmp(range->name, table->alias.text) != 0)
        range->schema = NULL;
    range->name = table->alias.text;
    return true;
}

static const Rel *bind_single_range(Scope *parent, Scope *siblings, const AstTable *table, Range *range)
{
    Context *cx = parent->binder->cx;
    const Rel *rel = NULL;
    RangeList joined = {0};
    ColumnList columns = {0};
    switch (table->kind) {
    case AST_TABLE_NAMED:
        return bind_named_table(parent, table, range);
    case AST_TABLE_JOIN:
        rel = bind_join(parent, siblings, table, &joined);
        return rel && visible_columns(parent->binder, joined, &columns) && range_of_columns(cx, NULL, columns, range)
                   ? rel
                   : NULL;
    case AST_TABLE_QUERY:
        rel = bind_nested_query(table->lateral ? siblings : parent, table->query);
        break;
    case AST_TABLE_PIVOT:
        rel = bind_pivot(parent, &table->pivot);
        break;
    case AST_TABLE_UNPIVOT:
        rel = bind_unpivot(parent, &table->unpivot);
        break;
    }
    return rel && range_of_columns(cx, NULL, rel->columns, range) ? rel : NULL;
}

static const Rel *bind_sample(Binder *binder, const Rel *input, const AstExpr *percent)
{
    Context *cx = binder->cx;
    const Expr *share = bind_operand(&(Scope){.binder = binder, .clause.name = "TABLESAMPLE"}, percent);
    const Expr *draw = expr_binary(cx, "*", expr_call(cx, "RAND", NULL, 0), expr_bigint(cx, 100));
    return rel_filter(cx, input, finish_expression(binder, percent->span, expr_compare(cx, COMPARE_LESS, draw, share)));
}

static const Rel *bind_table(Scope *parent, Scope *siblings, const AstTable *table, RangeList *ranges)
{
    Binder *binder = parent->binder;
    if (!binder_descend(binder, table->span, 1))
        return NULL;
    const Rel *rel;
    Range range;
    if (table->kind == AST_TABLE_JOIN && !table->alias.text)
        rel = bind_join(parent, siblings, table, ranges);
    else if ((rel = bind_single_range(parent, siblings, table, &range)) && apply_alias(binder, table, &range))
        list_push(binder->cx, ranges, range);
    if (table->sample && !failed(binder->cx))
        rel = bind_sample(binder, rel, table->sample);
    binder_ascend(binder, 1);
    place_error(binder->cx, table->span);
    return failed(binder->cx) ? NULL : rel;
}

const Rel *bind_table_reference(Scope *parent, const AstTable *table, RangeList *ranges)
{
    return bind_table(parent, parent, table, ranges);
}
