/* upkeep.h: keeps parts few and the log short. One thread does the large merges and the checkpoints; small merges
 * fall to whoever commits, which slows a writer down rather than letting its parts pile up. */
#pragma once
#include "catalog/database_state.h"

MUST_USE bool upkeep_start(Context *cx, Database *database);
void upkeep_stop(Database *database);

/* The commit stands whatever happens here: a failure is only reported. */
void upkeep_after_commit(Database *database, DefinitionList touched);
