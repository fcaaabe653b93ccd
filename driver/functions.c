/* SQLGetFunctions. */
#include "driver/connection.h"

enum {
    ODBC2_FUNCTION_COUNT = 100,
    BITS_A_WORD = 16
};

static const SQLUSMALLINT functions[] = {SQL_API_SQLALLOCHANDLE,
                                         SQL_API_SQLBINDCOL,
                                         SQL_API_SQLBINDPARAMETER,
                                         SQL_API_SQLCANCEL,
                                         SQL_API_SQLCANCELHANDLE,
                                         SQL_API_SQLCLOSECURSOR,
                                         SQL_API_SQLCOLATTRIBUTE,
                                         SQL_API_SQLCOLUMNPRIVILEGES,
                                         SQL_API_SQLCOLUMNS,
                                         SQL_API_SQLCONNECT,
                                         SQL_API_SQLCOPYDESC,
                                         SQL_API_SQLDESCRIBECOL,
                                         SQL_API_SQLDESCRIBEPARAM,
                                         SQL_API_SQLDISCONNECT,
                                         SQL_API_SQLDRIVERCONNECT,
                                         SQL_API_SQLENDTRAN,
                                         SQL_API_SQLERROR,
                                         SQL_API_SQLEXECDIRECT,
                                         SQL_API_SQLEXECUTE,
                                         SQL_API_SQLEXTENDEDFETCH,
                                         SQL_API_SQLFETCH,
                                         SQL_API_SQLFETCHSCROLL,
                                         SQL_API_SQLFOREIGNKEYS,
                                         SQL_API_SQLFREEHANDLE,
                                         SQL_API_SQLFREESTMT,
                                         SQL_API_SQLGETCONNECTATTR,
                                         SQL_API_SQLGETCURSORNAME,
                                         SQL_API_SQLGETDATA,
                                         SQL_API_SQLGETDESCFIELD,
                                         SQL_API_SQLGETDESCREC,
                                         SQL_API_SQLGETDIAGFIELD,
                                         SQL_API_SQLGETDIAGREC,
                                         SQL_API_SQLGETENVATTR,
                                         SQL_API_SQLGETFUNCTIONS,
                                         SQL_API_SQLGETINFO,
                                         SQL_API_SQLGETSTMTATTR,
                                         SQL_API_SQLGETTYPEINFO,
                                         SQL_API_SQLMORERESULTS,
                                         SQL_API_SQLNATIVESQL,
                                         SQL_API_SQLNUMPARAMS,
                                         SQL_API_SQLNUMRESULTCOLS,
                                         SQL_API_SQLPARAMDATA,
                                         SQL_API_SQLPREPARE,
                                         SQL_API_SQLPRIMARYKEYS,
                                         SQL_API_SQLPROCEDURECOLUMNS,
                                         SQL_API_SQLPROCEDURES,
                                         SQL_API_SQLPUTDATA,
                                         SQL_API_SQLROWCOUNT,
                                         SQL_API_SQLSETCONNECTATTR,
                                         SQL_API_SQLSETCURSORNAME,
                                         SQL_API_SQLSETDESCFIELD,
                                         SQL_API_SQLSETDESCREC,
                                         SQL_API_SQLSETENVATTR,
                                         SQL_API_SQLSETSTMTATTR,
                                         SQL_API_SQLSPECIALCOLUMNS,
                                         SQL_API_SQLSTATISTICS,
                                         SQL_API_SQLTABLEPRIVILEGES,
                                         SQL_API_SQLTABLES};

static bool is_supported(SQLUSMALLINT function)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (functions[i] == function)
            return true;
    return false;
}

SQLRETURN connection_get_functions(Connection *connection, SQLUSMALLINT function, SQLUSMALLINT *supported)
{
    if (!supported)
        return fail(connection, STATE_NULL_POINTER, "the result is a null pointer");
    if (function == SQL_API_ODBC3_ALL_FUNCTIONS) {
        memset(supported, 0, SQL_API_ODBC3_ALL_FUNCTIONS_SIZE * sizeof *supported);
        for (size_t i = 0; i < COUNT_OF(functions); i++)
            supported[functions[i] / BITS_A_WORD] |= (SQLUSMALLINT)(1U << functions[i] % BITS_A_WORD);
    } else if (function == SQL_API_ALL_FUNCTIONS) {
        for (int each = 0; each < ODBC2_FUNCTION_COUNT; each++)
            supported[each] = is_supported((SQLUSMALLINT)each);
    } else {
        *supported = is_supported(function);
    }
    return SQL_SUCCESS;
}
