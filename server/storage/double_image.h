/* double_image.h: doubles as integers that keep their order, in the three forms that part_format.h names. */
#pragma once
#include "storage/part_format.h"

enum {
    DOUBLE_MAX_EXPONENT = 18 /* of FORM_DECIMAL */
};

/* Picks the narrowest form that gives back every value that is not NULL. `nulls` may be NULL. */
void double_form_choose(const double *values, const uint8_t *nulls, size_t count, ColumnHeader *column);

void doubles_to_images(const ColumnHeader *column, const double *values, size_t count, int64_t *images);

/* In place: `values` holds images on the way in. */
void doubles_from_images(const ColumnHeader *column, void *values, size_t count);
