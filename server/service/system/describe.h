/* describe.h: DESCRIBE, which lists the columns of one table, view or system view. */
#pragma once
#include "service/statement.h"

bool run_describe(Statement *statement);
