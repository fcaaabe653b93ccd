/* options.h: the options of CREATE STREAM and ALTER STREAM (docs/streams.md). */
#pragma once
#include "service/statement.h"
#include "service/stream/catalog.h"

/* Fills in all of the definition but its ids and its name. `dead_letters` is left alone unless an option names a
 * table. An unknown or unfit option is 22023; the message never repeats a value, which could be a secret. */
MUST_USE bool stream_options_read(Statement *statement, const Table *table, StreamDefinition *stream,
                                  AstPath *dead_letters);

/* Applies ALTER STREAM's options to stored settings. The brokers and the topic stay, since the offsets are theirs. */
MUST_USE bool stream_login_change(Statement *statement, KafkaSettings *kafka);
