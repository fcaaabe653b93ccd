console_files = \
	$(top_srcdir)/console/access_page.js \
	$(top_srcdir)/console/api.js \
	$(top_srcdir)/console/app.js \
	$(top_srcdir)/console/base.css \
	$(top_srcdir)/console/chart.js \
	$(top_srcdir)/console/connect_page.js \
	$(top_srcdir)/console/csv.js \
	$(top_srcdir)/console/data_page.js \
	$(top_srcdir)/console/dom.js \
	$(top_srcdir)/console/editor.js \
	$(top_srcdir)/console/format.js \
	$(top_srcdir)/console/grid.js \
	$(top_srcdir)/console/index.html \
	$(top_srcdir)/console/jobs.js \
	$(top_srcdir)/console/load_form.js \
	$(top_srcdir)/console/logo.svg \
	$(top_srcdir)/console/model_definition.js \
	$(top_srcdir)/console/model_drawings.js \
	$(top_srcdir)/console/model_form.js \
	$(top_srcdir)/console/models_page.js \
	$(top_srcdir)/console/monitor_page.js \
	$(top_srcdir)/console/pages.css \
	$(top_srcdir)/console/plan.js \
	$(top_srcdir)/console/query.css \
	$(top_srcdir)/console/query_page.js \
	$(top_srcdir)/console/result_views.js \
	$(top_srcdir)/console/schema_tree.js \
	$(top_srcdir)/console/sql.js \
	$(top_srcdir)/console/widgets.js

nodist_libashlar_a_SOURCES += server/http/console_files.c
CLEANFILES += server/http/console_files.c
EXTRA_DIST += $(console_files)

server/http/console_files.c: $(top_srcdir)/scripts/embed-console $(console_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(top_srcdir)/scripts/embed-console $(console_files) >$@.new && mv $@.new $@
