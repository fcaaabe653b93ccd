/* ConfigDSN, through which the ODBC administrator and scripts add, change and remove data sources. */
#include "driver/windows/controls.h"
#include "driver/windows/desktop.h"
#include <odbcinst.h>

typedef struct Setup {
    Options options;
    Bytes driver;
    Bytes old_name; /* empty for a new data source */
    Bytes wide[3];
} Setup;

static BOOL report(DWORD code, const WCHAR *message)
{
    SQLPostInstallerErrorW(code, message);
    return FALSE;
}

/* The attributes are KEY=value strings one after another, ending with an empty one. */
static void read_attributes(Options *options, const char *attributes, bool wide)
{
    Bytes pair = {0};
    for (size_t length; attributes && (length = text_terminated_length(attributes, wide)) > 0;
         attributes += (length + 1) * (wide ? sizeof(WCHAR) : 1)) {
        pair.length = 0;
        const char *equals =
            text_decode(attributes, length, wide, &pair) && bytes_text(&pair) ? strchr(pair.data, '=') : NULL;
        if (equals)
            options_add(options, (String){pair.data, (size_t)(equals - pair.data)}, string_of(equals + 1));
    }
    options->failed |= pair.failed;
    bytes_free(&pair);
}

/* What is typed as the password serves the Test button only: the registry would hold it in the clear. */
static bool edit(HWND parent, Options *options)
{
    Bytes password = {0};
    bytes_append_text(&password, options_get(options, OPTION_PWD));
    bool accepted = dialog_run(parent, options, DIALOG_SET_UP);
    options_set(options, OPTION_PWD, bytes_view(&password));
    bytes_free(&password);
    return accepted;
}

/* Some versions of Wine record no driver for a data source. */
static bool exists(const char *dsn)
{
    Bytes values = {0};
    platform_read_dsn(dsn, option_key(OPTION_DRIVER), &values);
    platform_read_dsn(dsn, option_key(OPTION_SERVER), &values);
    bool has_values = values.length > 0;
    bytes_free(&values);
    return has_values;
}

static bool keeps_name(Setup *setup)
{
    return lstrcmpiW(wide_text(options_get(&setup->options, OPTION_DSN), &setup->wide[0]),
                     wide_text(setup->old_name.data, &setup->wide[1])) == 0;
}

/* Saving removes any data source of the same name, whatever its driver. */
static bool may_take_name(Setup *setup, HWND parent)
{
    return keeps_name(setup) || !exists(options_get(&setup->options, OPTION_DSN)) ||
           MessageBoxW(parent, L"A data source of this name exists. Replace it?", REPLACE_TITLE,
                       MB_YESNO | MB_ICONWARNING | MB_DEFBUTTON2) == IDYES;
}

static bool edit_until_named(Setup *setup, HWND parent)
{
    while (edit(parent, &setup->options))
        if (may_take_name(setup, parent))
            return true;
    return false;
}

static BOOL save(Setup *setup)
{
    const char *name = options_get(&setup->options, OPTION_DSN);
    const WCHAR *dsn = wide_text(name, &setup->wide[0]);
    if (!SQLWriteDSNToIniW(dsn, wide_text(setup->driver.data, &setup->wide[1])))
        return FALSE;
    for (Option option = OPTION_SERVER; option < OPTION_COUNT; option++) {
        const char *value = setup->options.values[option];
        if (value && !SQLWritePrivateProfileStringW(dsn, wide_text(option_key(option), &setup->wide[1]),
                                                    wide_text(value, &setup->wide[2]), L"ODBC.INI"))
            return FALSE;
    }
    return !setup->old_name.length || keeps_name(setup) ||
           SQLRemoveDSNFromIniW(wide_text(setup->old_name.data, &setup->wide[1]));
}

static BOOL configure(Setup *setup, HWND parent, WORD request)
{
    Options *options = &setup->options;
    if (request != ODBC_ADD_DSN && request != ODBC_CONFIG_DSN && request != ODBC_REMOVE_DSN)
        return report(ODBC_ERROR_INVALID_REQUEST_TYPE, L"there is no such request");
    if (!options_find(options, OPTION_DSN) && !(parent && request == ODBC_ADD_DSN))
        return report(ODBC_ERROR_INVALID_KEYWORD_VALUE, L"the data source has no name");
    if (request == ODBC_REMOVE_DSN)
        return SQLRemoveDSNFromIniW(wide_text(options_get(options, OPTION_DSN), &setup->wide[0]));
    if (request == ODBC_CONFIG_DSN) {
        if (!exists(options_get(options, OPTION_DSN)))
            return report(ODBC_ERROR_INVALID_DSN, L"there is no such data source");
        bytes_append_text(&setup->old_name, options_get(options, OPTION_DSN));
        options_read_dsn(options);
    }
    bool has_names = bytes_text(&setup->driver) && bytes_text(&setup->old_name);
    if (has_names && parent && !edit_until_named(setup, parent))
        return FALSE;
    if (!has_names || options->failed)
        return report(ODBC_ERROR_OUT_OF_MEM, L"out of memory");
    return save(setup);
}

static BOOL run_setup(HWND parent, WORD request, const void *driver, const void *attributes, bool wide)
{
    Setup setup = {0};
    if (!driver)
        return report(ODBC_ERROR_INVALID_NAME, L"the driver has no name");
    text_decode(driver, text_terminated_length(driver, wide), wide, &setup.driver);
    read_attributes(&setup.options, attributes, wide);
    BOOL done = configure(&setup, parent, request);
    options_free(&setup.options);
    bytes_free(&setup.driver);
    bytes_free(&setup.old_name);
    for (size_t i = 0; i < COUNT_OF(setup.wide); i++)
        bytes_free(&setup.wide[i]);
    return done;
}

BOOL INSTAPI ConfigDSN(HWND parent, WORD request, LPCSTR driver, LPCSTR attributes)
{
    return run_setup(parent, request, driver, attributes, false);
}

BOOL INSTAPI ConfigDSNW(HWND parent, WORD request, LPCWSTR driver, LPCWSTR attributes)
{
    return run_setup(parent, request, driver, attributes, true);
}
