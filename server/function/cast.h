/* cast.h: the kernels that convert values from one type to another. */
#pragma once
#include "function/function.h"

/* For types that cast_exists admits, the first not being TYPE_NULL. The call's mode says how strict it is. */
const Function *cast_function(Type from, Type to);
