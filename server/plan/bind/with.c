/* WITH and WITH RECURSIVE. Every mention is a buffer scan; the optimizer decides which tables to inline. */
#include "plan/bind/binding.h"

struct CommonTable {
    const char *name;
    uint32_t buffer;
    ColumnList columns; /* empty until the table can be mentioned */
    size_t mentions;
    const Rel *definition; /* NULL while a mention means the rows of the last round of a recursion */
    uint64_t work;         /* what inlining it would cost */
    uint32_t height;
};

static bool name_columns(Context *cx, const AstCommonTable *ast, const Rel *rel, ColumnList *columns)
{
    if (!rel || (ast->columns.count && !check_name_count(cx, ast->name, ast->columns, rel->columns.count)))
        return false;
    *columns = columns_like(cx, rel->columns);
    for (size_t i = 0; i < ast->columns.count && !failed(cx); i++)
        columns->items[i].name = ast->columns.items[i].text;
    return !failed(cx);
}

static const Rel *scan_buffer(Context *cx, uint32_t buffer, ColumnList columns)
{
    uint32_t *positions = scratch_array(cx, &cx->arena, uint32_t, columns.count);
    for (size_t i = 0; positions && i < columns.count; i++)
        positions[i] = (uint32_t)i;
    return rel_buffer_scan(cx, buffer, columns, positions);
}

static const Rel *mention(Binder *binder, CommonTable *table, Span span)
{
    table->mentions++;
    if (!binder_spend(binder, span, table->work) || !binder_descend(binder, span, table->height))
        return NULL;
    binder_ascend(binder, table->height);
    return scan_buffer(binder->cx, table->buffer, columns_like(binder->cx, table->columns));
}

const Rel *bind_common_table(Scope *scope, AstName name)
{
    NameSearch search = name_search(scope->binder, name.text);
    Scope *found = NULL;
    for (; scope && !search.is_exact; scope = scope->parent) {
        const CommonTable *table = scope->common_table;
        if (table && table->columns.count && name_search_offer(&search, table->name))
            found = scope;
    }
    return found ? mention(found->binder, found->common_table, name.span) : NULL;
}

/* Later rounds may give longer text, more digits and NULLs. */
static Type loosen(Type type)
{
    if (type_is_text(type))
        return type_of(TYPE_VARCHAR);
    if (type.id == TYPE_DECIMAL)
        return type_decimal(DECIMAL_MAX_PRECISION, type.scale);
    return type_with_nullable(type, true);
}

/* The operands after the first, parted by whether they read the table itself. */
static bool bind_operands_of(Scope *scope, CommonTable *table, const AstQuery *query, RelList *seeds, RelList *steps)
{
    for (size_t i = 1; i < query->operands.count; i++) {
        size_t mentions = table->mentions;
        const Rel *rel = bind_nested_query(scope, query->operands.items[i]);
        if (!rel || !list_push(scope->binder->cx, table->mentions > mentions ? steps : seeds, rel))
            return false;
    }
    return true;
}

/* Widens the working columns to hold the rows of the inputs. A product would raise a scale without end, so one that
 * keeps growing is given `least_scale` and then left alone. */
static bool widen_working_columns(Context *cx, Span span, ColumnList working, RelList inputs, uint8_t least_scale,
                                  bool *has_changed)
{
    ColumnList widened = columns_like(cx, working);
    for (size_t i = 0; i < inputs.count; i++)
        if (failed(cx) || !widen_columns(cx, span, "UNION", widened, inputs.items[i]))
            return false;
    for (size_t i = 0; i < widened.count; i++) {
        Type type = loosen(widened.items[i].type);
        if (type.scale > working.items[i].type.scale)
            type.scale = MAX(type.scale, least_scale);
        *has_changed |= !type_equal(type, working.items[i].type);
        working.items[i].type = type;
    }
    return !failed(cx);
}

static const Rel *bind_recursion(Scope *scope, CommonTable *table, const AstQuery *query, const Rel *first)
{
    enum {
        MAX_ROUNDS = 3,
        ENDLESS_SCALE = 16
    };
    Context *cx = scope->binder->cx;
    ColumnList columns = table->columns;
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i].type = loosen(columns.items[i].type);
    for (int round = 1;; round++) {
        RelList seeds = {0}, steps = {0};
        bool has_changed = false;
        scope->binder->expansions += round > 1;
        bool is_bound = list_push(cx, &seeds, first) && bind_operands_of(scope, table, query, &seeds, &steps);
        scope->binder->expansions -= round > 1;
        if (!is_bound)
            return NULL;
        const Rel *seed = build_set(cx, query->span, SET_UNION, query->all, seeds);
        if (steps.count == 0 || !seed)
            return seed;
        const Rel *inputs[] = {seed, build_set(cx, query->span, SET_UNION, true, steps)};
        if (failed(cx) || (round < MAX_ROUNDS && !widen_working_columns(cx, query->span, columns, (RelList){inputs, 2},
                                                                        round > 1 ? ENDLESS_SCALE : 0, &has_changed)))
            return NULL;
        if (!has_changed)
            return rel_recursive(cx, table->buffer, query->all, conform(cx, seed, columns),
                                 conform(cx, inputs[1], columns), columns);
    }
}

static const Rel *bind_recursive_table(Scope *own, const AstCommonTable *ast)
{
    Context *cx = own->binder->cx;
    CommonTable *table = own->common_table;
    Scope *scope = bind_with(own, ast->query);
    const Rel *first = scope ? bind_nested_query(scope, ast->query->operands.items[0]) : NULL;
    if (!name_columns(cx, ast, first, &table->columns))
        return NULL;
    table->buffer = context_new_id(cx);
    const Rel *rel = bind_recursion(scope, table, ast->query, first);
    return close_with(own, scope, bind_order_and_limit(scope, rel, ast->query));
}

static Scope *define(Scope *parent, const AstCommonTable *ast, bool is_recursive)
{
    Binder *binder = parent->binder;
    Context *cx = binder->cx;
    Scope *scope = arena_new(cx, Scope);
    CommonTable *table = arena_new(cx, CommonTable);
    if (!scope || !table)
        return NULL;
    *scope = scope_within(parent, "WITH");
    scope->common_table = table;
    table->name = ast->name.text;

    uint64_t work = binder->work;
    uint32_t deepest = binder->deepest;
    binder->deepest = binder->depth;
    bool may_recur = is_recursive && ast->query->kind == AST_QUERY_UNION;
    const Rel *rel = may_recur ? bind_recursive_table(scope, ast) : bind_nested_query(parent, ast->query);
    if (!name_columns(cx, ast, rel, &table->columns))
        return NULL;
    table->definition = rel;
    table->buffer = context_new_id(cx);
    table->mentions = 0;
    table->work = binder->work - work;
    table->height = binder->deepest - binder->depth;
    binder->deepest = deepest;
    return scope;
}

Scope *bind_with(Scope *parent, const AstQuery *query)
{
    enum {
        MAX_TABLES = 1000
    };
    Context *cx = parent->binder->cx;
    Scope *scope = parent;
    if (query->with.count > MAX_TABLES)
        return fail_at(cx, query->span, SQLSTATE_LIMIT_EXCEEDED, "WITH may define at most %d tables", MAX_TABLES);
    for (size_t i = 0; i < query->with.count && scope; i++) {
        AstName name = query->with.items[i].name;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(query->with.items[earlier].name.text, name.text) == 0)
                return fail_at(cx, name.span, SQLSTATE_SYNTAX, "WITH defines \"%s\" twice", name.text);
        scope = define(scope, &query->with.items[i], query->recursive);
    }
    return scope;
}

const Rel *close_with(const Scope *parent, const Scope *scope, const Rel *body)
{
    for (; scope != parent; scope = scope->parent)
        if (scope->common_table->mentions)
            body = rel_with(scope->binder->cx, scope->common_table->buffer, scope->common_table->definition, body);
    return body;
}
