/* A Windows application for the tests. Wine's driver manager cannot load Windows drivers, so this one finds the
 * installed DLL in the registry and calls it directly.
 *
 *     client query CONNECTION-STRING SQL        prints the last row, wide then narrow; or the SQLSTATE
 *     client dialog NAME PORT PASSWORD yes|no   fills in the setup dialog, prints what Test says, and presses OK. If it
 *                                               is asked whether to replace the data source, it says so and answers
 *     client change|remove NAME [KEY=VALUE]     changes or removes the data source, and prints whether it could */
#include <windows.h>

#include "driver/windows/controls.h"
#include <odbcinst.h>
#include <sqlext.h>
#include <stdio.h>

enum {
    TEXT_SIZE = 512
};

static HMODULE driver;
#define DRIVER(name) ((__typeof__(&name))(void (*)(void))GetProcAddress(driver, #name))

static void print_wide(const WCHAR *text)
{
    char utf8[4 * TEXT_SIZE];
    WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, sizeof utf8, NULL, NULL);
    puts(utf8);
}

static void check(SQLSMALLINT type, SQLHANDLE handle, SQLRETURN result)
{
    WCHAR sqlstate[SQL_SQLSTATE_SIZE + 1] = L"", message[TEXT_SIZE] = L"";
    if (SQL_SUCCEEDED(result))
        return;
    DRIVER(SQLGetDiagRecW)(type, handle, 1, sqlstate, NULL, message, TEXT_SIZE, NULL);
    print_wide(sqlstate);
    print_wide(message);
    exit(0);
}

static void print_last_row(SQLHSTMT statement, BOOL wide)
{
    SQLSMALLINT columns = 0;
    check(SQL_HANDLE_STMT, statement, DRIVER(SQLFetchScroll)(statement, SQL_FETCH_LAST, 0));
    check(SQL_HANDLE_STMT, statement, DRIVER(SQLNumResultCols)(statement, &columns));
    for (SQLUSMALLINT column = 1; column <= columns; column++) {
        WCHAR text[TEXT_SIZE] = L"NULL";
        char narrow[TEXT_SIZE] = "NULL";
        SQLLEN length;
        check(SQL_HANDLE_STMT, statement,
              DRIVER(SQLGetData)(statement, column, wide ? SQL_C_WCHAR : SQL_C_CHAR, wide ? (void *)text : narrow,
                                 TEXT_SIZE, &length));
        if (!wide)
            MultiByteToWideChar(CP_ACP, 0, narrow, -1, text, TEXT_SIZE);
        print_wide(text);
    }
}

static int query(WCHAR *connection_string, WCHAR *sql)
{
    SQLHANDLE environment, connection, statement;
    DRIVER(SQLAllocHandle)(SQL_HANDLE_ENV, NULL, &environment);
    DRIVER(SQLAllocHandle)(SQL_HANDLE_DBC, environment, &connection);
    check(SQL_HANDLE_DBC, connection,
          DRIVER(SQLDriverConnectW)(connection, NULL, connection_string, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    DRIVER(SQLAllocHandle)(SQL_HANDLE_STMT, connection, &statement);
    DRIVER(SQLSetStmtAttrW)(statement, SQL_ATTR_CURSOR_TYPE, (SQLPOINTER)SQL_CURSOR_STATIC, 0);
    check(SQL_HANDLE_STMT, statement, DRIVER(SQLExecDirectW)(statement, sql, SQL_NTS));
    print_last_row(statement, TRUE);
    print_last_row(statement, FALSE);
    return DRIVER(SQLDisconnect)(connection);
}

static HWND await_window(const WCHAR *title)
{
    HWND window;
    while (!(window = FindWindowW(NULL, title)) || !IsWindowVisible(window))
        Sleep(20);
    return window;
}

static void answer_question(BOOL replaces)
{
    HWND question = await_window(REPLACE_TITLE);
    puts("asked");
    PostMessageW(question, WM_COMMAND, replaces ? IDYES : IDNO, 0);
    if (!replaces)
        PostMessageW(await_window(L"Ashlar"), WM_COMMAND, IDCANCEL, 0);
}

static DWORD WINAPI act_as_user(void *argument)
{
    WCHAR **answers = argument, status[TEXT_SIZE];
    HWND window = await_window(L"Ashlar");
    SetDlgItemTextW(window, CONTROL_DSN, answers[0]);
    SetDlgItemTextW(window, CONTROL_PORT, answers[1]);
    SetDlgItemTextW(window, CONTROL_UID, L"ADMIN");
    SetDlgItemTextW(window, CONTROL_PWD, answers[2]);
    SendMessageW(window, WM_COMMAND, CONTROL_TEST, 0);
    GetDlgItemTextW(window, CONTROL_STATUS, status, TEXT_SIZE);
    print_wide(status);
    PostMessageW(window, WM_COMMAND, IDOK, 0);
    answer_question(wcscmp(answers[3], L"yes") == 0);
    return 0;
}

int wmain(int count, WCHAR **arguments)
{
    WCHAR text[TEXT_SIZE] = L"";
    DWORD size = sizeof text;
    RegGetValueW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\ODBC\\ODBCINST.INI\\Ashlar", L"Driver", RRF_RT_REG_SZ, NULL, text,
                 &size);
    driver = text[0] ? LoadLibraryW(text) : NULL;
    if (!driver)
        return puts("not installed") < 0;
    if (count == 4 && wcscmp(arguments[1], L"query") == 0)
        return query(arguments[2], arguments[3]);
    if (count == 6 && wcscmp(arguments[1], L"dialog") == 0) {
        CreateThread(NULL, 0, act_as_user, arguments + 2, 0, NULL);
        return puts(DRIVER(ConfigDSNW)(GetDesktopWindow(), ODBC_ADD_DSN, L"Ashlar", L"") ? "done" : "not done") < 0;
    }
    if (count != 3 && count != 4)
        return 1;
    WCHAR attributes[2 * TEXT_SIZE] = L"DSN=";
    wcsncat(attributes, arguments[2], TEXT_SIZE / 2);
    wcsncat(attributes + wcslen(attributes) + 1, count == 4 ? arguments[3] : L"", TEXT_SIZE);
    WORD request = wcscmp(arguments[1], L"remove") == 0 ? ODBC_REMOVE_DSN : ODBC_CONFIG_DSN;
    return puts(DRIVER(ConfigDSNW)(NULL, request, L"Ashlar", attributes) ? "done" : "not done") < 0;
}
