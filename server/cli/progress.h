/* progress.h: a bar on standard error while a statement builds indexes. A thread with a link of its own watches the
 * server's jobs. It is only a comfort: its failures are not reported. */
#pragma once
#include "cli/connection.h"

typedef struct Progress Progress;

/* NULL unless the statement builds and standard error is a terminal. It lives in cx. */
Progress *progress_start(Context *cx, const Link *link, String statement);

/* Erases the bar. Accepts NULL. */
void progress_stop(Progress *progress);
