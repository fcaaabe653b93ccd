/* desktop.h: what the Windows-only parts of the driver share. */
#pragma once
#include "driver/connection.h"

/* Terminated UTF-16 in `memory`; empty if memory has run out. */
const WCHAR *wide_text(const char *text, Bytes *memory);

typedef enum DialogPurpose {
    DIALOG_CONNECT,
    DIALOG_SET_UP
} DialogPurpose;

/* Shows the options for editing. False if the user cancels. */
bool dialog_run(HWND parent, Options *options, DialogPurpose purpose);
