/* sort_prefix.h: packs the leading keys of a sort, as many as have small ranges, into one word that orders as they do.
 */
#pragma once
#include "vector/radix_sort.h"

/* Takes new entries, and sets their words and `packed_keys`. */
MUST_USE bool sort_pack_prefix(Context *cx, const Vector *columns, SortOrder order, SortEntries *entries);
