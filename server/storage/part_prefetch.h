/* part_prefetch.h: planning reads the directory of every part of a table. One request after another, that would take a
 * server with an empty cache minutes. */
#pragma once
#include "storage/part.h"

/* Fetches the start of each part that is in object storage and has no copy, many at once. It only saves time, so it
 * gives up at a failure and leaves that for the part's first reader to meet. */
void parts_prefetch(Part *const *parts, size_t count);
