#include "cube/explain.h"

#include "cube/design/model_text.h"
#include "cube/implication.h"
#include "expr/expr_text.h"
#include "shared/time_text.h"
#include "sql/parser.h"

#include <inttypes.h>

const char *explain_choice(Context *cx, const Choice *choice)
{
    const Reader *reader = &choice->rollup->reader;
    Buffer text = buffer_for(cx);
    buffer_printf(cx, &text, "%s index of model %s", reader->index->is_table ? "table" : "aggregate",
                  reader->match->model->name);
    if (reader->index->cuboid)
        buffer_printf(cx, &text, ", cuboid %" PRIu64, reader->index->cuboid);
    buffer_printf(cx, &text, ", %zu of %zu segments", choice->segments_read, choice->segments.count);
    char time[TIME_TEXT_SIZE];
    if (choice->as_of)
        buffer_printf(cx, &text, ", as of %.*s UTC",
                      (int)format_timestamp(choice->as_of - choice->as_of % MICROS_PER_SECOND, time), time);
    if (choice->gaps.count)
        buffer_append_text(cx, &text, ", other rows from the table");
    if (choice->reads_memory)
        buffer_append_text(cx, &text, ", other rows indexed in memory");
    return buffer_finish_text(cx, &text);
}

static void write_star_column(const ExprWriter *writer, const Expr *expr)
{
    const Star *star = writer->argument;
    const ColumnSource *source = &star->sources[expr->column];
    const Occurrence *occurrence = &star->occurrences.items[source->occurrence];
    if (occurrence->table)
        buffer_printf(writer->cx, writer->out, "%s.",
                      occurrence->rel->scan.alias ? occurrence->rel->scan.alias : occurrence->table->name);
    buffer_append_text(writer->cx, writer->out, source->name ? source->name : "?");
}

static const char *missing_field(Context *cx, const Miss *miss)
{
    Buffer text = buffer_for(cx);
    ExprWriter writer = {cx, &text, write_star_column, (void *)miss->match->star, .brief = true};
    buffer_printf(cx, &text, "no index of model %s holds all that the query needs; %s cannot give ",
                  miss->match->model->name, miss->rollup->reader.index->name);
    if (miss->rollup->missing_call)
        aggregate_call_write(&writer, miss->rollup->missing_call);
    else if (miss->rollup->missing_value)
        expr_write(&writer, miss->rollup->missing_value);
    else
        buffer_append_text(cx, &text, "which rows its left joins matched");
    return buffer_finish_text(cx, &text);
}

static const char *reason_of(Context *cx, const IndexSearch *search, const Star *star, const Miss *miss)
{
    if (miss->kind == MISS_NO_MODEL)
        return search->model_priority.count ? "no model that the hint names has it as its fact table"
                                            : "no model has it as its fact table";
    const Model *model = miss->match->model;
    const char *index = miss->rollup ? miss->rollup->reader.index->name : NULL;
    const char *alias = model->tables.items[miss->role].alias;
    switch (miss->kind) {
    case MISS_FILTER: {
        const Expr *unproved = star_unproved_filter(cx, miss->match);
        const char *filter = unproved ? model_expr_text(cx, search->snapshot, model, unproved) : NULL;
        return filter ? arena_printf(cx, "model %s holds only rows where %s", model->name, filter) : NULL;
    }
    case MISS_NO_INDEX:
        return arena_printf(cx, "model %s has no %sindex", model->name, star->is_grouped ? "" : "table ");
    case MISS_FIELD:
        return missing_field(cx, miss);
    case MISS_JOIN:
        return arena_printf(cx, "the query does not join %s as model %s does, and %s", alias, model->name,
                            miss->lacks_unique ? "that table repeats a key" : "some rows have no match there");
    case MISS_NOT_BUILT:
        return arena_printf(cx, "index %s of model %s has not been built for these rows", index, model->name);
    case MISS_FAULTY:
        return arena_printf(cx, "index %s of model %s failed VERIFY", index, model->name);
    default:
        return arena_printf(cx, "%s has changed since index %s of model %s was built",
                            model_table(search->snapshot, model, miss->role)->name, index, model->name);
    }
}

static size_t length_through(String text, size_t from, const char *end)
{
    const char *found = memmem(text.data + from, text.length - from, end, strlen(end));
    return found ? (size_t)(found - text.data) + strlen(end) : text.length;
}

/* The length of the quoted text, comment or single character at the start, and whether it is only a separator. */
static size_t next_piece(String text, bool *is_blank)
{
    char first = text.data[0], second = text.length > 1 ? text.data[1] : '\0';
    *is_blank = true;
    if (first == '-' && second == '-')
        return length_through(text, 2, "\n");
    if (first == '/' && second == '*')
        return length_through(text, 2, "*/");
    *is_blank = (unsigned char)first <= ' ';
    return strchr("'\"`", first) && first ? length_through(text, 1, (const char[]){first, '\0'}) : 1;
}

const char *accelerate_statement(Context *cx, String query, ExprList parameters)
{
    Buffer text = buffer_for(cx);
    size_t used = 0;
    buffer_append_text(cx, &text, "ACCELERATE");
    for (bool needs_space = true; query.length > 0;) {
        bool is_blank;
        size_t length = next_piece(query, &is_blank);
        buffer_append(cx, &text, " ", needs_space && !is_blank);
        if (query.data[0] == '?' && used < parameters.count)
            expr_write_operand(&(ExprWriter){cx, &text}, parameters.items[used++]);
        else if (!is_blank)
            buffer_append(cx, &text, query.data, length);
        needs_space = is_blank;
        query = (String){query.data + length, query.length - length};
    }
    return buffer_finish_text(cx, &text);
}

static bool is_volatile(const Star *star)
{
    bool found = false;
    for (size_t i = 0; i < star->output.keys.count; i++)
        found |= expr_is_volatile(star->output.keys.items[i]);
    for (size_t i = 0; i < star->output.call_count; i++)
        for (size_t j = 0; j < star->output.calls[i].aggregate->argument_count; j++)
            found |= expr_is_volatile(star->output.calls[i].arguments[j]);
    return found;
}

/* The name of the model that got furthest if its segments cannot be read, or else of any whose definition cannot. */
static const char *unreadable_model(Context *cx, const IndexSearch *search, const Miss *miss)
{
    ObjectList objects = {0};
    if (miss->kind == MISS_UNREADABLE)
        return miss->match->model->name;
    if (miss->kind >= MISS_NOT_BUILT ||
        !snapshot_children(cx, search->snapshot, OBJECT_MODEL, search->project, &objects))
        return NULL;
    for (size_t i = 0; i < objects.count; i++)
        if (!model_if_readable(cx, objects.items[i]))
            return objects.items[i]->name;
    return NULL;
}

static const char *statement_on_model(Context *cx, const char *verb, const char *model)
{
    const char *name = sql_quote_name(cx, model);
    return name ? arena_printf(cx, "%s MODEL %s", verb, name) : NULL;
}

bool explain_miss(Context *cx, const IndexSearch *search, const Star *star, const Miss *miss, IndexOutcome *outcome)
{
    if (star->occurrences.items[star_largest_table(star)].table->is_temporary) {
        outcome->reason = "a temporary table cannot have a model";
        return true;
    }
    if (is_volatile(star)) {
        outcome->reason = "the query uses a function whose value differs from call to call";
        return true;
    }
    const char *unreadable = unreadable_model(cx, search, miss);
    if (unreadable) {
        outcome->reason = arena_printf(cx, "model %s is damaged and out of use", unreadable);
        outcome->cure = statement_on_model(cx, "DROP", unreadable);
        return !failed(cx);
    }
    outcome->reason = reason_of(cx, search, star, miss);
    outcome->cure = miss->kind < MISS_NOT_BUILT ? accelerate_statement(cx, search->query, (ExprList){0})
                                                : statement_on_model(cx, "BUILD", miss->match->model->name);
    return !failed(cx);
}
