/* inlining.h: moving a projection's expressions into the node that reads them. */
#pragma once
#include "optimizer/substitute.h"

/* Whether the reader's expressions can take the projection's in place of its columns:
 *   (1) none that it reads is volatile, since each use would give another value, and
 *   (2) the copies add little, since nested projections could otherwise double in size at each level. */
bool can_inline(Context *cx, const Rel *reader, const Rel *project);
/* The reader, with simplified expressions, over the input of the projection that was its input. */
const Rel *inline_input(Context *cx, const Rel *reader);
