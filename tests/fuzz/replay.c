/* Runs each file of tests/fuzz/inputs/TARGET through its target, with any compiler. Each one once found a fault. */
#include <stdio.h>

#include "io/file.h"
#include "tests/fuzz/fuzz.h"

static void replay_folder(Context *cx, const char *folder)
{
    TextList names = {0};
    REQUIRE(directory_list(cx, folder, &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(cx, folder, names.items[i]);
        String input;
        REQUIRE(file_map(cx, path, &input));
        fprintf(stderr, "%s\n", path);
        fuzz_target_named(path_name(folder))(input);
    }
}

int main(void)
{
    fuzz_prepare();
    Context cx;
    context_init(&cx, NULL);
    const char *inputs = source_path(&cx, "tests/fuzz/inputs");
    TextList targets = {0};
    REQUIRE(directory_list(&cx, inputs, &targets) && targets.count > 0);
    for (size_t i = 0; i < targets.count; i++)
        replay_folder(&cx, path_join(&cx, inputs, targets.items[i]));
    context_free(&cx);
    return 0;
}
