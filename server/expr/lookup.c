#include "expr/lookup.h"

#include <pthread.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "expr/node.h"
#include "function/time/time_unit.h"
#include "shared/type_table.h"

enum {
    MAX_OVERLOADS = 512,
    SLOT_COUNT = 1024,
    MAX_NAME_LENGTH = 31
};

extern const Family condition_shorthand_family, time_shorthand_family, catching_family;

typedef struct Slot {
    String name;
    Overload *first;
} Slot;

static Overload overloads[MAX_OVERLOADS];
static size_t overload_count;
static Slot slots[SLOT_COUNT];
static char names[SLOT_COUNT / 2][MAX_NAME_LENGTH + 1];
static size_t name_count;
static pthread_once_t indexed = PTHREAD_ONCE_INIT;

static Slot *slot_of(String name)
{
    size_t place = hash_bytes(name.data, name.length) % SLOT_COUNT;
    while (slots[place].first && !string_equal(slots[place].name, name))
        place = (place + 1) % SLOT_COUNT;
    return &slots[place];
}

static void add_name(String name, Overload *first)
{
    if (name_count == COUNT_OF(names) || name.length > MAX_NAME_LENGTH)
        return;
    memcpy(names[name_count++], name.data, name.length);
    *slot_of(name) = (Slot){name, first};
}

/* An entry that is malformed or finds no room is left out, which the registry's test notices. */
static void add_overload(const char *name, const char *aliases, const char *signature, Overload overload)
{
    if (overload_count == MAX_OVERLOADS || !signature_parse(signature, &overload.signature))
        return;
    Overload *added = &overloads[overload_count++], *first = slot_of(string_of(name))->first, *last = first;
    *added = overload;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = added;
    else
        add_name(string_of(name), first = added);
    for (size_t length; aliases && *aliases; aliases += length + (aliases[length] == ' ')) {
        length = strcspn(aliases, " ");
        add_name((String){aliases, length}, first);
    }
}

static void add_family(const Family *family)
{
    for (size_t i = 0; i < family->scalar_count; i++) {
        const Function *function = &family->scalars[i];
        add_overload(function->name, function->aliases, function->signature, (Overload){.scalar = function});
    }
    for (size_t i = 0; i < family->aggregate_count; i++) {
        const AggregateFunction *function = &family->aggregates[i];
        add_overload(function->name, function->aliases, function->signature, (Overload){.aggregate = function});
    }
}

const Family *builtin_family(size_t index)
{
    static const Family *const own[] = {&condition_shorthand_family, &time_shorthand_family, &catching_family};
    if (index < function_family_count)
        return function_families[index];
    return index - function_family_count < COUNT_OF(own) ? own[index - function_family_count] : NULL;
}

static void build_index(void)
{
    for (size_t i = 0; builtin_family(i); i++)
        add_family(builtin_family(i));
}

const Overload *overloads_of(const char *name)
{
    pthread_once(&indexed, build_index);
    return slot_of(string_of(name))->first;
}

const char *builtin_name(size_t index)
{
    pthread_once(&indexed, build_index);
    return index < name_count ? names[index] : NULL;
}

bool function_exists(const char *name)
{
    const Overload *overload = overloads_of(name);
    return overload && overload->scalar;
}

bool aggregate_exists(const char *name)
{
    const Overload *overload = overloads_of(name);
    return overload && overload->aggregate;
}

static void note_constants(Resolution *resolution)
{
    Binding *binding = &resolution->binding;
    for (size_t i = 0; i < binding->count; i++) {
        const Expr *operand = resolution->operands[i];
        binding->constants[i] =
            operand->kind == EXPR_CONSTANT && !operand->constant.is_null ? &operand->constant : NULL;
        binding->has_parameters |= operand->kind == EXPR_PARAMETER;
    }
}

static void refuse_arguments(const char *name, const Binding *binding)
{
    enum {
        SHOWN_ARGUMENTS = 8
    };
    Context *cx = binding->cx;
    Buffer text = buffer_for(cx);
    buffer_printf(cx, &text, "cannot apply %s to (", name);
    for (size_t i = 0; i < MIN(binding->count, SHOWN_ARGUMENTS); i++)
        buffer_printf(cx, &text, "%s%s", i ? ", " : "", TYPE_TEXT(binding->types[i]));
    const char *separator = "); it takes ";
    for (const Overload *overload = overloads_of(name); overload; overload = overload->next) {
        const char *signature = overload->scalar ? overload->scalar->signature : overload->aggregate->signature;
        int length = (int)(strstr(signature, "->") - signature);
        buffer_printf(cx, &text, "%s(%.*s)", separator, MAX(length - 1, 0), signature);
        separator = " or ";
    }
    const char *message = buffer_finish_text(cx, &text);
    if (message)
        context_record_error(cx, (Span){0}, SQLSTATE_SYNTAX, "%s", message);
}

static const Overload *choose_overload(const char *name, Binding *binding)
{
    const Overload *best = NULL;
    int best_distance = 0;
    for (const Overload *overload = overloads_of(name); overload; overload = overload->next) {
        int distance = signature_distance(&overload->signature, binding);
        if (distance >= 0 && (!best || distance < best_distance)) {
            best = overload;
            best_distance = distance;
        }
        if (distance == 0)
            break;
    }
    if (best)
        signature_bind(&best->signature, binding);
    else
        refuse_arguments(name, binding);
    return best;
}

static const Expr *unit_constant(Context *cx, String name)
{
    TimeUnit unit;
    if (!time_unit_find(name, &unit))
        return fail(cx, SQLSTATE_SYNTAX, "%.*s is not a unit of time", (int)MIN(name.length, 64), name.data);
    return expr_text(cx, string_of(time_units[unit].name));
}

bool convert_operands(Resolution *resolution)
{
    const Binding *binding = &resolution->binding;
    for (size_t i = 0; i < binding->count; i++)
        if (!(resolution->operands[i] = expr_coerce(binding->cx, resolution->operands[i], binding->types[i])))
            return false;
    return true;
}

bool resolve_overload(Context *cx, const char *name, const Expr *const *operands, size_t count, Resolution *resolution)
{
    Binding *binding = &resolution->binding;
    *binding = (Binding){cx, count, arena_array(cx, Type, count), arena_array(cx, const Value *, count)};
    resolution->operands = arena_array(cx, const Expr *, count);
    if (!operands_present(operands, count) || !binding->types || !binding->constants || !resolution->operands)
        return false;
    for (size_t i = 0; i < count; i++) {
        resolution->operands[i] = operands[i];
        binding->types[i] = operands[i]->type;
    }
    note_constants(resolution);
    if (!(resolution->overload = choose_overload(name, binding)))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!signature_takes_unit(&resolution->overload->signature, i))
            continue;
        if (!(resolution->operands[i] = unit_constant(cx, operands[i]->constant.string)))
            return false;
        binding->types[i] = resolution->operands[i]->type;
    }
    if (!convert_operands(resolution))
        return false;
    note_constants(resolution);
    return true;
}
