# The man pages. Their lists of options come from each command's --help, so they cannot drift.

man_MANS =
if BUILD_RUNTIME
man_MANS += docs/man/arcprof.1 docs/man/libarcprof.3
endif
if BUILD_REPORT
man_MANS += docs/man/gprof-report.1
endif
CLEANFILES += $(man_MANS)

docs/man/arcprof.1: runtime/launcher/arcprof$(EXEEXT)
docs/man/gprof-report.1: gprof-report/gprof-report$(EXEEXT)

if CROSS_COMPILING
print_help = true
else
print_help = $(foreach command,$(filter-out %.in %.awk,$^),./$(command) --help &&) true
endif

$(man_MANS): %: %.in $(srcdir)/build-aux/help-to-man.awk
	$(AM_V_GEN)$(MKDIR_P) docs/man && help=$$($(print_help)) && printf '%s\n' "$$help" | \
	    $(AWK) -v version=$(VERSION) -f $(srcdir)/build-aux/help-to-man.awk \
	    part=help - part=page $(srcdir)/$@.in >$@.new && mv -f $@.new $@
