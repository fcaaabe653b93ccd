/* With(definition, body) => body, with the definition in place of each scan of its buffer, if
 *   (1) it is read at most once, and not by the step of a recursion, which runs many times, or
 *   (2) it only filters and projects one table, is not volatile, and has few readers: each then gets its own filters
 *       and columns, and no rows are held. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

enum {
    MAX_COPIES = 8
};

typedef struct Inlining {
    const Rel *with;
    bool is_placed; /* the original definition is in use, so the next reader gets a copy */
} Inlining;

static size_t count_readers(const Rel *rel, uint32_t buffer)
{
    if (rel->kind == REL_BUFFER_SCAN)
        return rel->buffer.id == buffer;
    size_t count = 0;
    for (size_t i = 0; i < rel->input_count; i++) {
        size_t readers = count_readers(rel->inputs[i], buffer);
        count += readers && rel->kind == REL_RECURSIVE && i == 1 ? MAX_COPIES + 1 : readers;
    }
    return count;
}

static bool is_cheap_to_repeat(Context *cx, const Rel *definition)
{
    const Rel *source = definition;
    while (source->kind == REL_PROJECT || source->kind == REL_FILTER)
        source = source->inputs[0];
    return source->kind == REL_SCAN && !tree_is_volatile(cx, definition);
}

static const Rel *replace_readers(Context *cx, const Rel *rel, void *argument)
{
    Inlining *inlining = argument;
    if (rel->kind != REL_BUFFER_SCAN || rel->buffer.id != inlining->with->buffer.id) {
        const Rel *replaced = rel_map_inputs(cx, rel, replace_readers, inlining);
        return replaced == rel ? rel : rules_apply(cx, replaced);
    }
    const Rel *definition = inlining->with->inputs[0];
    if (inlining->is_placed && !(definition = rel_copy_renamed(cx, definition)))
        return NULL;
    inlining->is_placed = true;
    ColumnList sources = {0};
    for (size_t i = 0; i < rel->columns.count; i++)
        list_push(cx, &sources, definition->columns.items[rel->buffer.positions[i]]);
    return rules_apply(cx, rel_rename(cx, rules_apply(cx, definition), sources, rel->columns));
}

const Rel *inline_with(Context *cx, const Rel *with)
{
    size_t readers = count_readers(with->inputs[1], with->buffer.id);
    if (readers > MAX_COPIES || (readers > 1 && !is_cheap_to_repeat(cx, with->inputs[0])))
        return with;
    return replace_readers(cx, with->inputs[1], &(Inlining){with, false});
}
