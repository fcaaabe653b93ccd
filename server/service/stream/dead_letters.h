/* dead_letters.h: the table that takes a stream's bad messages. */
#pragma once
#include "catalog/table_writer.h"
#include "service/statement.h"
#include "source/kafka/kafka.h"

enum {
    DEAD_LETTER_COLUMNS = 6
};

/* Whether its first columns are those of dead letters. More may have been added since a stream took it. */
bool dead_letters_fit(const Table *table);

/* The table of that name, which is created if need be. */
MUST_USE const Table *dead_letters_open(Statement *statement, AstPath name);

MUST_USE TableWriter *dead_letters_writer(Context *cx, Transaction *transaction, const Table *table);
MUST_USE bool dead_letters_add(Context *cx, TableWriter *writer, const char *stream, KafkaMessage message,
                               const char *reason);
