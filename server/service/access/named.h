/* named.h: finds, starts and drops the objects that a statement about access names. */
#pragma once
#include "service/statement.h"

/* These record 42704. Users and groups share their names. */
MUST_USE const Object *find_named(Statement *statement, ObjectKind kind, ObjectId parent, AstName name);
MUST_USE const Object *find_principal(Statement *statement, const AstPrincipal *principal);

/* The statement's name, which must have one part; NULL text on failure. */
AstName simple_name(Statement *statement);

/* Drops the object that the statement names, minding IF EXISTS. */
MUST_USE bool drop_named(Statement *statement, ObjectKind kind, ObjectId parent);

/* Minds IF NOT EXISTS and OR REPLACE. True if the object is to be put, with the heading filled in; otherwise there is
 * nothing to do, or an error. */
MUST_USE bool begin_named(Statement *statement, ObjectKind kind, ObjectId parent, Object *heading);

/* For a caller with ADMINISTRATION: a table or view that is not temporary. */
MUST_USE const Table *find_lasting_table(Statement *statement, AstPath path);
