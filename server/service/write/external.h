/* external.h: writes to external tables. Each becomes one statement, which the source commits whole or not at all. */
#pragma once
#include "base/buffer.h"
#include "catalog/source.h"
#include "service/write/target.h"

/* The source of the target's table, if it may be sent this INSERT, UPDATE or DELETE. */
MUST_USE const Source *writable_source(Statement *statement, const AstStatement *write, const WriteTarget *target);

/* Gives the bound plan of the rows to insert for one row of parameters. */
typedef const Rel *(*InsertedRows)(Statement *statement, size_t parameter_row, const void *argument);

MUST_USE bool external_insert(Statement *statement, const WriteTarget *target, PositionList positions,
                              InsertedRows bind_rows, const void *argument);

/* `rows` is the bound plan of the rows to change, with a column for each of those assigned. */
MUST_USE bool external_change(Statement *statement, const WriteTarget *target, const Rel *rows);
