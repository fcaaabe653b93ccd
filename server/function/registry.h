/* registry.h: the families of built-in functions. A family is one file, which ends with its table. */
#pragma once
#include "function/aggregate.h"

typedef struct Family {
    const char *title; /* its heading in the reference; families that share one stand together */
    const Function *scalars;
    size_t scalar_count;
    const AggregateFunction *aggregates;
    size_t aggregate_count;
} Family;

#define SCALARS(table) .scalars = (table), .scalar_count = COUNT_OF(table)
#define AGGREGATES(table) .aggregates = (table), .aggregate_count = COUNT_OF(table)

/* Of two overloads that fit equally well, the earlier is taken. */
extern const Family *const function_families[];
extern const size_t function_family_count;
