#include "catalog/commit.h"

#include "base/clock.h"
#include "catalog/bucket/bucket.h"
#include "catalog/record.h"

enum {
    TURN_POLL_MICROS = 20 * MICROS_PER_MILLI,
    LARGEST_KEPT_FRAME = 1 << 20
};

struct Waiter {
    Context *cx; /* gets the error, if its group fails */
    bool is_done;
    Waiter *next;
};

static void finish_waiters(Waiter *waiter, const Context *outcome)
{
    for (; waiter; waiter = waiter->next) {
        context_take_error(waiter->cx, outcome);
        waiter->is_done = true;
    }
}

static void publish(Database *database, const Snapshot *snapshot, Relocation *relocation)
{
    pthread_mutex_lock(&database->published_lock);
    const Snapshot *old_snapshot = database->published;
    Relocation *old_relocation = database->published_relocation;
    database->published = snapshot_retain(snapshot);
    database->published_relocation = relocation_retain(relocation);
    pthread_mutex_unlock(&database->published_lock);
    snapshot_release(old_snapshot);
    relocation_release(old_relocation);
}

static void return_to_published(Database *database)
{
    Commits *commits = &database->commits;
    snapshot_release(commits->head);
    commits->head = snapshot_retain(database->published);
    for (Relocation *lost = database->published_relocation; (lost = atomic_load(&lost->next));)
        atomic_store(&lost->is_void, true);
}

/* The commits that were queued meanwhile were built on the failed ones, so they fail too. */
static void abandon_unwritten(Database *database, const Context *outcome)
{
    Commits *commits = &database->commits;
    finish_waiters(commits->waiters, outcome);
    commits->waiters = NULL;
    commits->queued.length = 0;
    if (!commits->undecided)
        return_to_published(database);
}

static bool settle_log(Context *cx, Commits *commits)
{
    if (!commit_log_settle(cx, &commits->log))
        return false;
    snapshot_release(commits->in_doubt);
    commits->in_doubt = NULL;
    return true;
}

static bool append_to_file(Context *cx, Database *database, const Snapshot *group)
{
    Commits *commits = &database->commits;
    bool written = settle_log(cx, commits) &&
                   commit_log_append(cx, &commits->log, database->published->commit + 1, &commits->writing);
    if (commits->log.is_in_doubt && !commits->in_doubt)
        commits->in_doubt = snapshot_retain(group);
    return written;
}

/* Without the lock, but as the one thread that has the log. */
static bool write_and_publish(Context *cx, Database *database, const Snapshot *group, Relocation *relocation,
                              bool *is_undecided)
{
    Commits *commits = &database->commits;
    bool written = database->bucket ? bucket_append(cx, database->bucket, group->commit,
                                                    commit_log_frame_contents(&commits->writing), is_undecided)
                                    : append_to_file(cx, database, group);
    if (written) {
        commits->logged_bytes += commits->writing.length;
        publish(database, group, relocation);
    }
    commits->writing.length = 0;
    if (commits->writing.capacity > LARGEST_KEPT_FRAME)
        buffer_free(&commits->writing);
    return written;
}

/* Followers may be serving the group already, so it cannot be taken back as one in a file is. */
static void finish_undecided(Waiter *waiters, const Context *cause)
{
    Context cx;
    context_init(&cx, NULL);
    context_record_error(&cx, (Span){0}, SQLSTATE_OUTCOME_UNKNOWN, "the commit may or may not have taken effect: %s",
                         cause->error.message);
    finish_waiters(waiters, &cx);
}

static void write_group(Database *database)
{
    Commits *commits = &database->commits;
    Buffer spare = commits->writing;
    commits->writing = commits->queued;
    commits->queued = spare;
    Waiter *waiters = commits->waiters;
    commits->waiters = NULL;
    const Snapshot *group = snapshot_retain(commits->head);
    Relocation *relocation = relocation_retain(commits->last_relocation);
    commits->is_writing = true;
    pthread_mutex_unlock(&commits->lock);

    Context cx;
    context_init(&cx, NULL);
    bool is_undecided = false;
    bool written = commits->writing.length == 0 || write_and_publish(&cx, database, group, relocation, &is_undecided);
    if (!is_undecided) {
        snapshot_release(group);
        relocation_release(relocation);
    }

    pthread_mutex_lock(&commits->lock);
    commits->is_writing = false;
    if (is_undecided) {
        commits->undecided = group;
        commits->undecided_relocation = relocation;
        finish_undecided(waiters, &cx);
    } else {
        finish_waiters(waiters, &cx);
    }
    if (!written)
        abandon_unwritten(database, &cx);
    context_free(&cx);
    pthread_cond_broadcast(&commits->changed);
}

/* Under the lock. */
static bool decide(Context *cx, Database *database)
{
    Commits *commits = &database->commits;
    while (commits->undecided && commits->is_writing)
        pthread_cond_wait(&commits->changed, &commits->lock);
    if (!commits->undecided)
        return true;
    commits->is_writing = true;
    pthread_mutex_unlock(&commits->lock);
    uint64_t stored;
    bool is_known = bucket_settle(cx, database->bucket, &stored);
    pthread_mutex_lock(&commits->lock);
    commits->is_writing = false;
    pthread_cond_broadcast(&commits->changed);
    if (!is_known)
        return false;
    if (stored == commits->undecided->commit)
        publish(database, commits->undecided, commits->undecided_relocation);
    return_to_published(database);
    snapshot_release(commits->undecided);
    relocation_release(commits->undecided_relocation);
    commits->undecided = NULL;
    commits->undecided_relocation = NULL;
    return true;
}

bool commit_decide(Context *cx, Database *database)
{
    pthread_mutex_lock(&database->commits.lock);
    bool is_decided = decide(cx, database);
    pthread_mutex_unlock(&database->commits.lock);
    return is_decided;
}

void commit_follow(Database *database, const Snapshot *snapshot)
{
    pthread_mutex_lock(&database->commits.lock);
    publish(database, snapshot, database->commits.last_relocation);
    return_to_published(database);
    pthread_mutex_unlock(&database->commits.lock);
}

/* Under the lock. It cannot be cancelled: the commit may already be on its way to the disk. */
static bool wait_until_durable(Context *cx, Database *database)
{
    Commits *commits = &database->commits;
    Waiter waiter = {cx, false, commits->waiters};
    commits->waiters = &waiter;
    while (!waiter.is_done) {
        if (commits->is_writing)
            pthread_cond_wait(&commits->changed, &commits->lock);
        else
            write_group(database);
    }
    return !failed(cx); /* NOLINT(clang-analyzer-core.StackAddressEscape): a finished waiter is off the list */
}

static bool queue_record(Context *cx, Database *database, Snapshot *draft)
{
    Commits *commits = &database->commits;
    size_t start = commits->queued.length;
    DefinitionList touched = {0};
    if (!snapshot_touched(cx, draft, &touched) || (start == 0 && !commit_log_start_frame(cx, &commits->queued)))
        return false;
    Encoder out = {cx, &commits->queued};
    encode_number(&out, draft->commit);
    encode_number(&out, atomic_load(&database->last_id));
    encode_number(&out, touched.count);
    for (size_t i = 0; i < touched.count; i++) {
        ObjectId id = touched.items[i]->object.id;
        Entry *after = snapshot_entry(draft, id);
        if (after)
            after->logged_at = draft->commit;
        encode_number(&out, id);
        record_encode(&out, snapshot_entry(commits->head, id), after);
    }
    if (failed(cx))
        commits->queued.length = start;
    return !failed(cx);
}

static void add_relocation(Commits *commits, Relocation *relocation)
{
    relocation->commit = commits->head->commit;
    atomic_store(&commits->last_relocation->next, relocation_retain(relocation));
    relocation_release(commits->last_relocation);
    commits->last_relocation = relocation_retain(relocation);
}

static bool enqueue(Context *cx, Database *database, const Commit *commit)
{
    Commits *commits = &database->commits;
    Snapshot *draft = draft_new(cx, commits->head);
    if (!draft)
        return false;
    draft->commit++;
    if (!commit->build(cx, commits->head, draft, commit->argument) || !queue_record(cx, database, draft))
        return false;
    draft_forget_touched(draft);
    snapshot_release(commits->head);
    commits->head = snapshot_retain(draft);
    if (commit->relocation)
        add_relocation(commits, commit->relocation);
    return true;
}

/* Under the lock. */
static bool wait_a_little(Context *cx, Commits *commits)
{
    int64_t until = clock_monotonic() + TURN_POLL_MICROS;
    struct timespec deadline = clock_timespec(until);
    pthread_cond_clockwait(&commits->changed, &commits->lock, CLOCK_MONOTONIC, &deadline);
    return context_check(cx);
}

/* One that has a turn never waits for another's, so there is no deadlock. */
static bool must_wait_for_turn(const Commits *commits, const Commit *commit)
{
    if (!commit->view || (commit->turn && commit->turn->table))
        return false;
    for (const Turn *turn = commits->turns; turn; turn = turn->next)
        if (snapshot_has_touched(commit->view, turn->table))
            return true;
    return false;
}

bool commit_run(Context *cx, Database *database, const Commit *commit)
{
    if (!database_check_writable(cx, database))
        return false;
    Commits *commits = &database->commits;
    pthread_mutex_lock(&commits->lock);
    bool sound = true;
    while (sound && (commits->undecided || must_wait_for_turn(commits, commit)))
        sound = commits->undecided ? decide(cx, database) : wait_a_little(cx, commits);
    sound = sound && enqueue(cx, database, commit) && (commit->is_lazy || wait_until_durable(cx, database));
    pthread_mutex_unlock(&commits->lock);
    return sound;
}

bool commit_flush(Context *cx, Database *database)
{
    pthread_mutex_lock(&database->commits.lock);
    bool flushed = wait_until_durable(cx, database);
    pthread_mutex_unlock(&database->commits.lock);
    return flushed;
}

const Snapshot *commit_rotate_log(Context *cx, Database *database)
{
    Commits *commits = &database->commits;
    pthread_mutex_lock(&commits->lock);
    while (commits->is_writing)
        pthread_cond_wait(&commits->changed, &commits->lock);
    const Snapshot *snapshot = settle_log(cx, commits) ? database_snapshot(cx, database) : NULL;
    if (snapshot)
        commit_log_close(&commits->log);
    pthread_mutex_unlock(&commits->lock);
    return snapshot;
}

static bool turn_is_taken(const Commits *commits, ObjectId table)
{
    const Turn *turn = commits->turns;
    while (turn && turn->table != table)
        turn = turn->next;
    return turn;
}

bool turn_take(Context *cx, Database *database, Turn *turn, ObjectId table)
{
    turn_end(database, turn);
    Commits *commits = &database->commits;
    pthread_mutex_lock(&commits->lock);
    bool sound = true;
    while (sound && turn_is_taken(commits, table))
        sound = wait_a_little(cx, commits);
    if (sound && table) {
        *turn = (Turn){table, commits->turns};
        commits->turns = turn;
    }
    sound = sound && wait_until_durable(cx, database);
    pthread_mutex_unlock(&commits->lock);
    return sound;
}

void turn_end(Database *database, Turn *turn)
{
    if (!turn->table)
        return;
    Commits *commits = &database->commits;
    pthread_mutex_lock(&commits->lock);
    Turn **link = &commits->turns;
    while (*link != turn)
        link = &(*link)->next;
    *link = turn->next;
    turn->table = 0;
    pthread_cond_broadcast(&commits->changed);
    pthread_mutex_unlock(&commits->lock);
}
