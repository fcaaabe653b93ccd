/* json_scan.h: walks JSON text in place, and can stop where a piece of it ends. A value is the String of its text. It
 * never looks outside what it is given, and checks no more of the grammar than it needs to find a value's end. */
#pragma once
#include "shared/bytes.h"

/* Steps over blanks, commas and colons, and returns the next byte without taking it; 0 at the end. */
char json_peek(String *rest);

/* Takes the next value. False, taking none of it, at a closing bracket or if the value is not all there. */
bool json_take(String *rest, String *value);

/* What follows the opening bracket, for json_take. Empty if the value is not an array or an object. */
String json_inside(String value);

/* NULL data if the object has no such member. */
String json_find(String object, const char *name);

bool json_is_name(String value, const char *name);

/* A string's text, NULL data for null or no value, or any other value as it is. Text with escapes is put in `store`,
 * which must have room for the value already, so that nothing moves. False if it is not valid. */
bool json_unquote(String value, Bytes *store, String *text);
