/* The dialog that sets up a data source, and that completes a connection string. */
#include "driver/diagnostics.h"
#include "driver/windows/controls.h"
#include "driver/windows/desktop.h"
#include <odbcinst.h>

enum {
    TEXT_SIZE = 1024
};

typedef struct Dialog {
    Options *options;
    DialogPurpose purpose;
} Dialog;

static const struct {
    int control;
    Option option;
} fields[] = {{CONTROL_DSN, OPTION_DSN},
              {CONTROL_SERVER, OPTION_SERVER},
              {CONTROL_PORT, OPTION_PORT},
              {CONTROL_PROJECT, OPTION_PROJECT},
              {CONTROL_UID, OPTION_UID},
              {CONTROL_PWD, OPTION_PWD},
              {CONTROL_SSL, OPTION_SSL},
              {CONTROL_CA_FILE, OPTION_CA_FILE},
              {CONTROL_TIME_ZONE, OPTION_TIME_ZONE},
              {CONTROL_MAX_ROWS, OPTION_MAX_ROWS},
              {CONTROL_QUERY_TIMEOUT, OPTION_QUERY_TIMEOUT}};

static void show_options(HWND window, const Dialog *dialog)
{
    Bytes memory = {0};
    SendDlgItemMessageW(window, CONTROL_SSL, CB_ADDSTRING, 0, (LPARAM)L"on");
    SendDlgItemMessageW(window, CONTROL_SSL, CB_ADDSTRING, 0, (LPARAM)L"off");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        SetDlgItemTextW(window, fields[i].control, wide_text(options_get(dialog->options, fields[i].option), &memory));
    EnableWindow(GetDlgItem(window, CONTROL_DSN), dialog->purpose == DIALOG_SET_UP);
    bytes_free(&memory);
}

static void read_options(HWND window, Options *options)
{
    Bytes value = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        WCHAR text[TEXT_SIZE];
        bytes_clear(&value);
        text_decode(text, GetDlgItemTextW(window, fields[i].control, text, TEXT_SIZE), true, &value);
        if (value.length || options->values[fields[i].option])
            options_set(options, fields[i].option, bytes_view(&value));
        options->failed |= value.failed;
    }
    bytes_free(&value);
}

static void try_connection(HWND window, const Options *options, Connection *connection)
{
    Bytes text = {0};
    WCHAR message[TEXT_SIZE] = L"Connected.";
    options_write(options, &text);
    options_parse(&connection->options, bytes_view(&text));
    bytes_free(&text);
    read_options(window, &connection->options);
    if (!connection_open(connection))
        diagnostics_get_field(SQL_HANDLE_DBC, connection, 1, SQL_DIAG_MESSAGE_TEXT,
                              (Output){message, sizeof message, true});
    else
        connection_disconnect(connection);
    SetDlgItemTextW(window, CONTROL_STATUS, message);
}

static void test_options(HWND window, const Options *options)
{
    SQLHANDLE environment = NULL, connection = NULL;
    SetDlgItemTextW(window, CONTROL_STATUS, L"Connecting...");
    UpdateWindow(window);
    if (environment_allocate(&environment) == SQL_SUCCESS &&
        connection_allocate(environment, &connection) == SQL_SUCCESS)
        try_connection(window, options, connection);
    connection_free(connection);
    environment_free(environment);
}

static void accept_options(HWND window, const Dialog *dialog)
{
    WCHAR name[TEXT_SIZE];
    if (dialog->purpose == DIALOG_SET_UP &&
        !(GetDlgItemTextW(window, CONTROL_DSN, name, TEXT_SIZE) && SQLValidDSNW(name))) {
        SetDlgItemTextW(window, CONTROL_STATUS,
                        L"The name must have 1 to 32 characters, and none of [ ] { } ( ) , ; ? * = ! @ \\");
        return;
    }
    read_options(window, dialog->options);
    EndDialog(window, IDOK);
}

static INT_PTR CALLBACK handle_message(HWND window, UINT message, WPARAM command, LPARAM argument)
{
    if (message == WM_INITDIALOG) {
        SetWindowLongPtrW(window, DWLP_USER, argument);
        show_options(window, (const Dialog *)argument);
        return TRUE;
    }
    const Dialog *dialog = (const Dialog *)GetWindowLongPtrW(window, DWLP_USER);
    switch (message == WM_COMMAND ? LOWORD(command) : 0) {
    case CONTROL_TEST:
        test_options(window, dialog->options);
        return TRUE;
    case IDOK:
        accept_options(window, dialog);
        return TRUE;
    case IDCANCEL:
        EndDialog(window, IDCANCEL);
        return TRUE;
    default:
        return FALSE;
    }
}

bool dialog_run(HWND parent, Options *options, DialogPurpose purpose)
{
    HMODULE module = NULL;
    Dialog dialog = {options, purpose};
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (LPCWSTR)fields, &module);
    return DialogBoxParamW(module, MAKEINTRESOURCEW(DIALOG_OPTIONS), parent, handle_message, (LPARAM)&dialog) == IDOK;
}
