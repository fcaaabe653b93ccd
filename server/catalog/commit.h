/* commit.h: the one commit point. Commits are put in order under a lock, each on top of the one before. Whoever finds
 * the log free then writes all that are queued with one sync, and makes them visible together. */
#pragma once
#include "catalog/database_state.h"

typedef struct Commit {
    /* Runs under the lock. The draft is a copy of `head`, with the new commit's number. */
    bool (*build)(Context *cx, const Snapshot *head, Snapshot *draft, void *argument);
    void *argument;
    const Snapshot *view;   /* waits while another has the turn on a table that this has touched; may be NULL */
    const Turn *turn;       /* the committer's own; may be NULL */
    Relocation *relocation; /* of a merge */
    bool is_lazy;           /* nothing depends on it, so it is left to be written with the next commit */
} Commit;

MUST_USE bool commit_run(Context *cx, Database *database, const Commit *commit);

/* Waits until all commits so far are durable and visible. */
MUST_USE bool commit_flush(Context *cx, Database *database);

/* If a bucket left a group's fate unknown: finds it out, and publishes the group or drops it. */
MUST_USE bool commit_decide(Context *cx, Database *database);

/* Publishes, on a follower, what the writer has committed. */
void commit_follow(Database *database, const Snapshot *snapshot);

/* Ends the log's file at the latest durable commit, whose snapshot it returns, released with cx. */
MUST_USE const Snapshot *commit_rotate_log(Context *cx, Database *database);

MUST_USE bool turn_take(Context *cx, Database *database, Turn *turn, ObjectId table);
void turn_end(Database *database, Turn *turn);
