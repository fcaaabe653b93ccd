/* dictionary_answer.h: answers a star that only asks which values one text column has, as a filter list does, from the
 * dictionaries of the table's parts. A part that has deleted rows, or no dictionary, is scanned. */
#pragma once
#include "cube/star.h"

/* A plan with the star's columns, or star->root if the dictionaries cannot help. */
const Rel *answer_from_dictionaries(Context *cx, const Star *star);
