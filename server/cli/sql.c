#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "shared/utf8.h"
#include "source/text/csv.h"

enum {
    READ_BYTES = 64 << 10
};

static String read_script(Context *cx, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    Buffer text = {0};
    while (file && !feof(file) && !ferror(file) && buffer_reserve(cx, &text, READ_BYTES))
        text.length += fread(text.data + text.length, 1, READ_BYTES, file);
    if (!file || ferror(file))
        context_record_error(cx, (Span){0}, SQLSTATE_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    size_t length = text.length;
    const char *script = buffer_finish_text(cx, &text);
    return script ? utf8_without_byte_order_mark((String){script, length}) : (String){0};
}

/* Checked first, so that none of such a script is run. */
static bool require_utf8(Context *cx, String script, const char *name)
{
    String valid = {script.data, utf8_valid_length(script)};
    return valid.length == script.length ||
           reject(cx, SQLSTATE_BAD_ENCODING,
                  "%s, line %zu: the text is not UTF-8. Save it so, or convert it with iconv", name,
                  count_byte(valid, '\n') + 1);
}

static bool run_file(Context *cx, Console *console, const char *path)
{
    String script = read_script(cx, path);
    bool is_input = strcmp(path, "-") == 0;
    return script.data && require_utf8(cx, script, is_input ? "standard input" : path) &&
           console_run(console, script, (Origin){is_input ? NULL : path, 1});
}

static bool run_all(Context *cx, Console *console, TextList texts, char **paths, int path_count)
{
    if (texts.count == 0 && path_count == 0)
        return isatty(STDIN_FILENO) ? console_prompt(cx, console) : run_file(cx, console, "-");
    for (size_t i = 0; i < texts.count; i++)
        if (!console_run(console, string_of(texts.items[i]), (Origin){.line = 1}))
            return false;
    for (int i = 0; i < path_count; i++)
        if (!run_file(cx, console, paths[i]))
            return false;
    return true;
}

static bool take_option(Context *cx, Console *console, TextList *texts, int option)
{
    switch (option) {
    case 'c':
        return list_push(cx, texts, optarg);
    case 'f':
        if (output_format_find(optarg, &console->printer.format))
            return true;
        fprintf(stderr, "ashlar: there is no format \"%s\"\n", optarg);
        return false;
    case 'r':
        console->printer.has_raw_text = true;
        return true;
    case 't':
        console->shows_timing = true;
        return true;
    default:
        return link_take_option(&console->link, option, optarg);
    }
}

int sql_command(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"raw-text", no_argument, NULL, 'r'},
                                            {"timing", no_argument, NULL, 't'},
                                            LOGIN_OPTIONS,
                                            {0}};
    Context cx;
    context_init(&cx, NULL);
    Console console = {0};
    TextList texts = {0};
    int option;
    do
        option = getopt_long(argc, argv, "c:h", options, NULL);
    while (take_option(&cx, &console, &texts, option));
    if (option != -1) {
        context_free(&cx);
        return command_usage(argv[0], option);
    }
    bool is_done = link_open(&cx, &console.link) && run_all(&cx, &console, texts, argv + optind, argc - optind);
    return command_finish(&cx) == EXIT_SUCCESS && is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
