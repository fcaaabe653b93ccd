dist_man_MANS = packaging/ashlar.1
EXTRA_DIST += packaging/debian packaging/tableau packaging/windows

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/ashlar.bash

pkgdata_DATA = odbcinst.ini
EXTRA_DIST += odbcinst.ini.in
CLEANFILES += odbcinst.ini

odbcinst.ini: odbcinst.ini.in Makefile
	$(AM_V_GEN)sed 's|@libdir[@]|$(libdir)|' $(srcdir)/odbcinst.ini.in > $@

# With REGISTER_DRIVER=yes, `make install` and `make uninstall` also change unixODBC's list of drivers.
install-data-hook:
	test "$(REGISTER_DRIVER)" != yes || odbcinst -i -d -f odbcinst.ini
uninstall-hook:
	test "$(REGISTER_DRIVER)" != yes || odbcinst -u -d -n Ashlar
