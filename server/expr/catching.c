/* Functions that hold errors back, for work done ahead of the filters that decide whether a row counts: an index build
 * keeps $TRY(x) and $ERROR(x), and a query that selects the cell raises the error through $CHECK. */
#include "expr/node.h"
#include "expr/program.h"
#include "function/registry.h"

enum {
    CATCH_AS_NULL,
    CATCH_AS_TEXT,
    CATCH_AS_TRUE
};

enum {
    SQLSTATE_LENGTH = 5
};

static bool note_error(Evaluator *evaluator, size_t place, Vector *result)
{
    const Error *error = &evaluator->cx->error;
    size_t length = SQLSTATE_LENGTH + strlen(error->message);
    char *text = scratch_of(evaluator, char, length);
    if (!text)
        return false;
    memcpy(mempcpy(text, error->sqlstate, SQLSTATE_LENGTH), error->message, length - SQLSTATE_LENGTH);
    vector_set(result, place, (Value){.string = {text, length}});
    return true;
}

/* Halves a run of rows until it succeeds or is one row. */
static bool catch_run(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, size_t first, size_t count,
                      Vector *result)
{
    bool wants_errors = node->expr->function->variant == CATCH_AS_TEXT;
    EvaluationFrame part;
    Vector value;
    if (!frame_subset(evaluator, frame, all_rows + first, count, &part))
        return false;
    if (evaluate(evaluator, node->operands[0], count == frame->count ? frame : &part, &value)) {
        if (!wants_errors)
            vector_scatter(&value, all_rows + first, count, result);
        return true;
    }
    if (!failed_on_data(evaluator->cx) || (count == 1 && wants_errors && !note_error(evaluator, first, result)))
        return false;
    context_clear_error(evaluator->cx);
    return count == 1 || (catch_run(evaluator, node, frame, first, count / 2, result) &&
                          catch_run(evaluator, node, frame, first + count / 2, count - count / 2, result));
}

bool compute_catching(Evaluator *evaluator, Node *node, const EvaluationFrame *frame, Vector *value)
{
    static const Value true_value = {.integer = true};
    int variant = node->expr->function->variant;
    Physical physical = physical_of(node->expr->type);
    if (evaluate(evaluator, node->operands[0], frame, value)) {
        *value = variant == CATCH_AS_TEXT ? vector_null(physical) : *value;
        return true;
    }
    if (!failed_on_data(evaluator->cx))
        return false;
    context_clear_error(evaluator->cx);
    *value = vector_constant(PHYSICAL_INT64, &true_value);
    if (variant == CATCH_AS_TRUE)
        return true;
    *value = vector_null(physical);
    return vector_flatten(evaluator->cx, evaluator->arena, value, frame->count, value) &&
           catch_run(evaluator, node, frame, 0, frame->count, value);
}

static bool check(Call *call, size_t row)
{
    if (is_null_at(call, 1, row)) {
        vector_set(&call->result, row, value_at(call, 0, row));
        return true;
    }
    String error = text_at(call, 1, row);
    char sqlstate[SQLSTATE_LENGTH + 1] = SQLSTATE_BAD_DATA;
    if (error.length < SQLSTATE_LENGTH || memcmp(error.data, sqlstate, 2) != 0)
        return reject(call->cx, sqlstate, "%.*s", EXCERPT(error));
    memcpy(sqlstate, error.data, SQLSTATE_LENGTH);
    return reject(call->cx, sqlstate, "%.*s", (int)error.length - SQLSTATE_LENGTH, error.data + SQLSTATE_LENGTH);
}

enum {
    CATCHING = FUNCTION_CATCHES | FUNCTION_SEES_NULLS
};

static const Function functions[] = {
    {"TRY", "any -> first", .flags = CATCHING | FUNCTION_GIVES_NULL,
     .doc = "The value, or NULL where it raises a data error.", .aliases = "$TRY", .variant = CATCH_AS_NULL},
    {"$ERROR", "any -> text", .flags = CATCHING | FUNCTION_GIVES_NULL, .variant = CATCH_AS_TEXT},
    /* A filter that may be applied early: if any row of a batch fails, it lets them all through. */
    {"$ATTEMPT", "boolean -> boolean", .flags = CATCHING, .variant = CATCH_AS_TRUE},
    {"$CHECK", "any, text -> first", check, FUNCTION_FAILS | FUNCTION_SEES_NULLS},
};

const Family catching_family = {"Conditions", SCALARS(functions)};
