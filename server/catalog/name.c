#include "catalog/name.h"

#include <utf8proc.h>

#include "shared/ascii.h"

static int32_t next_upper_case(const char **text)
{
    const unsigned char *bytes = (const unsigned char *)*text;
    int32_t code_point;
    utf8proc_ssize_t length = bytes[0] < 0x80 ? 0 : utf8proc_iterate(bytes, -1, &code_point);
    if (length <= 0)
        return (unsigned char)ascii_upper(*(*text)++);
    *text += length;
    return utf8proc_toupper(code_point);
}

int name_compare_ignoring_case(const char *a, const char *b)
{
    for (;;) {
        int32_t left = next_upper_case(&a), right = next_upper_case(&b);
        if (left != right || left == 0)
            return left - right;
    }
}
