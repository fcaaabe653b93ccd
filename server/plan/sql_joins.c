/* Joins as SQL. */
#include "plan/sql_writer.h"

/* A source hashes the rows of an IN, but may run an EXISTS for each outer row. */
static const char *in_text(SqlWriter *sql, Select rows, const Expr *equality)
{
    const char *items = operand_text(sql, equality->operands[1]);
    return FORMAT(sql, "%s IN (%s)", operand_text(sql, equality->operands[0]), select_text(sql, &rows, items));
}

/* The joins that SQL writes as a sub-query of the side whose rows they yield. */
static Select translate_subquery_join(SqlWriter *sql, const Rel *rel)
{
    JoinKind kind = rel->join.kind;
    bool yields_right = kind == JOIN_RIGHT_SEMI || kind == JOIN_RIGHT_ANTI;
    Select outer = translate_plain(sql, rel->inputs[yields_right]),
           inner = translate_plain(sql, rel->inputs[!yields_right]);
    if (!expr_is_true_constant(rel->join.condition))
        inner.where = conjoin(sql, inner.where, operand_text(sql, rel->join.condition));
    if (kind == JOIN_MARK) {
        const Expr *test = rel->join.mark_test;
        sql->spellings[rel->columns.items[rel->columns.count - 1].id] =
            FORMAT(sql, "(%s)", (sql->source && test ? in_text : some_text)(sql, inner, test));
    } else if (kind == JOIN_SINGLE) {
        for (size_t i = 0; i < inner.columns.count; i++) {
            const char **spelling = &sql->spellings[inner.columns.items[i].id];
            *spelling = FORMAT(sql, "(%s)", select_text(sql, &inner, *spelling));
        }
    } else {
        const char *negation = kind == JOIN_ANTI || kind == JOIN_RIGHT_ANTI ? "NOT " : "";
        outer.where = conjoin(sql, outer.where, FORMAT(sql, "%s%s", negation, exists_text(sql, inner, NULL)));
    }
    outer.is_computed = outer.is_opaque = kind == JOIN_MARK || kind == JOIN_SINGLE;
    return outer;
}

Select translate_join(SqlWriter *sql, const Rel *rel)
{
    static const char *const keywords[] = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
    JoinKind kind = rel->join.kind;
    if (kind > JOIN_FULL)
        return translate_subquery_join(sql, rel);
    Select left = translate_plain(sql, rel->inputs[0]);
    if (left.where && (kind == JOIN_RIGHT || kind == JOIN_FULL))
        left = select_wrapped(sql, left);
    Select right = translate_plain(sql, rel->inputs[1]);
    if (rel->join.is_lateral || (right.where && (kind == JOIN_LEFT || kind == JOIN_FULL)))
        right = select_wrapped(sql, right);
    const char *table = right.is_join ? FORMAT(sql, "(%s)", right.from) : right.from;
    return (Select){.from =
                        FORMAT(sql, "%s %s %s%s ON %s", left.from, keywords[kind],
                               rel->join.is_lateral ? "LATERAL " : "", table, operand_text(sql, rel->join.condition)),
                    .where = conjoin(sql, left.where, right.where),
                    .is_join = true};
}
