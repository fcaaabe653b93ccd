/* source_statement.h: a source's SQL, with what it takes for granted about the source's tables. */
#pragma once
#include "plan/rel.h"
#include "source/remote/remote.h"

/* `sql` was written from the remote plan. If it is NULL, or on a failure, so is the result's. */
RemoteStatement source_statement(Context *cx, const RelRemote *remote, const char *sql);
