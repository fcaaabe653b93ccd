/* The grammar has one rule for all that looks like a call, which keeps function names unreserved. The special forms
 * are told apart here. */
#include "sql/build.h"
#include "sql/token_text.h"

/* Functions that take a unit of time as a bare word, and where. */
static const struct {
    const char *function;
    size_t position, argument_count;
} unit_arguments[] = {
    {"EXTRACT", 0, 2},        {"TIMESTAMPADD", 0, 3},  {"TIMESTAMPDIFF", 0, 3}, {"DATEADD", 0, 3},
    {"DATEDIFF", 0, 3},       {"DATEPART", 0, 2},      {"DATE_PART", 0, 2},     {"DATE_DIFF", 0, 3},
    {"TIMESTAMP_DIFF", 2, 3}, {"DATETIME_DIFF", 2, 3}, {"TIME_DIFF", 2, 3},
};

static const char *function_name(Parser *parser, AstPath path)
{
    AstName name = path_last(path);
    bool is_upper = parser->options.unquoted_casing == CASING_DEFAULT && name.span.length == strlen(name.text);
    return is_upper ? name.text : change_case(parser->cx, string_of(name.text), CASING_UPPER).data;
}

AstExpr *build_unit(Parser *parser, AstName unit)
{
    const char *name = change_case(parser->cx, string_of(unit.text), CASING_UPPER).data;
    if (name && text_starts_with(name, "SQL_TSI_"))
        name += strlen("SQL_TSI_");
    return node_list(parser, &(Place){.span = unit.span}, AST_UNIT, name, (AstExprList){0});
}

static bool is_bare_name(const AstExpr *expr)
{
    return expr->kind == AST_COLUMN && expr->path.count == 1;
}

static void mark_unit_argument(Parser *parser, const char *function, AstExprList arguments)
{
    for (size_t i = 0; i < COUNT_OF(unit_arguments); i++) {
        if (arguments.count != unit_arguments[i].argument_count || strcmp(function, unit_arguments[i].function) != 0)
            continue;
        const AstExpr **argument = &arguments.items[unit_arguments[i].position];
        if (is_bare_name(*argument))
            *argument = build_unit(parser, (*argument)->path.items[0]);
    }
}

static bool is_unit_word(const AstExpr *expr)
{
    return is_bare_name(expr) && is_interval_unit(expr->path.items[0]);
}

/* DATE_TRUNC(MONTH, t) and BigQuery's DATE_TRUNC(t, MONTH) both become the first. */
static void mark_truncation_unit(Parser *parser, const AstExpr **arguments)
{
    const AstExpr *first = arguments[0];
    if (is_unit_word(first)) {
        arguments[0] = build_unit(parser, first->path.items[0]);
    } else if (first->kind != AST_STRING && is_unit_word(arguments[1])) {
        arguments[0] = build_unit(parser, arguments[1]->path.items[0]);
        arguments[1] = first;
    }
}

/* BigQuery's DATE_DIFF(end, start, DAY) becomes DATE_DIFF(DAY, start, end). */
static void put_difference_unit_first(const AstExpr **arguments)
{
    const AstExpr *first = arguments[0];
    if (first->kind != AST_STRING && !is_unit_word(first) && is_unit_word(arguments[2])) {
        arguments[0] = arguments[2];
        arguments[2] = first;
    }
}

static bool is_truncation(const char *function)
{
    static const char *const names[] = {"DATE_TRUNC", "TIMESTAMP_TRUNC", "DATETIME_TRUNC", "TIME_TRUNC"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(function, names[i]) == 0)
            return true;
    return false;
}

static bool names_type(const AstExpr *expr)
{
    return expr->kind == AST_CALL ? is_type_name((AstName){expr->name, expr->span})
                                  : is_bare_name(expr) && is_type_name(expr->path.items[0]);
}

/* The type of CONVERT(x, SQL_DECIMAL(10, 2)) was read as a column or a call. */
static AstExpr *build_convert(Parser *parser, Place *place, const AstExpr *value, const AstExpr *type)
{
    TypeSize size = {-1, -1};
    bool is_sized = type->kind == AST_CALL && type->arguments.count <= 2;
    for (size_t i = 0; is_sized && i < type->arguments.count; i++) {
        const AstExpr *number = type->arguments.items[i];
        is_sized = number->kind == AST_NUMBER;
        if (is_sized)
            *(i == 0 ? &size.precision : &size.scale) = read_count(parser, number->span, number->text);
    }
    if (!is_sized && !is_bare_name(type))
        return fail_at(parser->cx, type->span, SQLSTATE_SYNTAX, "CONVERT needs a type, such as SQL_INTEGER");
    AstName name = is_sized ? (AstName){type->name, type->span} : type->path.items[0];
    return build_cast(parser, place, (AstExpr *)value, build_type(parser, name, false, size));
}

/* In LAG(ABS(x) IGNORE NULLS), the grammar gives the words to ABS. */
static bool take_ignore_nulls(const AstExpr *argument)
{
    AstCallClauses *clauses = argument->kind == AST_CALL ? (AstCallClauses *)argument->clauses : NULL;
    if (!clauses || clauses->over || !clauses->ignore_nulls)
        return false;
    clauses->ignore_nulls = false;
    return true;
}

AstExpr *build_call(Parser *parser, Place *place, AstPath name, AstExprList arguments)
{
    const char *function = function_name(parser, name);
    if (!function || failed(parser->cx))
        return NULL;
    if ((strcmp(function, "ROW") == 0 || strcmp(function, "PERIOD") == 0) && arguments.count > 0)
        return node_list(parser, place, AST_ROW, NULL, arguments);
    if (strcmp(function, "ARRAY") == 0)
        return node_list(parser, place, AST_ARRAY, NULL, arguments);
    if (strcmp(function, "CONVERT") == 0 && arguments.count == 2) {
        bool is_type_first = names_type(arguments.items[0]) && !names_type(arguments.items[1]); /* as in SQL Server */
        return build_convert(parser, place, arguments.items[is_type_first], arguments.items[!is_type_first]);
    }
    if (arguments.count == 2 && is_truncation(function))
        mark_truncation_unit(parser, arguments.items);
    if (arguments.count == 3 && strcmp(function, "DATE_DIFF") == 0)
        put_difference_unit_first(arguments.items);
    mark_unit_argument(parser, function, arguments);
    if (failed(parser->cx))
        return NULL;
    AstExpr *call = node_list(parser, place, AST_CALL, function, arguments);
    if (arguments.count && take_ignore_nulls(arguments.items[arguments.count - 1]))
        clauses_of(parser, place, call)->ignore_nulls = true;
    if (name.count > 1)
        clauses_of(parser, place, call)->schema = name.items[name.count - 2];
    return call;
}

/* `allowed` is a list of words, with a space before and after each. */
static bool check_function(Parser *parser, AstPath name, const char *allowed)
{
    const char *function = function_name(parser, name);
    if (!function)
        return false;
    size_t length = strlen(function);
    for (const char *found = allowed; (found = strstr(found + 1, function));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return reject_at(parser->cx, name.items[0].span, SQLSTATE_SYNTAX,
                     "syntax error in %s: its arguments are separated by commas", function);
}

AstExpr *build_keyword_call(Parser *parser, Place *place, AstPath name, const char *allowed, AstExprList arguments)
{
    if (failed(parser->cx) || !check_function(parser, name, allowed))
        return NULL;
    if (name_is(path_last(name), "TRIM"))
        return node(place, AST_CALL, "TRIM", arguments.items[1], arguments.items[0]);
    return build_call(parser, place, name, arguments);
}

AstExpr *build_trim(Parser *parser, Place *place, AstPath name, const char *function, AstExpr *text, AstExpr *set)
{
    return check_function(parser, name, " TRIM ") ? node(place, AST_CALL, function, text, set) : NULL;
}

AstExpr *build_cast_call(Parser *parser, AstPath name, AstExpr *cast)
{
    if (!check_function(parser, name, " CAST TRY_CAST SAFE_CAST "))
        return NULL;
    return build_flagged(cast, !name_is(path_last(name), "CAST"));
}

AstCallClauses *clauses_of(Parser *parser, Place *place, AstExpr *call)
{
    if (call && call->kind != AST_CALL)
        context_record_error(parser->cx, place->span, SQLSTATE_SYNTAX, "this is not an aggregate or window function");
    if (!call || failed(parser->cx))
        return &parser->lost_clauses;
    call->span = place->span;
    if (!call->clauses)
        call->clauses = arena_new(parser->cx, AstCallClauses);
    return call->clauses ? (AstCallClauses *)call->clauses : &parser->lost_clauses;
}

AstExpr *build_aggregate(Parser *parser, Place *place, AstPath name, bool distinct, AstExprList arguments,
                         AstOrderList order)
{
    AstExpr *call = build_call(parser, place, name, arguments);
    AstCallClauses *clauses = clauses_of(parser, place, call);
    clauses->distinct = distinct;
    clauses->order = order;
    return call;
}

AstExpr *build_row_count(Parser *parser, Place *place, AstPath name, const AstExpr *star)
{
    parser->counts_table_rows = true;
    AstExpr *call = build_call(parser, place, name, expressions_of(parser, (const AstExpr *[]){star, NULL}));
    clauses_of(parser, place, call)->star = true;
    return call;
}

AstExpr *build_group_concat(Parser *parser, Place *place, AstPath name, bool distinct, AstExprList values,
                            AstOrderList order, const AstExpr *separator)
{
    if (!check_function(parser, name, " GROUP_CONCAT "))
        return NULL;
    const AstExpr *value = values.count == 1 ? values.items[0] : node_list(parser, place, AST_CALL, "CONCAT", values);
    AstExprList arguments = expressions_of(parser, (const AstExpr *[]){value, separator, NULL});
    return build_aggregate(parser, place, name, distinct, arguments, order);
}

AstBound build_bound(AstBoundKind kind, const AstExpr *offset)
{
    if (is_bare_name(offset) && name_is(offset->path.items[0], "UNBOUNDED"))
        return (AstBound){.kind = kind == AST_PRECEDING ? AST_UNBOUNDED_PRECEDING : AST_UNBOUNDED_FOLLOWING};
    return (AstBound){kind, offset};
}
