#include "function/call.h"

#include <stdarg.h>
#include <stdio.h>

#include "function/decimal.h"
#include "function/text/search.h"
#include "shared/type_table.h"
#include "shared/utf8.h"

bool call_init(Context *cx, Call *call, const Function *function, Type type, size_t argument_count)
{
    *call = (Call){.cx = cx, .function = function, .type = type, .argument_count = argument_count, .unit = UNIT_COUNT};
    call->arguments = arena_array(cx, Argument, argument_count);
    return call->arguments != NULL;
}

VECTORISED static void add_nulls(uint8_t *restrict nulls, const uint8_t *restrict more, size_t count)
{
    for (size_t row = 0; row < count; row++)
        nulls[row] |= more[row];
}

/* Makes the result, with the nulls that strictness implies. */
static bool start_result(Call *call, const Vector *arguments)
{
    bool strict = function_is_strict(call->function);
    bool writes_nulls = !strict || function_has(call->function, FUNCTION_GIVES_NULL) || call->mode == CAST_TRY;
    uint8_t *nulls = NULL;
    size_t sources = 0;
    for (size_t i = 0; strict && i < call->argument_count; i++) {
        if (arguments[i].shape == VECTOR_FLAT && arguments[i].nulls) {
            nulls = arguments[i].nulls;
            sources++;
        }
    }
    bool owns_nulls = writes_nulls || sources > 1;
    if (!vector_new(call->cx, call->arena, physical_of(call->type), call->count, owns_nulls, &call->result))
        return false;
    if (!owns_nulls)
        call->result.nulls = nulls;
    for (size_t i = 0; owns_nulls && sources > 0 && i < call->argument_count; i++)
        if (arguments[i].shape == VECTOR_FLAT && arguments[i].nulls)
            add_nulls(call->result.nulls, arguments[i].nulls, call->count);
    return true;
}

static bool apply_to_rows(Call *call)
{
    bool (*compute)(Call *, size_t) = call->function->row;
    const uint8_t *nulls = vector_nulls(&call->result);
    if (call->result.nulls)
        memset(call->result.values, 0, call->count * physical_width(call->result.physical));
    for (size_t row = 0; row < call->count; row++)
        if (!nulls[row] && !compute(call, row))
            return false;
    return true;
}

/* False may only mean that a look at each text would cost more than it saves. */
static bool has_only_ascii(const Call *call)
{
    for (size_t i = 0; i < call->argument_count; i++) {
        const Argument *argument = &call->arguments[i];
        String span;
        if (type_is_text(argument->type) &&
            !(strings_span(argument->strings, is_constant(call, i) ? 1 : call->count, &span) && utf8_is_ascii(span)))
            return false;
    }
    return true;
}

static bool takes_unit(const Function *function)
{
    return function->signature && text_starts_with(function->signature, "unit");
}

bool call_apply(Call *call, Arena *arena, const Vector *arguments, size_t count, Vector *result)
{
    const Function *function = call->function;
    bool constant = !function_has(function, FUNCTION_VOLATILE);
    for (size_t i = 0; i < call->argument_count; i++) {
        Argument *argument = &call->arguments[i];
        argument->values = arguments[i].values;
        argument->nulls = vector_nulls(&arguments[i]);
        argument->row_mask = arguments[i].shape == VECTOR_CONSTANT ? 0 : SIZE_MAX;
        constant &= is_constant(call, i);
        if (is_constant(call, i) && argument->nulls[0] && function_is_strict(function)) {
            *result = vector_null(physical_of(call->type));
            return true;
        }
    }
    if (call->unit == UNIT_COUNT && takes_unit(function))
        time_unit_find(text_at(call, 0, 0), &call->unit);
    call->arena = arena;
    call->count = constant ? 1 : count;
    call->is_ascii = function_has(function, FUNCTION_COUNTS_CHARACTERS) && has_only_ascii(call);
    if (!start_result(call, arguments))
        return false;
    if (!(function->batch && function->batch(call)) && (failed(call->cx) || !apply_to_rows(call)))
        return false;
    if (failed(call->cx))
        return false;
    *result = call->result;
    result->shape = constant ? VECTOR_CONSTANT : VECTOR_FLAT;
    return true;
}

bool call_reject(Call *call, size_t row, const char *sqlstate, const char *format, ...)
{
    if (call->mode == CAST_TRY)
        return give_null(call, row);
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return reject(call->cx, sqlstate, "%s", message);
}

bool call_overflow(Call *call, size_t row)
{
    const char *sqlstate = type_is_datetime(call->type)   ? SQLSTATE_DATETIME_OVERFLOW
                           : type_is_interval(call->type) ? SQLSTATE_INTERVAL_OVERFLOW
                                                          : SQLSTATE_OUT_OF_RANGE;
    return call_reject(call, row, sqlstate, "the result of %s is out of range for %s", call->function->name,
                       TYPE_TEXT(call->type));
}

bool call_divide_by_zero(Call *call, size_t row)
{
    return call_reject(call, row, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

int call_excerpt_length(String text)
{
    return (int)utf8_truncate(text, 80).length;
}

Value value_at(const Call *call, size_t argument, size_t row)
{
    const Argument *source = &call->arguments[argument];
    Vector vector = {physical_of(source->type), VECTOR_FLAT, {(void *)source->values}, (uint8_t *)source->nulls};
    return vector_get(&vector, row & source->row_mask);
}

char *call_text_room(Call *call, size_t row, size_t length)
{
    if (length > VALUE_MAX_BYTES)
        return fail(call->cx, SQLSTATE_LIMIT_EXCEEDED, "the result of %s would be longer than %d MB",
                    call->function->name, VALUE_MAX_BYTES >> 20);
    char *room = scratch_array(call->cx, call->arena, char, length);
    call->result.strings[row] = (String){room, length};
    return room;
}

bool give_copy(Call *call, size_t row, String value)
{
    char *room = call_text_room(call, row, value.length);
    if (room && value.length)
        memcpy(room, value.data, value.length);
    return room != NULL;
}

bool give_null(Call *call, size_t row)
{
    vector_set(&call->result, row, NULL_VALUE);
    return true;
}

bool give_exact(Call *call, size_t row, Int128 value)
{
    if (!exact_fits(call->type, value))
        return call_overflow(call, row);
    exact_store(&call->result, row, value);
    return true;
}
