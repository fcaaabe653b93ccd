/* Views, functions and row policies are stored as text, and bound again at each use. The text keeps its meaning,
 * whatever is created or added later, because its names can find only what they found when it was defined. */
#include "plan/bind/binding.h"

void enter_stored_text(Binder *binder, StoredText *text)
{
    binder->expansions++;
    text->outer = binder->stored;
    binder->stored = text;
}

void leave_stored_text(Binder *binder, Span span, const char *kind, const char *name)
{
    binder->expansions--;
    binder->stored = binder->stored->outer;
    if (binder->stored || !failed(binder->cx))
        return;
    binder->cx->error.span = span;
    context_prefix_error(binder->cx, "in %s \"%s\"", kind, name);
}

bool note_dependency(Binder *binder, ObjectId object, StoredColumnId column)
{
    DependencyList *dependencies = binder->options.dependencies;
    if (!dependencies || !object || binder->stored || depends_on(*dependencies, object, column))
        return true;
    return list_push(binder->cx, dependencies, (Dependency){.object = object, .column = column, .is_by_name = true});
}

const Object *object_as_defined(const Binder *binder, const Object *found, ObjectKind kind, const char *schema,
                                const char *name)
{
    DependencyList uses = binder->stored->uses;
    if (found && depends_on(uses, found->id, 0))
        return found;
    const Snapshot *snapshot = binder->options.snapshot;
    for (size_t i = 0; i < uses.count; i++) {
        const Object *used = snapshot_object(snapshot, uses.items[i].object);
        if (used && used->kind == kind && names_match(used->name, name) &&
            names_match(snapshot_object(snapshot, used->parent)->name, schema ? schema : DEFAULT_SCHEMA))
            return used;
    }
    return found;
}

bool range_as_defined(Binder *binder, const Table *table, Range *range)
{
    Context *cx = binder->cx;
    const StoredText *text = binder->stored;
    ScopeColumn *columns = arena_copy(cx, range->columns, range->column_count, sizeof(ScopeColumn));
    bool *is_used = arena_array(cx, bool, table->columns.count), has_hidden_columns = false;
    PositionList used = {0};
    for (size_t i = 0; i < text->uses.count && !failed(cx); i++) {
        Dependency use = text->uses.items[i];
        ptrdiff_t position = use.object == table->id && use.column ? table_column_by_id(table, use.column) : -1;
        if (position >= 0 && !is_used[position])
            is_used[position] = list_push(cx, &used, (uint32_t)position);
    }
    if (failed(cx))
        return false;
    for (size_t i = 0, next = 0; i < table->columns.count; i++) {
        bool is_own = text->view && table->columns.items[i].view == text->view;
        if (!is_used[i] && !is_own) {
            hide_column(&columns[i]);
            continue;
        }
        size_t position = is_used[i] ? used.items[next++] : i;
        columns[i] = range->columns[position];
        columns[i].is_denied = !columns[i].column.name;
        columns[i].column.name = table->columns.items[position].name;
        has_hidden_columns |= columns[i].is_denied;
    }
    range->columns = columns;
    range->has_hidden_columns = has_hidden_columns;
    return true;
}
