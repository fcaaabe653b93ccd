/* tree.h: small tools for rebuilding plans, shared by the rules. They pass a failure on, as builders do. */
#pragma once
#include "optimizer/conjuncts.h"
#include "optimizer/tree_search.h"

typedef const Rel *(*RelRewriter)(Context *cx, const Rel *rel, void *argument);

bool rel_takes_by_position(const Rel *rel, size_t input);
/* The node over rewritten inputs, or itself if none changed. A rewrite may add and reorder columns: where the node
 * takes an input by position, the input's own columns are selected again. */
const Rel *rel_map_inputs(Context *cx, const Rel *rel, RelRewriter rewriter, void *argument);
const Rel *rel_with_input(Context *cx, const Rel *rel, const Rel *input);
/* The same join, no longer lateral, with these changed. */
const Rel *join_rebuilt(Context *cx, const Rel *join, JoinKind kind, const Rel *left, const Rel *right,
                        const Expr *condition);

/* The join's columns for rows of a preserved input that match nothing. */
const Rel *join_unmatched(Context *cx, const Rel *join, const Rel *preserved);

/* Exactly these of the input's columns, under these names. Adds no node if it can help it. */
const Rel *rel_select(Context *cx, const Rel *input, ColumnList columns);
/* Columns `to`, with the values of the input's columns `from`. */
const Rel *rel_rename(Context *cx, const Rel *input, ColumnList from, ColumnList to);
/* The input's columns and one more, which `column` receives. */
const Rel *rel_extend(Context *cx, const Rel *input, const Expr *expr, Column *column);
/* The input's columns and each row's number in its partition, which `number` receives. */
const Rel *rel_number_rows(Context *cx, const Rel *input, ExprList partition, SortKeyList order, Column *number);
/* The distinct rows of these columns, which keep their ids. */
const Rel *rel_distinct(Context *cx, const Rel *input, ColumnList columns);
const Rel *rel_empty(Context *cx, ColumnList columns);

static inline bool rel_is_empty(const Rel *rel)
{
    return rel->kind == REL_VALUES && rel->values.row_count == 0;
}

static inline bool rel_is_join(const Rel *rel, JoinKind kind)
{
    return rel->kind == REL_JOIN && rel->join.kind == kind;
}

/* Whether it is an aggregate that yields one row whatever its input. */
static inline bool rel_is_total(const Rel *rel)
{
    return rel->kind == REL_AGGREGATE && rel->aggregate.keys.count == 0 && !rel->aggregate.sets;
}

/* A projection in the making. Start it zeroed. */
typedef struct Projection {
    ColumnList columns;
    ExprList exprs;
} Projection;

void projection_add(Context *cx, Projection *projection, Column column, const Expr *expr);
void projection_pass(Context *cx, Projection *projection, ColumnList columns);
const Rel *projection_finish(Context *cx, const Projection *projection, const Rel *input);

/* 0, 1, 2 ...: for a scan of all the columns of a buffer. */
const uint32_t *all_positions(Context *cx, size_t count);
ColumnList columns_joined(Context *cx, ColumnList first, ColumnList second);
/* Each column of `left` IS NOT DISTINCT FROM the one at its place in `right`. */
const Expr *columns_match(Context *cx, ColumnList left, ColumnList right);

/* A limit and the sort, if any, that it runs with. */
typedef struct TopRows {
    const Rel *sort; /* may be NULL */
    const Rel *source;
    uint64_t count; /* the leading rows of the source that can matter; NO_LIMIT if all can */
} TopRows;

TopRows top_rows_of(Context *cx, const Rel *limit);
/* The same limit and sort over another source. */
const Rel *top_rows_over(Context *cx, const Rel *limit, const Rel *source);

/* VALUES with at least one row, as projections of a row of no columns, where cells may read other things. */
const Rel *values_as_union(Context *cx, const Rel *values);
