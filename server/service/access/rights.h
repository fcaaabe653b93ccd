/* rights.h: what a statement, a system view or an endpoint asks of its caller. */
#pragma once

typedef enum Right {
    RIGHT_UNDECLARED, /* refused to everyone */
    RIGHT_PUBLIC,     /* needs no login */
    RIGHT_LOGIN,
    /* Kylin's levels, held on a project. Each includes those before it. */
    RIGHT_READ,
    RIGHT_OPERATION,      /* builds and jobs */
    RIGHT_MANAGEMENT,     /* tables, views and models */
    RIGHT_ADMINISTRATION, /* the project itself, and its grants */
    RIGHT_WRITE,          /* changing rows: granted by itself, and included in ADMINISTRATION */
    RIGHT_SERVER          /* projects, users and the server; includes everything */
} Right;
