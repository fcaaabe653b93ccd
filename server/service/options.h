/* options.h: checks that the handlers of statements with a list of options share. Each failure is 22023, and none
 * repeats a value, which could be a secret. */
#pragma once
#include "sql/statement.h"

/* Unless it is fit, fails with "option NAME takes WHAT". */
MUST_USE bool option_expect(Context *cx, const AstOption *option, bool is_fit, const char *what);

/* Fails if an earlier option has the name of this one. */
MUST_USE bool option_check_once(Context *cx, AstOptionList options, size_t place);

/* For a rule that is about several options. */
MUST_USE bool options_require(Context *cx, bool holds, const char *message);
