#include "sql/build.h"

#include <stdlib.h>
#include <strings.h>

bool deepen(Parser *parser, Place *place, uint32_t levels)
{
    place->depth += levels;
    if (UNLIKELY(place->depth > SQL_MAX_DEPTH))
        return reject_at(parser->cx, place->span, SQLSTATE_LIMIT_EXCEEDED,
                         "the statement is nested more than %d levels deep", SQL_MAX_DEPTH);
    return true;
}

bool name_is(AstName name, const char *word)
{
    return strcasecmp(name.text, word) == 0;
}

void expect_word(Parser *parser, AstName name, const char *word)
{
    if (!name_is(name, word))
        context_record_error(parser->cx, name.span, SQLSTATE_SYNTAX, "syntax error at \"%s\"; expected %s", name.text,
                             word);
}

int64_t read_count(Parser *parser, Span span, String digits)
{
    char *end;
    long long count = strtoll(digits.data, &end, 10);
    if (*end == '\0' && count <= INT32_MAX)
        return count;
    context_record_error(parser->cx, span, SQLSTATE_SYNTAX, "expected a whole number up to %d", INT32_MAX);
    return 0;
}

AstExprList expressions_of(Parser *parser, const AstExpr *const *terminated)
{
    size_t count = 0;
    while (terminated[count])
        count++;
    const AstExpr **items = arena_copy(parser->cx, terminated, count, sizeof(const AstExpr *));
    return (AstExprList){.items = items, .count = items ? count : 0};
}

AstExpr *node_list(Parser *parser, Place *place, AstExprKind kind, const char *name, AstExprList arguments)
{
    AstExpr *expr = scratch_array(parser->cx, &parser->cx->arena, AstExpr, 1);
    if (!expr || !deepen(parser, place, 1) || failed(parser->cx))
        return NULL;
    *expr = (AstExpr){.kind = kind, .span = place->span, .name = name, .arguments = arguments, .path = {0}};
    return expr;
}

AstExpr *build_leaf(Parser *parser, Place *place, AstExprKind kind, String text)
{
    AstExpr *expr = node_list(parser, place, kind, NULL, (AstExprList){0});
    if (expr)
        expr->text = text;
    return expr;
}

AstExpr *build_flagged(AstExpr *expr, bool flag)
{
    if (expr)
        expr->flag = flag;
    return expr;
}

AstExpr *build_negated(Parser *parser, Place *place, AstExpr *expr, bool negated)
{
    return negated ? node(place, AST_NOT, NULL, expr) : expr;
}

AstExpr *build_path(Parser *parser, Place *place, AstExprKind kind, AstPath path)
{
    bool is_bare_word = kind == AST_COLUMN && path.count == 1 && place->span.length == strlen("DEFAULT");
    if (is_bare_word && name_is(path.items[0], "DEFAULT"))
        kind = AST_DEFAULT;
    AstExpr *expr = node_list(parser, place, kind, NULL, (AstExprList){0});
    if (expr)
        expr->path = path;
    return expr;
}

AstExpr *build_parameter(Parser *parser, Place *place)
{
    if (!parser->statement)
        return fail_at(parser->cx, place->span, SQLSTATE_SYNTAX, "a parameter is not allowed here");
    AstExpr *expr = node_list(parser, place, AST_PARAMETER, NULL, (AstExprList){0});
    if (expr)
        expr->parameter = parser->statement->parameter_count++;
    return expr;
}

AstExpr *build_subquery(Parser *parser, Place *place, AstExprKind kind, const AstQuery *query)
{
    AstExpr *expr = node_list(parser, place, kind, NULL, (AstExprList){0});
    if (expr)
        expr->query = query;
    return expr;
}

AstExpr *build_chain(Parser *parser, Place *place, AstExprKind kind, AstExpr *left, Place left_place, AstExpr *right,
                     Place right_place)
{
    if (left->kind != kind)
        return node(place, kind, NULL, left, right);
    place->depth = MAX(left_place.depth - 1, right_place.depth);
    left->span = place->span;
    return deepen(parser, place, 1) && list_push(parser->cx, &left->arguments, right) ? left : NULL;
}

/* SOME is also an aggregate, so it is a call until a comparison takes it as its quantifier. */
AstExpr *build_some(Parser *parser, Place *place, const AstExpr *candidates)
{
    if (candidates->kind == AST_SUBQUERY)
        return node(place, AST_CALL, "SOME", candidates);
    return node_list(parser, place, AST_CALL, "SOME", candidates->arguments);
}

/* What SOME lists, if that is what the expression is; otherwise NULL. */
static const AstExpr *candidates_of_some(const AstExpr *expr)
{
    if (expr->kind != AST_CALL || expr->clauses || !expr->arguments.count || strcmp(expr->name, "SOME") != 0)
        return NULL;
    const AstExpr *first = expr->arguments.items[0];
    bool is_whole = expr->arguments.count == 1 && (first->kind == AST_SUBQUERY || first->kind == AST_ARRAY);
    return is_whole ? first : expr;
}

AstExpr *build_comparison(Parser *parser, Place *place, const char *name, AstExpr *left, AstExpr *right)
{
    const AstExpr *candidates = candidates_of_some(right);
    return candidates ? build_quantified(parser, place, name, false, left, candidates)
                      : node(place, AST_OPERATOR, name, left, right);
}

/* `s NOT LIKE SOME (...)` is `NOT s LIKE ALL (...)`, and the other way round. */
AstExpr *build_match(Parser *parser, Place *place, AstMatch match)
{
    const AstExpr *candidates = match.all ? match.pattern : candidates_of_some(match.pattern);
    if (!candidates)
        return build_negated(parser, place,
                             node(place, AST_OPERATOR, match.name, match.text, match.pattern, match.escape),
                             match.negated);
    const AstExpr *operands = node(place, AST_ROW, NULL, match.text, match.escape);
    AstExpr *test = build_quantified(parser, place, match.name, match.all != match.negated, operands, candidates);
    return build_negated(parser, place, test, match.negated);
}

AstExpr *build_not_null(Parser *parser, Place *place, const AstExpr *value)
{
    return build_flagged(build_negated(parser, place, node(place, AST_OPERATOR, "IS NULL", value), true), true);
}

/* A time is in the session's zone, unless a first AT TIME ZONE names another for a second to convert from. */
AstExpr *build_at_time_zone(Parser *parser, Place *place, const AstExpr *time, const AstExpr *zone)
{
    if (time->kind == AST_OPERATOR && strcmp(time->name, "CONVERT_TZ") == 0) {
        const AstExpr *const *earlier = time->arguments.items;
        return build_flagged(node(place, AST_OPERATOR, time->name, earlier[0], earlier[time->flag ? 1 : 2], zone),
                             true);
    }
    const AstExpr *session_zone = node(place, AST_CALL, "CURRENT_TIMEZONE", NULL);
    return node(place, AST_OPERATOR, "CONVERT_TZ", time, session_zone, zone);
}

static AstExprList prepend(Parser *parser, const AstExpr *first, AstExprList rest)
{
    const AstExpr **items = arena_array(parser->cx, const AstExpr *, rest.count + 1);
    if (!items)
        return (AstExprList){0};
    items[0] = first;
    for (size_t i = 0; i < rest.count; i++)
        items[i + 1] = rest.items[i];
    return (AstExprList){.items = items, .count = rest.count + 1};
}

AstExpr *build_quantified(Parser *parser, Place *place, const char *name, bool all, const AstExpr *value,
                          const AstExpr *candidates)
{
    if (candidates->arguments.count == 1 && candidates->arguments.items[0]->kind == AST_ARRAY)
        candidates = candidates->arguments.items[0];
    AstExpr *expr = node_list(parser, place, AST_QUANTIFIED, name, prepend(parser, value, candidates->arguments));
    if (expr && candidates->kind == AST_SUBQUERY)
        expr->query = candidates->query;
    return build_flagged(expr, all);
}

AstExpr *build_case(Parser *parser, Place *place, AstExpr *operand, AstExprList branches, AstExpr *otherwise)
{
    Place nowhere = {.span = place->span};
    const AstExpr *last = otherwise ? otherwise : build_leaf(parser, &nowhere, AST_NULL, (String){0});
    list_push(parser->cx, &branches, last);
    if (operand)
        branches = prepend(parser, operand, branches);
    return build_flagged(node_list(parser, place, AST_CASE, NULL, branches), operand != NULL);
}

AstExpr *build_cast(Parser *parser, Place *place, AstExpr *value, Type type)
{
    if (type_is_interval(type) && parser->interval_fields[0].text)
        return build_interval(parser, place, value, parser->interval_fields[0], parser->interval_fields[1]);
    if (type_is_datetime(type))
        type.scale = parser->dropped_digits;
    AstExpr *expr = node(place, AST_CAST, NULL, value);
    if (expr)
        expr->type = type;
    return expr;
}

AstExpr *build_typed_literal(Parser *parser, Place *place, AstName type, AstExpr *text)
{
    if (!is_type_name(type))
        return fail_at(parser->cx, text->span, SQLSTATE_SYNTAX,
                       "syntax error at a string; is a comma or an operator missing?");
    return build_cast(parser, place, text, build_type(parser, type, false, (TypeSize){-1, -1}));
}

AstExpr *build_escape_literal(Parser *parser, Place *place, AstName letter, AstExpr *text)
{
    parser->dropped_digits = 0;
    if (name_is(letter, "D"))
        return build_cast(parser, place, text, type_of(TYPE_DATE));
    if (name_is(letter, "T"))
        return build_cast(parser, place, text, type_of(TYPE_TIME));
    if (name_is(letter, "TS"))
        return build_cast(parser, place, text, type_of(TYPE_TIMESTAMP));
    return fail_at(parser->cx, letter.span, SQLSTATE_SYNTAX, "unknown escape {%s}; expected d, t, ts, fn or oj",
                   letter.text);
}

AstExpr *build_interval(Parser *parser, Place *place, AstExpr *quantity, AstName unit, AstName last_unit)
{
    const AstExpr *first = unit.text ? build_unit(parser, unit) : NULL;
    const AstExpr *last = last_unit.text ? build_unit(parser, last_unit) : NULL;
    AstExpr *expr = node(place, AST_INTERVAL, first ? first->name : NULL, quantity);
    if (expr)
        expr->last_unit = last ? last->name : NULL;
    return expr;
}

bool is_difference(const AstExpr *expr)
{
    return expr->kind == AST_OPERATOR && expr->arguments.count == 2 && strcmp(expr->name, "-") == 0;
}

AstExpr *build_difference(Parser *parser, Place *place, const AstExpr *difference, AstName unit, AstName last_unit)
{
    AstExpr *interval = build_interval(parser, place, NULL, unit, last_unit);
    if (interval)
        interval->arguments = difference->arguments;
    return interval;
}

AstExpr *build_star_changes(Parser *parser, AstExpr *star, AstExprList excluded, AstExprList replaced)
{
    star->arguments = excluded;
    for (size_t i = 0; i < replaced.count; i++)
        list_push(parser->cx, &star->arguments, replaced.items[i]);
    return star;
}

AstExpr *build_row(Parser *parser, Place *place, const AstExpr *first, AstExprList rest)
{
    return node_list(parser, place, AST_ROW, NULL, prepend(parser, first, rest));
}

String join_strings(Parser *parser, Place *place, String first, String second)
{
    if (!deepen(parser, place, 1))
        return (String){0};
    char *joined = scratch_array(parser->cx, &parser->cx->arena, char, first.length + second.length + 1);
    if (!joined)
        return (String){0};
    memcpy(mempcpy(joined, first.data, first.length), second.data, second.length + 1);
    return (String){joined, first.length + second.length};
}
