# What build systems read, the advice that ends `make install`, and `make deb`.

# The loader does not look in a private prefix, nor in /usr/local/lib until ldconfig has run.
private_libdir = $(filter-out /lib% /usr/lib%,$(libdir))
rpath_prefix = -Wl,-rpath,
link_hint = $(if $(private_libdir),-I$(includedir) -L$(libdir) $(rpath_prefix)$(libdir) )-larcprof

completiondir = $(datadir)/bash-completion/completions
completion_DATA =
if BUILD_REPORT
completion_DATA += packaging/completions/gprof-report
endif

if BUILD_RUNTIME
completion_DATA += packaging/completions/arcprof
pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/arcprof
pkgconfig_DATA = packaging/arcprof.pc
cmake_DATA = packaging/arcprofConfig.cmake packaging/arcprofConfigVersion.cmake
CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA)

# Checked on every run, since `make install prefix=DIR` may change the directories.
$(pkgconfig_DATA) $(cmake_DATA): FORCE
	@$(MKDIR_P) packaging
	@sed -e 's|@prefix[@]|$(prefix)|' -e 's|@version[@]|$(VERSION)|' \
	    -e 's|@libdir[@]|$(patsubst $(prefix)/%,$${prefix}/%,$(libdir))|' \
	    -e 's|@includedir[@]|$(patsubst $(prefix)/%,$${prefix}/%,$(includedir))|' \
	    -e 's|@rpath[@] |$(if $(private_libdir),$(rpath_prefix)$${libdir} )|' \
	    -e "s|@includedir_from_libdir[@]|$$(realpath -ms --relative-to='$(libdir)' '$(includedir)')|" \
	    $(srcdir)/$@.in >$@.new
	@if cmp -s $@.new $@; then rm -f $@.new; else mv -f $@.new $@; fi
endif

# This replaces automake's rule, none of whose hooks is sure to run last under make -j.
install: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) install-am
if BUILD_RUNTIME
	@printf '%s\n' '' 'arcprof is installed. To profile a program:' '' \
	    '    cc -O2 -g -pg prog.c -o prog $(link_hint)' \
	    '    ./prog' '    $(bindir)/gprof-report ./prog' ''
endif

.PHONY: FORCE deb
FORCE:

deb: dist-gzip
	$(srcdir)/packaging/build-deb $(distdir).tar.gz
