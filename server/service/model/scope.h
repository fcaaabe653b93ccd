/* scope.h: binds the expressions of a statement about a model, and turns them into the model's own. */
#pragma once
#include "cube/join_match.h"
#include "plan/binder.h"
#include "service/statement.h"

typedef struct ModelScope {
    Statement *statement;
    Model *model;
    Scope *names;
    Star star;
    JoinMatch match;
} ModelScope;

/* Gives a new model its tables and joins. */
MUST_USE bool model_scope_define(Statement *statement, Model *model, const AstTable *from, ModelScope *scope);

/* For a copy of a model that exists. */
MUST_USE bool model_scope_open(Statement *statement, Model *model, ModelScope *scope);

/* The name of a dimension stands for its expression. */
MUST_USE const Expr *model_bind_value(ModelScope *scope, const AstExpr *ast);
MUST_USE bool model_bind_filter(ModelScope *scope, const AstExpr *ast, ExprList *conjuncts);
MUST_USE bool model_bind_call(ModelScope *scope, const AstExpr *ast, AggregateCall *call);

/* A measure by its name or its call; -1 if the model has no such measure. A failure is left in the context. */
ptrdiff_t model_find_measure(ModelScope *scope, const AstExpr *ast);
