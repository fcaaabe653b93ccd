/* commands.h: the subcommands of `ashlar`. Each takes the arguments from its own name on, and returns the exit status.
 */
#pragma once
#include <getopt.h>

#include "base/context.h"

enum {
    EXIT_USAGE = 2
};

int serve_command(int argc, char **argv);
int sql_command(int argc, char **argv);
int load_command(int argc, char **argv);
int import_kylin_command(int argc, char **argv);
int backup_command(int argc, char **argv);
int check_command(int argc, char **argv);
int reset_password_command(int argc, char **argv);
int tls_init_command(int argc, char **argv);

/* Prints the subcommand's usage: on standard output if `option` is 'h', and otherwise as an error. Returns the status.
 */
int command_usage(const char *name, int option);

/* Prints the error, if cx holds one, frees cx and returns the status. */
int command_finish(Context *cx);
