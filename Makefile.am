ACLOCAL_AMFLAGS = -I build-aux/generated
ARFLAGS = cr

AM_CPPFLAGS = -I$(srcdir)/gprof-report -I$(srcdir)/runtime -I$(builddir)/gprof-report
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)

# The fragments below add to these.
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
bin_PROGRAMS =
check_PROGRAMS =
check_scripts =
include_HEADERS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
nodist_report_sources =
report_sources =
runtime_sources =

# Whatever the user's flags say, the runtime is optimized and not instrumented: a hook that is
# itself built with -pg never returns. automake puts CFLAGS last and -pg has no negation, so such
# flags are taken out, for every target under runtime/. So is lazy binding, which would call the
# loader from a hook.
unfit_for_runtime = -p -pg -mfentry -mnop-mcount -mrecord-mcount -finstrument-function% \
	-fsanitize% -fno-sanitize% -flto% -fprofile-% -fcoverage-% -ftest-coverage --coverage \
	-fxray-% -fsplit-stack -fstack-protector% -fno-inline% -O% -ffat-lto-objects -fhardened \
	-Wl,-z,lazy
runtime/%: override CC := $(filter-out $(unfit_for_runtime),$(CC))
runtime/%: override CPPFLAGS := $(filter-out $(unfit_for_runtime),$(CPPFLAGS))
runtime/%: override CFLAGS := $(filter-out $(unfit_for_runtime),$(CFLAGS)) $(RUNTIME_CFLAGS)
runtime/%: override CCASFLAGS := $(filter-out $(unfit_for_runtime),$(CCASFLAGS))
runtime/%: override LDFLAGS := $(filter-out $(unfit_for_runtime),$(LDFLAGS))

# The report's copy of the decoder reads untrusted files, so it keeps sanitizers and hardening.
runtime/x86/decoder.o: override CC := $(CC)
runtime/x86/decoder.o: override CPPFLAGS := $(CPPFLAGS)
runtime/x86/decoder.o: override CFLAGS := $(CFLAGS)

if BUILD_RUNTIME
include runtime/local.mk
include runtime/unwind/local.mk
include runtime/plan/local.mk
include runtime/launcher/local.mk
endif

if BUILD_REPORT
include gprof-report/local.mk
include gprof-report/views/html/local.mk

# Everything but main.c, so that unit tests and fuzzers can link it.
noinst_LIBRARIES += gprof-report/libreport.a
gprof_report_libreport_a_SOURCES = $(report_sources)
nodist_gprof_report_libreport_a_SOURCES = $(nodist_report_sources)

bin_PROGRAMS += gprof-report/gprof-report
gprof_report_gprof_report_SOURCES = gprof-report/main.c
gprof_report_gprof_report_LDADD = gprof-report/libreport.a $(REPORT_LIBS)
endif

# What a unit test of the report links; a test of the runtime sets its own _LDADD.
LDADD = gprof-report/libreport.a $(REPORT_LIBS) -lcmocka
TESTS = $(check_PROGRAMS) $(check_scripts)

# This is asked here and not by configure, since cmocka is often installed after the first build.
.PHONY: need-cmocka
$(check_PROGRAMS): | need-cmocka
need-cmocka:
	@$(CC) $(CPPFLAGS) -E -include cmocka.h -x c /dev/null >/dev/null 2>&1 || { \
	    echo 'cmocka is missing: install libcmocka-dev (Debian) or libcmocka-devel (Fedora).' >&2; \
	    exit 1; }

include docs/man/local.mk
include packaging/local.mk

# make bench [BENCH='NAME...'] [SCALE=1] [ROUNDS=5]
scratch_prefix = $(abs_builddir)/scratch-prefix
.PHONY: bench install-scratch
bench: install-scratch
	@ARCPROF_PREFIX='$(scratch_prefix)' PYTHONPATH='$(abs_srcdir)/tests' \
	    /usr/bin/python3 -B -m bench.driver $(BENCH)

install-scratch: all
	@$(MAKE) -s install prefix='$(scratch_prefix)' exec_prefix='$(scratch_prefix)' \
	    bindir='$(scratch_prefix)/bin' libdir='$(scratch_prefix)/lib' \
	    includedir='$(scratch_prefix)/include' datarootdir='$(scratch_prefix)/share' >/dev/null

clean-local:
	rm -rf '$(scratch_prefix)'

EXTRA_DIST += .ci .clang-format .clang-tidy .gitignore build-aux docs examples packaging ruff.toml \
	tests $(notdir $(wildcard $(srcdir)/*.md))

# Whole directories are distributed, so take out what a build in the source tree left in them.
dist-hook:
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -f $(CLEANFILES) $(check_PROGRAMS) && \
	    find . \( -name '*.o' -o -name '*.log' -o -name '*.trs' -o -name .deps -o -name .libs \
	    -o -name .dirstamp -o -name __pycache__ -o -name node_modules \) -prune -exec rm -rf {} +
