/* dispatch.h: for each kind of statement, its handler, the right that it needs and what it may do. */
#pragma once
#include "service/statement.h"

typedef enum Effect {
    EFFECT_READS,
    EFFECT_SESSION, /* changes the connection's state or ends its transaction, by itself */
    /* Changes the rows of the table that it names. The service begins the statement, undoes it if the handler fails,
     * and in autocommit commits it. After a conflict it takes the table's turn and calls the handler again. */
    EFFECT_WRITES,
    /* Changes the catalog, and is audited. The service commits what was open, begins the statement, and commits or
     * rolls back after it. After a conflict it calls the handler again. */
    EFFECT_DEFINES,
    EFFECT_BUILDS /* the same, but called once, so it may commit on the way. Query mode refuses it */
} Effect;

typedef struct Dispatch {
    StatementHandler handler;
    Right right;
    Effect effect;
} Dispatch;

extern const Dispatch dispatch_table[STATEMENT_KIND_COUNT];
