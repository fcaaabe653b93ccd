/* Turns expressions into the evaluator's graph. */
#include "base/hash.h"
#include "expr/node.h"
#include "expr/program.h"

typedef struct Compiler {
    Context *cx;
    ColumnIdList layout;
    Node **buckets;
    size_t bucket_mask;
} Compiler;

static size_t count_nodes(const Expr *expr)
{
    size_t count = 1;
    for (size_t i = 0; i < walked_operands(expr); i++)
        count += count_nodes(expr->operands[i]);
    return count;
}

static bool is_cheap_itself(const Expr *expr)
{
    enum {
        FEW_ITEMS = 8
    };
    bool is_narrow = expr->operand_count == 0 || physical_width(physical_of(expr->operands[0]->type)) == 8;
    switch (expr->kind) {
    case EXPR_CALL:
        return function_has(expr->function, FUNCTION_CHEAP);
    case EXPR_CAST:
        return cast_is_lossless(expr->operands[0]->type, expr->type);
    case EXPR_COMPARE:
        return is_narrow;
    case EXPR_IN:
        return is_narrow && expr->operand_count <= FEW_ITEMS;
    default:
        return expr->kind != EXPR_CASE && expr->kind != EXPR_COALESCE;
    }
}

static void inherit_from_operands(Node *node)
{
    const Expr *expr = node->expr;
    bool is_call = expr->kind == EXPR_CALL;
    node->column = is_call && function_has(expr->function, FUNCTION_VOLATILE) ? READS_MORE : READS_NO_COLUMN;
    node->can_fail = node_can_fail(expr);
    node->is_cheap = is_cheap_itself(expr);
    for (size_t i = 0; i < node->operand_count; i++) {
        const Node *operand = node->operands[i];
        if (operand->column != READS_NO_COLUMN && operand->column != node->column)
            node->column = node->column == READS_NO_COLUMN ? operand->column : READS_MORE;
        node->can_fail |= operand->can_fail;
        node->is_cheap &= operand->is_cheap;
    }
    node->can_fail &= !(is_call && function_has(expr->function, FUNCTION_CATCHES));
    node->is_cheap |= node->column == READS_NO_COLUMN;
}

/* Cheap operands first, and those that can fail last, so that they see only the rows that the others leave open. */
static bool order_operands(Context *cx, Node *node)
{
    Node **ordered = scratch_array(cx, &cx->arena, Node *, node->operand_count);
    if (!ordered)
        return false;
    size_t count = 0;
    for (int rank = 0; rank <= 2; rank++)
        for (size_t i = 0; i < node->operand_count; i++)
            if ((node->operands[i]->can_fail ? 2 : !node->operands[i]->is_cheap) == rank)
                ordered[count++] = node->operands[i];
    node->operands = ordered;
    return true;
}

static bool find_column(const Compiler *compiler, Node *node)
{
    for (size_t i = 0; i < compiler->layout.count; i++) {
        if (compiler->layout.items[i] == node->expr->column) {
            node->column = (int)i;
            return true;
        }
    }
    return reject(compiler->cx, SQLSTATE_GENERAL, "the plan reads column %u where it has no value", node->expr->column);
}

static bool finish_node(const Compiler *compiler, Node *node)
{
    const Expr *expr = node->expr;
    inherit_from_operands(node);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        node->is_known = true;
        node->whole.value = expr->constant.is_null ? vector_null(physical_of(expr->type))
                                                   : vector_constant(physical_of(expr->type), &expr->constant);
        return true;
    case EXPR_COLUMN:
        return find_column(compiler, node);
    case EXPR_PARAMETER:
        return reject(compiler->cx, SQLSTATE_WRONG_PARAMETER_COUNT, "parameter %u has no value", expr->parameter + 1);
    case EXPR_SUBQUERY:
        return reject(compiler->cx, SQLSTATE_NOT_SUPPORTED, "a sub-query is not allowed here");
    case EXPR_AND:
    case EXPR_OR:
        return order_operands(compiler->cx, node);
    default:
        return true;
    }
}

static Node *compile(Compiler *compiler, const Expr *expr)
{
    if (expr->kind == EXPR_CAST && cast_is_free(expr->operands[0]->type, expr->type))
        return compile(compiler, expr->operands[0]);
    size_t count = walked_operands(expr);
    Node **operands = scratch_array(compiler->cx, &compiler->cx->arena, Node *, count);
    if (!operands)
        return NULL;
    uint64_t hash = node_hash(expr);
    for (size_t i = 0; i < count; i++) {
        if (!(operands[i] = compile(compiler, expr->operands[i])))
            return NULL;
        hash = hash_word(hash_combine(hash, operands[i]->hash));
    }
    Node **bucket = &compiler->buckets[hash & compiler->bucket_mask];
    for (Node *known = *bucket; known; known = known->next) {
        if (known->hash == hash && expr_equal(known->expr, expr) &&
            (known->expr == expr || known->column != READS_MORE || !expr_is_volatile(expr))) {
            known->is_shared = true;
            return known;
        }
    }
    Node *node = scratch_array(compiler->cx, &compiler->cx->arena, Node, 1);
    if (!node)
        return NULL;
    *node = (Node){expr, operands, count, .hash = hash, .next = *bucket};
    *bucket = node;
    return finish_node(compiler, node) ? node : NULL;
}

bool program_compile(Evaluator *evaluator, const Expr *const *exprs, ColumnIdList layout)
{
    Context *cx = evaluator->cx;
    size_t nodes = 0, buckets = 1;
    for (size_t i = 0; i < evaluator->root_count; i++)
        nodes += count_nodes(exprs[i]);
    while (buckets < nodes)
        buckets *= 2;
    Compiler compiler = {cx, layout, arena_array(cx, Node *, buckets), buckets - 1};
    evaluator->roots = arena_array(cx, Node *, evaluator->root_count);
    if (!compiler.buckets || !evaluator->roots)
        return false;
    for (size_t i = 0; i < evaluator->root_count; i++)
        if (!(evaluator->roots[i] = compile(&compiler, exprs[i])))
            return false;
    return true;
}
