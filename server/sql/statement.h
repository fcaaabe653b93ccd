/* statement.h: the syntax tree of whole statements. See ast.h for what holds of every node.
 * `kind` says which member of the union is set; the comment on each kind gives its syntax and names that member. */
#pragma once
#include "sql/ast.h"

/* `name value`, `name = value` or a bare `name`. A name in quotes or with dots is one name. */
typedef struct AstOption {
    AstName name;
    /* A string's content, a number as written, or a word as a name (TRUE, CSV). Terminated. NULL for a bare name. */
    String value;
    AstNameList names; /* instead of a value: name (a, b) */
    Span span;
} AstOption;

typedef LIST(AstOption) AstOptionList;

typedef struct AstKeyColumn {
    AstName name;
    bool descending;
} AstKeyColumn;

typedef LIST(AstKeyColumn) AstKeyColumnList;

/* [family.]name type [[NOT] NULL] [DEFAULT e] [PRIMARY KEY [ASC|DESC]] */
typedef struct AstColumnDefinition {
    AstName family, name;
    Type type; /* nullable unless NOT NULL was written; a bare DECIMAL has precision 0 */
    const AstExpr *default_value;
    bool primary_key;
} AstColumnDefinition;

typedef LIST(AstColumnDefinition) AstColumnDefinitionList;

/* [CONSTRAINT name] PRIMARY KEY (columns), or FOREIGN KEY (columns) REFERENCES table [(referenced)] */
typedef struct AstConstraint {
    Span span;
    AstName name;
    AstKeyColumnList columns;
    AstPath references; /* empty for a primary key */
    AstNameList referenced;
} AstConstraint;

typedef LIST(AstConstraint) AstConstraintList;
typedef LIST(AstPath) AstPathList;

typedef struct AstCreateTable {
    bool temporary, immutable;
    bool delete_on_commit; /* ON COMMIT DELETE ROWS */
    AstColumnDefinitionList columns;
    AstConstraintList constraints;
    AstNameList column_names; /* CREATE TABLE t (a, b) AS query */
    AstOrderList order;       /* ORDER BY (columns) */
    const AstQuery *query;
    bool no_data;
} AstCreateTable;

typedef struct AstCreateView {
    AstNameList column_names;
    AstColumnDefinitionList extra_columns; /* Phoenix's */
    const AstQuery *query;
} AstCreateView;

typedef struct AstCreateFunction {
    AstColumnDefinitionList parameters; /* only names and types */
    Type result;                        /* TYPE_NULL without RETURNS */
    const AstExpr *body;
} AstCreateFunction;

typedef struct AstAlterTable {
    enum {
        AST_ALTER_ADD_COLUMNS,   /* ADD [COLUMN] [IF NOT EXISTS] columns */
        AST_ALTER_DROP_COLUMNS,  /* DROP [COLUMN] [IF EXISTS] dropped [CASCADE] */
        AST_ALTER_RENAME_COLUMN, /* RENAME COLUMN old_name TO new_name */
        AST_ALTER_RENAME,        /* RENAME TO new_name */
        AST_ALTER_SET_OPTIONS    /* SET options */
    } action;
    bool conditional; /* the action's own IF [NOT] EXISTS */
    AstColumnDefinitionList columns;
    AstPathList dropped;
    AstName old_name, new_name;
} AstAlterTable;

typedef struct AstAssignment {
    AstPath column;
    const AstExpr *value;
} AstAssignment;

typedef LIST(AstAssignment) AstAssignmentList;

typedef struct AstInsert {
    AstPathList columns;    /* each [family.]name */
    const AstQuery *source; /* NULL for DEFAULT VALUES */
    enum {
        AST_DUPLICATE_UNSPECIFIED,
        AST_DUPLICATE_IGNORE,
        AST_DUPLICATE_UPDATE,
        AST_DUPLICATE_UPDATE_ONLY
    } on_duplicate;
    AstAssignmentList assignments;
} AstInsert;

/* UPDATE and DELETE */
typedef struct AstChange {
    const AstTable *target; /* AST_TABLE_NAMED, with any alias */
    AstAssignmentList assignments;
    const AstExpr *where;
    AstOrderList order;
    const AstExpr *limit;
} AstChange;

/* WHEN [NOT] MATCHED [AND condition] THEN UPDATE SET assignments | DELETE | INSERT [(columns)] VALUES (values) */
typedef struct AstMergeClause {
    enum {
        AST_MERGE_UPDATE,
        AST_MERGE_DELETE,
        AST_MERGE_INSERT
    } action;
    Span span;
    const AstExpr *condition;
    AstAssignmentList assignments;
    AstPathList columns;
    AstExprList values;
} AstMergeClause;

typedef LIST(AstMergeClause) AstMergeClauseList;

typedef struct AstMerge {
    const AstTable *target, *source;
    const AstExpr *condition;
    AstMergeClauseList clauses;
} AstMerge;

typedef struct AstCopy {
    AstPathList columns;
    AstExprList files;     /* each an AST_STRING */
    const AstQuery *query; /* COPY (query) TO */
} AstCopy;

/* FROM from [WHERE filter] [DIMENSIONS (...)] [MEASURES (...)] [PARTITION BY partition [, more]] */
typedef struct AstModel {
    const AstTable *from;
    const AstExpr *filter;
    AstItemList dimensions, measures;
    AstExprList partition;
} AstModel;

typedef struct AstAlterModel {
    enum {
        AST_MODEL_ADD_DIMENSIONS, /* ADD DIMENSIONS (items) */
        AST_MODEL_ADD_MEASURES,
        AST_MODEL_DROP_DIMENSIONS,
        AST_MODEL_DROP_MEASURES,
        AST_MODEL_RENAME,     /* RENAME TO new_name */
        AST_MODEL_SET_OPTIONS /* SET options */
    } action;
    AstItemList items;
    AstName new_name;
} AstAlterModel;

typedef LIST(AstExprList) AstExprLists;

/* name ON model (columns), then in any order: MEASURES (...), ORDER BY (...), and for a group MANDATORY (...),
 * any number of HIERARCHY (...) and JOINT (...), and MAX DIMENSIONS n */
typedef struct AstIndex {
    AstPath model;
    AstExprList columns, measures;
    AstOrderList order;
    AstExprList mandatory;
    AstExprLists hierarchies, joints;
    int64_t max_dimensions; /* 0 when left out */
} AstIndex;

/* [FROM from TO to] [ASYNC] */
typedef struct AstSegments {
    const AstExpr *from, *to;
    bool async;
} AstSegments;

/* [SCHEMA schema] [TABLES (tables)] [INTO into] */
typedef struct AstSync {
    AstName schema, into;
    AstNameList tables;
} AstSync;

typedef enum AstExplainStage {
    AST_EXPLAIN_PHYSICAL, /* the default */
    AST_EXPLAIN_SYNTAX,
    AST_EXPLAIN_LOGICAL,
    AST_EXPLAIN_OPTIMIZED,
    AST_EXPLAIN_SQL /* the optimised plan as SQL */
} AstExplainStage;

typedef struct AstStatement AstStatement;

typedef struct AstExplain {
    AstExplainStage stage;
    bool analyze;
    const AstStatement *statement;
} AstExplain;

typedef struct AstPrincipal {
    AstName name;
    enum {
        AST_PRINCIPAL_ANY,
        AST_PRINCIPAL_USER, /* USER name */
        AST_PRINCIPAL_GROUP /* GROUP name */
    } kind;
} AstPrincipal;

typedef LIST(AstPrincipal) AstPrincipalList;

/* Any word (READ, WRITE, SELECT, ALL), with the columns that it is limited to. */
typedef struct AstPrivilege {
    AstName name;
    AstNameList columns;
} AstPrivilege;

typedef LIST(AstPrivilege) AstPrivilegeList;

/* privileges ON {PROJECT | SCHEMA | [TABLE]} name {TO | FROM} principals */
typedef struct AstGrant {
    AstPrivilegeList privileges;
    enum {
        AST_ON_TABLE,
        AST_ON_SCHEMA,
        AST_ON_PROJECT,
        AST_ON_SERVER /* no ON clause */
    } object;
    AstPrincipalList principals;
} AstGrant;

typedef struct AstPolicy {
    AstPath table;
    AstPrincipalList principals;
    const AstExpr *condition;
} AstPolicy;

typedef struct AstUser {
    String password, old_password; /* terminated; NULL when left out */
} AstUser;

#define AST_STATEMENT_KINDS(X)                                                                                   \
    X(QUERY)          /* query */                                                                                \
    X(EXPLAIN)        /* EXPLAIN [ANALYZE | SYNTAX | LOGICAL | OPTIMIZED | PHYSICAL | SQL] statement: explain */ \
    X(CREATE_PROJECT) /* name [WITH (options)] */                                                                \
    X(ALTER_PROJECT)  /* name SET options */                                                                     \
    X(DROP_PROJECT)   /* every DROP takes IF EXISTS, and all that name no owner take CASCADE */                  \
    X(CREATE_SCHEMA)  /* every CREATE takes OR REPLACE and IF NOT EXISTS */                                      \
    X(DROP_SCHEMA)                                                                                               \
    X(CREATE_TABLE) /* create_table, options */                                                                  \
    X(ALTER_TABLE)  /* also ALTER VIEW: alter_table, options */                                                  \
    X(DROP_TABLE)                                                                                                \
    X(DESCRIBE) /* DESCRIBE [TABLE] name */                                                                      \
    X(TRUNCATE)                                                                                                  \
    X(CREATE_VIEW) /* create_view */                                                                             \
    X(DROP_VIEW)                                                                                                 \
    X(CREATE_FUNCTION) /* name (parameters) [RETURNS type] {AS | RETURN} body: create_function */                \
    X(DROP_FUNCTION)                                                                                             \
    X(INSERT)    /* insert */                                                                                    \
    X(UPSERT)    /* insert */                                                                                    \
    X(UPDATE)    /* change */                                                                                    \
    X(DELETE)    /* change */                                                                                    \
    X(MERGE)     /* merge */                                                                                     \
    X(COPY_FROM) /* COPY name [(columns)] FROM files [[WITH] (options)]: copy */                                 \
    X(COPY_TO)   /* COPY {name [(columns)] | (query)} TO file [[WITH] (options)]: copy */                        \
    X(BEGIN)                                                                                                     \
    X(COMMIT)                                                                                                    \
    X(ROLLBACK)                                                                                                  \
    X(CHECKPOINT)                                                                                                \
    X(COMPACT)      /* COMPACT TABLE name */                                                                     \
    X(SET)          /* SET option {= | TO} value: one of options. SET TIME ZONE v sets TIMEZONE */               \
    X(RESET)        /* name */                                                                                   \
    X(SHOW)         /* SHOW name */                                                                              \
    X(CREATE_MODEL) /* model, [WITH (options)] */                                                                \
    X(ALTER_MODEL)  /* alter_model, options */                                                                   \
    X(DROP_MODEL)                                                                                                \
    X(SHOW_CREATE_MODEL)                                                                                         \
    X(CREATE_AGGREGATE_INDEX) /* index */                                                                        \
    X(CREATE_AGGREGATE_GROUP) /* index */                                                                        \
    X(CREATE_TABLE_INDEX)     /* index */                                                                        \
    X(DROP_INDEX)             /* DROP [AGGREGATE | TABLE] INDEX name [ON model]: index */                        \
    X(DROP_AGGREGATE_GROUP)   /* name [ON model]: index */                                                       \
    X(BUILD_MODEL)            /* BUILD MODEL name: segments */                                                   \
    X(REFRESH_MODEL)          /* REFRESH MODEL name: segments */                                                 \
    X(MERGE_SEGMENTS)         /* MERGE SEGMENTS ON name: segments */                                             \
    X(DROP_SEGMENTS)          /* DROP SEGMENTS ON name: segments */                                              \
    X(CANCEL_JOB)             /* CANCEL JOB id: text */                                                          \
    X(ACCELERATE)             /* query */                                                                        \
    X(VERIFY_QUERY)           /* query */                                                                        \
    X(VERIFY_MODEL)                                                                                              \
    X(VERIFY_HISTORY)                                                                                            \
    X(RECOMMEND_INDEXES) /* [WITHIN 'size']: text */                                                             \
    X(CREATE_SOURCE)     /* name FROM kind (options): source_kind */                                             \
    X(ALTER_SOURCE)      /* name SET options */                                                                  \
    X(SYNC_SOURCE)       /* name sync [CASCADE] */                                                               \
    X(DROP_SOURCE)                                                                                               \
    X(CREATE_STREAM) /* name INTO table FROM KAFKA (options): stream_table */                                    \
    X(ALTER_STREAM)  /* name SET options */                                                                      \
    X(PAUSE_STREAM)                                                                                              \
    X(RESUME_STREAM)                                                                                             \
    X(DROP_STREAM)                                                                                               \
    X(CREATE_USER) /* name [WITH] PASSWORD 'password' [options]: user */                                         \
    X(ALTER_USER)  /* name [WITH] PASSWORD 'password' [REPLACE 'old_password'], or name SET options: user */     \
    X(DROP_USER)                                                                                                 \
    X(CREATE_GROUP)                                                                                              \
    X(ADD_TO_GROUP)      /* ALTER GROUP name ADD USER members */                                                 \
    X(REMOVE_FROM_GROUP) /* ALTER GROUP name DROP USER members */                                                \
    X(DROP_GROUP)                                                                                                \
    X(CREATE_TOKEN)      /* name [FOR owner] [WITH (options)] */                                                 \
    X(DROP_TOKEN)        /* name [FOR owner] */                                                                  \
    X(GRANT)             /* grant */                                                                             \
    X(REVOKE)            /* grant */                                                                             \
    X(CREATE_ROW_POLICY) /* name ON table TO principals USING (condition): policy */                             \
    X(DROP_ROW_POLICY)   /* name ON table: policy */                                                             \
    X(KILL_QUERY)        /* KILL QUERY id: text */

#define AST_STATEMENT_ENUMERATOR(NAME) STATEMENT_##NAME,

typedef enum StatementKind {
    AST_STATEMENT_KINDS(AST_STATEMENT_ENUMERATOR) STATEMENT_KIND_COUNT
} StatementKind;

struct AstStatement {
    StatementKind kind;
    Span span;
    const char *source; /* the whole text that spans refer to */
    uint32_t parameter_count;
    uint32_t query_count;       /* sub-queries included */
    AstNameList model_priority; /* from the MODEL_PRIORITY hint, or else a CubePriority comment */
    AstNameList optional_names; /* those that the ParseOptions may have decided, in the order of the text */

    AstPath name; /* of what is made, dropped, changed or written to */
    bool if_exists, if_not_exists, or_replace, cascade;
    AstOptionList options;
    union {
        const AstQuery *query;
        AstExplain explain;
        AstCreateTable create_table;
        AstAlterTable alter_table;
        AstCreateView create_view;
        AstCreateFunction create_function;
        AstInsert insert;
        AstChange change;
        AstMerge merge;
        AstCopy copy;
        AstModel model;
        AstAlterModel alter_model;
        AstIndex index;
        AstSegments segments;
        AstName source_kind;
        AstSync sync;
        AstPath stream_table;
        AstUser user;
        AstNameList members;
        AstName owner;
        AstGrant grant;
        AstPolicy policy;
        String text; /* a string's content or a number as written; terminated; NULL when left out */
    };
};

/* The source text of any node of the statement. */
static inline String statement_text(const AstStatement *statement, Span span)
{
    return (String){statement->source + span.offset, span.length};
}
