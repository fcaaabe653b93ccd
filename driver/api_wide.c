#define API(name) name##W
#define CHARACTER SQLWCHAR
#include "driver/api_text.h"
