/* sieve.h: one scanner's filters. It takes a stripe down to its surviving rows: deletes, then the blocks' bounds, then
 * tests on packed images in the order that has been paying best, then what only the evaluator can decide. */
#pragma once
#include "storage/scan/row_reader.h"

typedef struct Sieve Sieve;

/* It lives in cx and reports errors to it. */
MUST_USE Sieve *sieve_new(Context *cx, const Scan *scan);

/* Sets up for a part, whose columns are loaded. */
MUST_USE bool sieve_enter(Sieve *sieve, const PartPlan *plan);

/* Fills the selections, and adds to the counters. */
MUST_USE bool sieve_run(Sieve *sieve, const StripeRows *rows, ScanCounters *counters);
