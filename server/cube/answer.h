/* answer.h: the plan that answers a star from the chosen index. rollup.h has its shape. */
#pragma once
#include "cube/choice.h"

/* Has the star's columns. `note` is for the index's scan, and may be NULL. */
const Rel *answer_plan(Context *cx, const Choice *choice, const char *note);
