/* Prints docs/functions.md from the registry. */
#include <stdio.h>

#include "expr/lookup.h"

typedef struct Entry {
    const char *name, *signature, *doc, *aliases, *syntax;
} Entry;

static Entry entry_at(const Family *family, size_t index)
{
    if (index < family->scalar_count) {
        const Function *function = &family->scalars[index];
        return (Entry){function->name, function->signature, function->doc, function->aliases, function->syntax};
    }
    const AggregateFunction *function = &family->aggregates[index - family->scalar_count];
    return (Entry){function->name, function->signature, function->doc, function->aliases};
}

static void print_in_cell(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fputs(text[i] == '|' ? "\\|" : (char[]){text[i], '\0'}, stdout);
}

static bool is_operator(Entry entry)
{
    return entry.syntax && strchr("$-", entry.syntax[0]);
}

static void print_operands(const char *syntax, const char *parameters)
{
    for (; *syntax; syntax++) {
        size_t length = *syntax == '$' ? strcspn(parameters, ", ") : 1;
        print_in_cell(*syntax == '$' ? parameters : syntax, length);
        if (*syntax == '$') {
            parameters += length + strlen(", ");
            syntax++;
        }
    }
}

static void print_form(Entry entry)
{
    const char *arrow = strstr(entry.signature, "-> ");
    if (is_operator(entry)) {
        printf("`");
        print_operands(entry.syntax, entry.signature);
    } else {
        printf("`%s(%.*s)", entry.name, (int)MAX(arrow - entry.signature - 1, 0), entry.signature);
    }
    printf("` → %s", arrow + strlen("-> "));
}

/* The overloads that follow a described one, and have no description, share its row. */
static void print_family(const Family *family)
{
    size_t count = family->scalar_count + family->aggregate_count;
    for (size_t i = 0; i < count; i++) {
        Entry entry = entry_at(family, i);
        if (!entry.doc)
            continue;
        printf("| ");
        print_form(entry);
        for (; i + 1 < count && !entry_at(family, i + 1).doc && strcmp(entry_at(family, i + 1).name, entry.name) == 0;
             i++) {
            printf("<br>");
            print_form(entry_at(family, i + 1));
        }
        printf(" | ");
        print_in_cell(entry.doc, strlen(entry.doc));
        printf(" | %s |\n", entry.aliases ? entry.aliases : "");
    }
}

static bool has_title(size_t family, const char *title)
{
    return builtin_family(family)->title && strcmp(builtin_family(family)->title, title) == 0;
}

int main(void)
{
    puts("# Functions\n\n"
         "<!-- Generated from the registry: make function-reference -->\n\n"
         "A function gives NULL if an argument is NULL, and an aggregate skips such rows, unless it says otherwise. "
         "Over no\n"
         "rows, counts are 0 and other aggregates NULL. In a signature, `?` marks an optional argument and `...` one "
         "that\n"
         "repeats. [Expressions](expressions.md) explains the words for types, and how arguments are converted.");
    for (size_t first = 0; builtin_family(first); first++) {
        const char *title = builtin_family(first)->title;
        size_t earlier = 0;
        while (title && !has_title(earlier, title))
            earlier++;
        if (!title || earlier < first)
            continue;
        printf("\n## %s\n\n| Form | Meaning | Other names |\n|---|---|---|\n", title);
        for (size_t i = first; builtin_family(i); i++)
            if (has_title(i, title))
                print_family(builtin_family(i));
    }
    return ferror(stdout) != 0;
}
