/* A Windows application for the tests. Wine's driver manager cannot load Windows drivers, so this one finds the
 * installed DLL in the registry and calls it directly.
 *
 *     client query CONNECTION-STRING SQL    prints the last row, wide then narrow; or the SQLSTATE
 *     client dialog NAME PORT PASSWORD      fills in the setup dialog, prints what Test says, and presses OK
 *     client remove NAME                    removes the data source */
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

static DWORD WINAPI act_as_user(void *argument)
{
    WCHAR **answers = argument, status[TEXT_SIZE];
    HWND window;
    while (!(window = FindWindowW(NULL, L"Ashlar")) || !IsWindowVisible(window))
        Sleep(20);
    SetDlgItemTextW(window, CONTROL_DSN, answers[0]);
    SetDlgItemTextW(window, CONTROL_PORT, answers[1]);
    SetDlgItemTextW(window, CONTROL_UID, L"ADMIN");
    SetDlgItemTextW(window, CONTROL_PWD, answers[2]);
    SendMessageW(window, WM_COMMAND, CONTROL_TEST, 0);
    GetDlgItemTextW(window, CONTROL_STATUS, status, TEXT_SIZE);
    print_wide(status);
    PostMessageW(window, WM_COMMAND, IDOK, 0);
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
    if (count == 5 && wcscmp(arguments[1], L"dialog") == 0) {
        CreateThread(NULL, 0, act_as_user, arguments + 2, 0, NULL);
        return !DRIVER(ConfigDSNW)(GetDesktopWindow(), ODBC_ADD_DSN, L"Ashlar", L"");
    }
    WCHAR attributes[TEXT_SIZE] = L"DSN=";
    return count != 3 || wcscat_s(attributes, TEXT_SIZE - 1, arguments[2]) != 0 ||
           !DRIVER(ConfigDSNW)(NULL, ODBC_REMOVE_DSN, L"Ashlar", attributes);
}
