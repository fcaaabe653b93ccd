/* part.h: gets made-up parts past their checksums. */
#pragma once
#include "storage/part_format.h"

/* Sets each checksum whose bytes lie within the size. The part need not be aligned. */
void repair_part_checksums(char *bytes, size_t size);
