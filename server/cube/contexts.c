#include "cube/contexts.h"

#include "optimizer/column_set.h"
#include "optimizer/tree.h"

typedef enum Place {
    PLACE_ALONE,
    PLACE_AS_SET,    /* the right side of a semi-join or the like, where repeated rows change nothing */
    PLACE_IN_CONTEXT /* a part of its parent's context */
} Place;

typedef struct Walk {
    bool ungrouped;
    ContextVisitor visitor;
    void *argument;
    ColumnSet read; /* by the nodes passed so far */
    ColumnSources sources;
} Walk;

static Place place_of_input(const Rel *rel, size_t input)
{
    if (rel->kind == REL_AGGREGATE || star_enters(rel, input))
        return PLACE_IN_CONTEXT;
    bool is_probed = rel->kind == REL_JOIN && input == 1 &&
                     (rel->join.kind == JOIN_SEMI || rel->join.kind == JOIN_ANTI || rel->join.kind == JOIN_MARK);
    return is_probed ? PLACE_AS_SET : PLACE_ALONE;
}

static const Rel *walk_node(Context *cx, Walk *walk, const Rel *rel, Place place);

static const Rel *walk_inputs(Context *cx, Walk *walk, const Rel *rel)
{
    const Rel **inputs = NULL;
    if (!rel->input_count)
        return rel;
    if (!rel_add_reads(cx, rel, &walk->read))
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++) {
        if (rel_takes_by_position(rel, i))
            column_set_add_all(cx, &walk->read, rel->inputs[i]->columns);
        const Rel *input = walk_node(cx, walk, rel->inputs[i], place_of_input(rel, i));
        if (input != rel->inputs[i] && !inputs)
            inputs = arena_copy(cx, rel->inputs, rel->input_count, sizeof(const Rel *));
        if (failed(cx))
            return NULL;
        if (inputs)
            inputs[i] = input;
    }
    return inputs ? rel_with_inputs(cx, rel, inputs) : rel;
}

static const Rel *walk_node(Context *cx, Walk *walk, const Rel *rel, Place place)
{
    bool is_aggregate = rel->kind == REL_AGGREGATE;
    bool is_wanted = place == PLACE_AS_SET || (place == PLACE_ALONE && walk->ungrouped);
    bool is_context = is_aggregate || (is_wanted && (rel->kind == REL_SCAN || star_enters(rel, 0)));
    ColumnList columns = is_context && !is_aggregate ? columns_within(cx, rel->columns, walk->read) : rel->columns;
    rel = walk_inputs(cx, walk, rel);
    if (!rel || !is_context)
        return rel;
    Star star;
    if (!star_of(cx, rel, columns, &walk->sources, &star))
        return failed(cx) ? NULL : rel;
    star.is_grouped |= place == PLACE_AS_SET && columns.count > 0;
    bool is_visited = star_largest_table(&star) >= 0 && (star.is_grouped || walk->ungrouped);
    return is_visited ? walk->visitor(cx, &star, walk->argument) : rel;
}

const Rel *contexts_rewrite(Context *cx, const Rel *plan, bool ungrouped, ContextVisitor visitor, void *argument)
{
    Walk walk = {.ungrouped = ungrouped, .visitor = visitor, .argument = argument};
    column_set_add_all(cx, &walk.read, plan->columns);
    return failed(cx) ? NULL : walk_node(cx, &walk, plan, PLACE_ALONE);
}
