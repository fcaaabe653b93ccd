/* console.h: the web console's pages, and the cookie that stands in for its user's password. */
#pragma once
#include "http/exchange.h"

bool handle_console_page(Exchange *exchange);
bool handle_console_file(Exchange *exchange);
bool handle_console_login(Exchange *exchange);
bool handle_console_logout(Exchange *exchange);
