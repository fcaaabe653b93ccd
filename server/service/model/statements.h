/* statements.h: the handlers of the statements about models, indexes, builds and advice. */
#pragma once
#include "catalog/model/model.h"
#include "service/statement.h"

bool run_create_model(Statement *statement);
bool run_alter_model(Statement *statement);
bool run_drop_model(Statement *statement);
bool run_show_create_model(Statement *statement);

bool run_create_index(Statement *statement); /* of either kind */
bool run_create_aggregate_group(Statement *statement);
bool run_drop_index(Statement *statement);
bool run_drop_aggregate_group(Statement *statement);

bool run_build_statement(Statement *statement); /* BUILD, REFRESH, MERGE SEGMENTS and DROP SEGMENTS */
bool run_cancel_job(Statement *statement);
bool run_accelerate(Statement *statement);
bool run_recommend(Statement *statement);
bool run_verify_query(Statement *statement);
bool run_verify_model(Statement *statement);
bool run_verify_history(Statement *statement);

/* A model's definition and sizes tell of its tables' contents. */
bool statement_sees_model(const Statement *statement, const Model *model);

/* Those of the project that the caller may see. A failure is left in the context. */
ModelList statement_models(Statement *statement);
/* The model of that name, if the caller may see it. Otherwise NULL, with 42704 unless it may be absent. */
const Model *statement_find_model(Statement *statement, AstPath path, bool may_be_absent);

/* Puts the model, without the fields that it no longer uses. */
MUST_USE bool statement_put_model(Statement *statement, Model *model);
