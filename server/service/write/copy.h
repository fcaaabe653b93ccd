/* copy.h: the handlers of COPY FROM and COPY TO (docs/loading.md). */
#pragma once
#include "service/statement.h"

bool run_copy_from(Statement *statement);
bool run_copy_to(Statement *statement);
