/* controls.h: what identifies the windows and their controls, to dialog.rc, the code and the tests. */
#pragma once

#define DIALOG_OPTIONS 100
#define REPLACE_TITLE L"Replace the data source"

#define CONTROL_DSN 101
#define CONTROL_SERVER 102
#define CONTROL_PORT 103
#define CONTROL_PROJECT 104
#define CONTROL_UID 105
#define CONTROL_PWD 106
#define CONTROL_SSL 107
#define CONTROL_CA_FILE 108
#define CONTROL_TIME_ZONE 109
#define CONTROL_MAX_ROWS 110
#define CONTROL_QUERY_TIMEOUT 111
#define CONTROL_TEST 112
#define CONTROL_STATUS 113
