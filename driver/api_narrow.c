#define API(name) name
#define CHARACTER SQLCHAR
#include "driver/api_text.h"
