/* coercion.h: which types convert to which, and what they have in common. */
#pragma once
#include "shared/types.h"

typedef enum CastMode {
    CAST_EXPLICIT, /* cuts text that is too long, and a TIMESTAMP to its DATE */
    CAST_ASSIGN,   /* refuses both */
    CAST_TRY,      /* as CAST_EXPLICIT, with NULL for an error */
    CAST_COMPARE   /* a DECIMAL that does not fit becomes one that is beyond all others */
} CastMode;

/* The type that holds both, as for CASE, UNION and VALUES. False, recording nothing, if there is none. */
bool type_common(Type a, Type b, Type *common);

/* The DECIMAL that holds every value of an exact numeric type. */
Type type_as_decimal(Type type);

bool cast_exists(Type from, Type to);
bool cast_can_fail(Type from, Type to, CastMode mode);
/* Whether it never fails, and keeps distinct values distinct and in order. */
bool cast_is_lossless(Type from, Type to);
/* Whether the values' bits stay as they are. */
bool cast_is_free(Type from, Type to);
