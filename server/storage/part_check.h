/* part_check.h: whether a part's structures agree with each other. A checksum shows only that the bytes are those that
 * were written; these show that readers, which trust every count and bound, stay within them. */
#pragma once
#include "storage/part_format.h"

/* The directory lies within the part's `size` bytes. */
bool part_directory_is_sound(const PartHeader *header, size_t size);

/* After the above. One pass over the packed values, at the speed of a filter. */
bool part_chunk_is_sound(const PartHeader *header, const ColumnHeader *column);
