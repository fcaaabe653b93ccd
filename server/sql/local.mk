libashlar_a_SOURCES += \
	server/sql/ast.c \
	server/sql/ast.h \
	server/sql/ast_text.c \
	server/sql/ast_text.h \
	server/sql/build.h \
	server/sql/build_call.c \
	server/sql/build_expression.c \
	server/sql/build_query.c \
	server/sql/build_statement.c \
	server/sql/build_type.c \
	server/sql/hints.c \
	server/sql/keywords.c \
	server/sql/lexer.h \
	server/sql/outline.c \
	server/sql/outline.h \
	server/sql/parse_state.h \
	server/sql/parser.c \
	server/sql/parser.h \
	server/sql/portable_text.c \
	server/sql/splitter.c \
	server/sql/redaction.c \
	server/sql/redaction.h \
	server/sql/statement.h \
	server/sql/syntax_error.c \
	server/sql/syntax_error.h \
	server/sql/token_text.c \
	server/sql/token_text.h

nodist_libashlar_a_SOURCES += server/sql/grammar.c server/sql/lexer.c
BUILT_SOURCES += server/sql/grammar.h
CLEANFILES += server/sql/grammar.c server/sql/grammar.h server/sql/lexer.c
EXTRA_DIST += server/sql/grammar.y server/sql/lexer.re

server/sql/grammar.c: $(top_srcdir)/server/sql/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall -Werror --header=server/sql/grammar.h -o $@ $<
server/sql/grammar.h: server/sql/grammar.c
server/sql/lexer.c: $(top_srcdir)/server/sql/lexer.re
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(RE2C) -8 -W -Werror --no-generation-date -o $@ $<

# For builds of a single target, which skip BUILT_SOURCES.
server/sql/keywords.$(OBJEXT) server/sql/lexer.$(OBJEXT) server/sql/parser.$(OBJEXT) server/sql/syntax_error.$(OBJEXT): \
	server/sql/grammar.h

check_PROGRAMS += tests/unit/test_parser
