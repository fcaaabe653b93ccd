/* arithmetic_type.h: the types that the operators give for two exact numbers. docs/expressions.md has the rules. */
#pragma once
#include "function/signature.h"

bool bind_integers(Binding *binding);
bool bind_decimal_sum(Binding *binding);
bool bind_decimal_product(Binding *binding);
bool bind_decimal_quotient(Binding *binding);
bool bind_decimal_remainder(Binding *binding);
