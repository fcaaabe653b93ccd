/* explain.h: what EXPLAIN says of a hit, and of a miss. */
#pragma once
#include "cube/choice.h"
#include "cube/cube.h"

const char *explain_choice(Context *cx, const Choice *choice);

/* Sets the outcome's reason and cure. */
MUST_USE bool explain_miss(Context *cx, const IndexSearch *search, const Star *star, const Miss *miss,
                           IndexOutcome *outcome);

/* ACCELERATE for a query's text, without its comments and line breaks, and with these constants for its markers. */
const char *accelerate_statement(Context *cx, String query, ExprList parameters);
