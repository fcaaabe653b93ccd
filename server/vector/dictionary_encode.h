/* dictionary_encode.h: finds the distinct strings of a column held in memory. */
#pragma once
#include "vector/vector.h"

/* Turns a flat text vector of any length into a dictionary vector in cx, unless it has too many distinct values. */
MUST_USE bool dictionary_encode(Context *cx, Vector *text, size_t count);
