/* designed.h: builds what has been designed for queries. */
#pragma once
#include "cube/design/design.h"
#include "service/build/jobs.h"

/* For the job that has its project's turn, and had it when the design's snapshot was taken. Brings the automatic
 * models of the indexes up to date, and puts them with the drafts in the transaction, for the caller to commit. */
MUST_USE bool build_design(Context *cx, Transaction *transaction, const Design *design, DesignedIndexes indexes,
                           Job *job);
