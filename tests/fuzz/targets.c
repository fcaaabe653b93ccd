/* The table of targets, and the process that they run in. */
#include <errno.h>
#include <ftw.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <openssl/evp.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "io/file.h"
#include "shared/calendar.h"
#include "tests/fuzz/fuzz.h"

static const struct {
    const char *name;
    FuzzTarget *run;
} targets[] = {
    {"sql", fuzz_sql},         {"frames", fuzz_frames},
    {"csv", fuzz_csv},         {"json", fuzz_json},
    {"parquet", fuzz_parquet}, {"xlsx", fuzz_xlsx},
    {"avatica", fuzz_avatica}, {"connection_string", fuzz_connection_string},
    {"part", fuzz_part},       {"log", fuzz_log},
};

FuzzTarget *fuzz_target_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    fuzz_abort(__FILE__, __LINE__, "there is a target of that name");
}

void fuzz_abort(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: it is not true that %s\n", file, line, condition);
    abort();
}

/* Statements can name brokers and other servers, and a made-up one must reach nothing. */
static void forbid_sockets(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT_OF(steps), steps};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static char scratch[256];

static void remove_scratch(void)
{
    remove_tree(scratch);
}

const char *fuzz_scratch(void)
{
    return scratch;
}

void fuzz_prepare(void)
{
    forbid_sockets();
    snprintf(scratch, sizeof scratch, "%s/ashlar-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(mkdtemp(scratch) && atexit(remove_scratch) == 0);
    setenv("ODBCSYSINI", scratch, true);
    setenv("ASHLAR_ADMIN_PASSWORD", "fuzz", true);
    log_set_level(LEVEL_ERROR);
}

const char *source_path(Context *cx, const char *path)
{
    return path_join(cx, getenv("srcdir") ? getenv("srcdir") : ".", path);
}

unsigned take_byte(String *input)
{
    if (input->length == 0)
        return 0;
    input->length--;
    return (unsigned char)*input->data++;
}

String take_until(String *input, char separator)
{
    const char *end = memchr(input->data, separator, input->length);
    String taken = {input->data, end ? (size_t)(end - input->data) : input->length};
    *input = (String){input->data + taken.length, input->length - taken.length};
    take_byte(input);
    return taken;
}

Control limited_control(void)
{
    return (Control){.budget.limit = 256 << 20, .deadline = clock_monotonic() + 2 * MICROS_PER_SECOND};
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the libraries' own names are reserved or terse */

/* Nor may one start a program. This replaces the C library's function. */
int posix_spawnp(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[])
{
    (void)child, (void)program, (void)actions, (void)attributes, (void)arguments, (void)environment;
    return EACCES;
}

/* These two replace their libraries' functions: logins are slow on purpose, which would use up a run. */

int EVP_PBE_scrypt(const char *password, size_t length, const unsigned char *salt, size_t salt_length, uint64_t cost,
                   uint64_t block_size, uint64_t lanes, uint64_t memory, unsigned char *key, size_t key_length)
{
    (void)salt, (void)salt_length, (void)cost, (void)block_size, (void)lanes, (void)memory;
    for (size_t i = 0; i < key_length; i++)
        key[i] = i < length ? (unsigned char)password[i] : 0;
    return 1;
}

int usleep(useconds_t micros)
{
    (void)micros;
    return sched_yield();
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
