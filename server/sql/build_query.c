#include "sql/build.h"

AstQuery *build_query(Parser *parser, Place *place, AstQuery query)
{
    if (parser->statement)
        parser->statement->query_count++;
    query.span = place->span;
    query.may_count_table_rows = parser->counts_table_rows;
    query.source = (const char *)parser->text;
    return deepen(parser, place, SQL_QUERY_LEVELS) ? arena_copy(parser->cx, &query, 1, sizeof query) : NULL;
}

AstQuery *build_select_all(Parser *parser, Place *place, const AstTable *table)
{
    AstSelect select = {.from = table};
    const AstExpr *star = build_path(parser, place, AST_STAR, (AstPath){0});
    list_push(parser->cx, &select.items, (AstItem){.expr = star});
    const AstSelect *kept = arena_copy(parser->cx, &select, 1, sizeof select);
    return build_query(parser, place, (AstQuery){.kind = AST_QUERY_SELECT, .select = kept});
}

static bool has_own_clauses(const AstQuery *query)
{
    return query->with.count || query->order.count || query->limit || query->offset;
}

AstQuery *build_enclosed(Parser *parser, Place *place, AstQuery *query)
{
    if (!has_own_clauses(query)) {
        query->span = place->span;
        return query;
    }
    AstQueryList operands = {0};
    list_push(parser->cx, &operands, query);
    return build_query(parser, place, (AstQuery){.kind = AST_QUERY_NESTED, .operands = operands});
}

AstQuery *build_set_operation(Parser *parser, Place *place, AstQueryKind kind, bool all, AstQuery *left,
                              Place left_place, AstQuery *right, Place right_place)
{
    if (left->kind == kind && left->all == all) {
        place->depth = MAX(left_place.depth - SQL_QUERY_LEVELS, right_place.depth);
        left->span = place->span;
        return deepen(parser, place, SQL_QUERY_LEVELS) && list_push(parser->cx, &left->operands, right) ? left : NULL;
    }
    AstQueryList operands = {0};
    list_push(parser->cx, &operands, left);
    list_push(parser->cx, &operands, right);
    return build_query(parser, place, (AstQuery){.kind = kind, .all = all, .operands = operands});
}

AstQuery *finish_query(Parser *parser, Place *place, AstWith with, AstQuery *body, AstOrderList order, AstLimit limit)
{
    if (body->limit && limit.limit)
        return fail_at(parser->cx, limit.limit->span, SQLSTATE_SYNTAX, "a query with TOP cannot have a second limit");
    body->span = place->span;
    body->may_count_table_rows = parser->counts_table_rows;
    body->with = with.tables;
    body->recursive = with.recursive;
    body->order = order;
    body->limit = body->limit ? body->limit : limit.limit;
    body->offset = limit.offset;
    return body;
}

void add_sort_key(Parser *parser, AstOrderList *keys, AstOrder key)
{
    if (key.expr->kind != AST_ROW) {
        list_push(parser->cx, keys, key);
        return;
    }
    for (size_t i = 0; i < key.expr->arguments.count; i++)
        add_sort_key(parser, keys, (AstOrder){key.expr->arguments.items[i], key.descending, key.nulls});
}

AstTable *build_table(Parser *parser, Place *place, AstTable table)
{
    table.span = place->span;
    return deepen(parser, place, 1) ? arena_copy(parser->cx, &table, 1, sizeof table) : NULL;
}

AstTable *build_join(Parser *parser, Place *place, AstJoin join)
{
    return build_table(parser, place, (AstTable){.kind = AST_TABLE_JOIN, .join = join});
}

AstTable *build_aliased(Parser *parser, Place *place, AstTable *table, const AstAlias *alias)
{
    if (!table || !alias)
        return table;
    if (table->alias.text) {
        const AstQuery *query = build_select_all(parser, place, table);
        table = build_table(parser, place, (AstTable){.kind = AST_TABLE_QUERY, .query = query});
        if (!table)
            return NULL;
    }
    table->span = place->span;
    table->alias = alias->name;
    table->column_aliases = alias->columns;
    return table;
}

AstTable *build_sample(Parser *parser, AstTable *table, AstName method, const AstExpr *percent)
{
    if (!name_is(method, "SYSTEM"))
        expect_word(parser, method, "BERNOULLI");
    if (table->sample)
        return fail_at(parser->cx, method.span, SQLSTATE_SYNTAX, "a table can be sampled only once");
    table->sample = percent;
    return table;
}

AstExpr *build_grouping_item(AstExpr *expr)
{
    if (expr->kind == AST_CALL && !expr->clauses && strcmp(expr->name, "ROLLUP") == 0)
        expr->kind = AST_ROLLUP;
    else if (expr->kind == AST_CALL && !expr->clauses && strcmp(expr->name, "CUBE") == 0)
        expr->kind = AST_CUBE;
    return expr;
}

AstExprList build_grouping_suffix(Parser *parser, Place *place, AstExprList items, AstName word)
{
    bool is_cube = name_is(word, "CUBE");
    if (!is_cube)
        expect_word(parser, word, "ROLLUP");
    const AstExpr *item = node_list(parser, place, is_cube ? AST_CUBE : AST_ROLLUP, NULL, items);
    return expressions_of(parser, (const AstExpr *[]){item, NULL});
}
