/* Finds and stores models on behalf of a statement's caller. */
#include "cube/coverage.h"
#include "cube/design/model_edit.h"
#include "service/model/statements.h"

bool statement_sees_model(const Statement *statement, const Model *model)
{
    for (size_t role = 0; role < model->tables.count; role++)
        if (!statement_sees_all_of(statement, model_table(statement->snapshot, model, role)))
            return false;
    return true;
}

ModelList statement_models(Statement *statement)
{
    ModelList all = {0}, seen = {0};
    if (!project_models(statement->cx, statement->snapshot, statement->project->id, &all))
        return seen;
    for (size_t i = 0; i < all.count; i++)
        if (statement_sees_model(statement, all.items[i]))
            list_push(statement->cx, &seen, all.items[i]);
    return seen;
}

const Model *statement_find_model(Statement *statement, AstPath path, bool may_be_absent)
{
    AstName name = path_last(path);
    const Object *object = snapshot_find(statement->snapshot, OBJECT_MODEL, statement->project->id, name.text);
    const Model *model = object ? model_of(statement->cx, object) : NULL;
    if (model && statement_sees_model(statement, model))
        return model;
    return may_be_absent
               ? NULL
               : fail_at(statement->cx, name.span, SQLSTATE_OBJECT_NOT_FOUND, "model \"%s\" not found", name.text);
}

bool statement_put_model(Statement *statement, Model *model)
{
    model_forget_unused_fields(model);
    return !failed(statement->cx) && transaction_put_model(statement->cx, statement->transaction, model);
}
