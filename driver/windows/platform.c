#include "driver/windows/desktop.h"
#include <bcrypt.h>
#include <odbcinst.h>

const WCHAR *wide_text(const char *text, Bytes *memory)
{
    bytes_clear(memory);
    text_encode((String){text, strlen(text) + 1}, true, memory);
    return memory->failed ? L"" : (const WCHAR *)memory->data;
}

unsigned platform_process_generation(void)
{
    return 0;
}

bool platform_random(void *bytes, size_t count)
{
    return BCryptGenRandom(NULL, bytes, (ULONG)count, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

bool platform_narrow_to_utf8(String narrow, Bytes *out)
{
    if (narrow.length == 0)
        return true;
    Bytes wide = {0};
    WCHAR *units = (WCHAR *)bytes_reserve(&wide, narrow.length * sizeof(WCHAR));
    int count = units ? MultiByteToWideChar(CP_ACP, MB_ERR_INVALID_CHARS, narrow.data, (int)narrow.length, units,
                                            (int)narrow.length)
                      : 0;
    bool valid = !units || (count > 0 && text_decode(units, (size_t)count, true, out));
    out->failed |= wide.failed;
    bytes_free(&wide);
    return valid;
}

bool platform_utf8_to_narrow(String text, Bytes *out)
{
    if (GetACP() == CP_UTF8 || text.length == 0) {
        bytes_append(out, text.data, text.length);
        return true;
    }
    Bytes wide = {0};
    BOOL replaced = FALSE;
    text_encode(text, true, &wide);
    size_t room = 2 * wide.length; /* four bytes a unit, as GB18030 may need */
    char *target = wide.failed ? NULL : bytes_reserve(out, room);
    if (target)
        out->length +=
            (size_t)WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, (const WCHAR *)wide.data,
                                        (int)(wide.length / sizeof(WCHAR)), target, (int)room, NULL, &replaced);
    out->failed |= wide.failed;
    bytes_free(&wide);
    return !replaced;
}

void platform_read_dsn(const char *dsn, const char *key, Bytes *out)
{
    WCHAR value[DSN_VALUE_SIZE] = L"";
    Bytes section = {0}, entry = {0};
    SQLGetPrivateProfileStringW(wide_text(dsn, &section), wide_text(key, &entry), L"", value, DSN_VALUE_SIZE,
                                L"ODBC.INI");
    text_decode(value, wcslen(value), true, out);
    bytes_free(&section);
    bytes_free(&entry);
}

FILE *platform_temporary_file(void)
{
    WCHAR directory[MAX_PATH + 1], path[MAX_PATH];
    if (!GetTempPathW(COUNT_OF(directory), directory) || !GetTempFileNameW(directory, L"ash", 0, path))
        return NULL;
    return _wfopen(path, L"w+bTDN"); /* temporary, deleted on close, not inherited */
}

FILE *platform_open_for_append(const char *path)
{
    Bytes memory = {0};
    FILE *file = _wfopen(wide_text(path, &memory), L"aN");
    bytes_free(&memory);
    return file;
}

bool platform_prompt(SQLHWND window, Options *options)
{
    return dialog_run(window, options, DIALOG_CONNECT);
}
