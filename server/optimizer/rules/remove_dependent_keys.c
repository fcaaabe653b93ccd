/* A group key that other keys determine costs time and splits no group.
 *   (1) An expression of keys that are bare columns, or a constant, is computed above the aggregate.
 *   (2) A column of a relation whose unique key is among the other keys becomes ANY_VALUE.
 * One key always stays, or an empty input would yield a row. Grouping sets are left alone. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

typedef enum KeyRole {
    KEY_KEPT,
    KEY_COMPUTED,
    KEY_CARRIED
} KeyRole;

/* The relation below the joins that yields the column; NULL if a join pads it, which adds a row that no key names. */
static const Rel *relation_of(const Rel *rel, ColumnId column)
{
    while (rel->kind == REL_FILTER || rel->kind == REL_JOIN) {
        bool is_left = column_find(rel->inputs[0]->columns, column) >= 0;
        if (rel->kind == REL_JOIN && rel->join.kind != JOIN_INNER && (!is_left || rel->join.kind == JOIN_FULL))
            return NULL;
        rel = rel->inputs[!is_left];
    }
    return rel;
}

/* The kept keys that are bare columns under their own ids, apart from one. */
static ColumnSet bare_keys(Context *cx, const Rel *rel, const KeyRole *roles, size_t except)
{
    ColumnSet columns = {0};
    for (size_t i = 0; i < rel->aggregate.keys.count; i++)
        if (i != except && roles[i] == KEY_KEPT &&
            expr_is_column(rel->aggregate.keys.items[i], rel->columns.items[i].id))
            column_set_add(cx, &columns, rel->columns.items[i].id);
    return columns;
}

static KeyRole role_of(Context *cx, const Rel *rel, const KeyRole *roles, size_t index)
{
    const Expr *key = rel->aggregate.keys.items[index];
    ColumnSet others = bare_keys(cx, rel, roles, index);
    if (expr_reads_only(key, others) && !expr_is_volatile(key))
        return KEY_COMPUTED;
    const Rel *relation = key->kind == EXPR_COLUMN ? relation_of(rel->inputs[0], key->column) : NULL;
    return relation && rel_is_unique_on(cx, relation, others) ? KEY_CARRIED : KEY_KEPT;
}

static const Rel *rebuild(Context *cx, const Rel *rel, const KeyRole *roles)
{
    const RelAggregate *old = &rel->aggregate;
    Projection keys = {0}, above = {0};
    LIST(AggregateCall) calls = {(AggregateCall *)old->calls, old->call_count, 0};
    ColumnList results = {rel->columns.items + old->keys.count, old->call_count};
    projection_pass(cx, &above, results);
    for (size_t i = 0; i < old->keys.count; i++) {
        Column column = rel->columns.items[i];
        AggregateCall call;
        projection_add(cx, &above, column, roles[i] == KEY_COMPUTED ? old->keys.items[i] : column_expr(cx, column));
        if (roles[i] == KEY_KEPT) {
            projection_add(cx, &keys, column, old->keys.items[i]);
        } else if (roles[i] == KEY_CARRIED &&
                   aggregate_call_resolve(cx, "ANY_VALUE", (ExprList){&old->keys.items[i], 1}, (SortKeyList){0},
                                          &call)) {
            list_push(cx, &calls, call);
            list_push(cx, &results, column);
        }
    }
    RelAggregate aggregate = {.keys = keys.exprs, .calls = calls.items, .call_count = calls.count};
    const Rel *grouped = rel_aggregate(cx, rel->inputs[0], &aggregate, columns_joined(cx, keys.columns, results));
    const Rel *project = projection_finish(cx, &above, grouped);
    return project ? remove_selection(cx, project) : NULL;
}

const Rel *remove_dependent_keys(Context *cx, const Rel *aggregate)
{
    size_t count = aggregate->aggregate.keys.count, kept = count;
    if (count < 2 || aggregate->aggregate.sets)
        return aggregate;
    KeyRole *roles = arena_array(cx, KeyRole, count);
    for (size_t i = count; roles && i-- > 0 && kept > 1;)
        kept -= (roles[i] = role_of(cx, aggregate, roles, i)) != KEY_KEPT;
    if (failed(cx))
        return NULL;
    return kept == count ? aggregate : rebuild(cx, aggregate, roles);
}
