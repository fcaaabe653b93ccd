/* spark_job.h: one run of Spark's SQL launcher, in a folder of its own. No shell is involved. */
#pragma once
#include "source/remote/connector.h"

/* A new folder that Spark can write to, removed when cx is freed. */
MUST_USE const char *spark_job_directory(Context *cx, const RemoteQuery *query);

/* Runs the statement to its end, or stops it. `output` is what the launcher printed, mapped until cx is freed.
 * `setting` is one more for Spark, as key=value, or NULL. */
MUST_USE bool spark_job_run(Context *cx, const RemoteQuery *query, const char *directory, const char *setting,
                            RemoteStatement statement, String *output);

/* A string literal in Spark's dialect. */
MUST_USE const char *spark_literal(Context *cx, const char *text);
