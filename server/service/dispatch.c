#include "service/dispatch.h"

const Dispatch dispatch_table[STATEMENT_KIND_COUNT] = {
    [STATEMENT_QUERY] = {NULL, RIGHT_READ, EFFECT_READS},
};
