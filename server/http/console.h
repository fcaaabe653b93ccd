/* console.h: the web console's pages, and the cookie that stands in for its user's password. */
#pragma once
#include "http/exchange.h"

/* The console's scripts send a header that no form, link or page of another origin can. */
bool console_is_client(const Exchange *exchange);

/* The login ticket in the request's cookie. NULL if there is none, or if the console did not send the request. */
const char *console_ticket(const Exchange *exchange);

bool handle_console_page(Exchange *exchange);
bool handle_console_file(Exchange *exchange);
bool handle_console_login(Exchange *exchange);
bool handle_console_logout(Exchange *exchange);
