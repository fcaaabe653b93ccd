/* settings.h: SET, RESET and SHOW, for what lasts as long as a connection. */
#pragma once
#include "service/statement.h"

bool run_set(Statement *statement);
bool run_reset(Statement *statement);
bool run_show(Statement *statement);
