/* diagnostics.h: how the application reads a handle's diagnostics. These take the lock themselves and, unlike every
 * other call, leave the records as they are. */
#pragma once
#include "driver/text.h"

SQLRETURN diagnostics_get_record(SQLSMALLINT type, SQLHANDLE object, SQLSMALLINT number, Output sqlstate,
                                 SQLINTEGER *native, Output message);
SQLRETURN diagnostics_get_field(SQLSMALLINT type, SQLHANDLE object, SQLSMALLINT number, SQLSMALLINT field,
                                Output output);
/* ODBC 2's SQLError: each record once. */
SQLRETURN diagnostics_take_next(SQLSMALLINT type, SQLHANDLE object, Output sqlstate, SQLINTEGER *native,
                                Output message);
