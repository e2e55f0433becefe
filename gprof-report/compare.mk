# Archives, comparisons of runs and of ranks, and the order of first calls.
report_sources += \
	gprof-report/archive/archive.h \
	gprof-report/archive/decode.c \
	gprof-report/archive/encode.c \
	gprof-report/archive/inflater.c \
	gprof-report/archive/inflater.h \
	gprof-report/archive/schema.c \
	gprof-report/archive/schema.h \
	gprof-report/compare.c \
	gprof-report/compare.h \
	gprof-report/model/amount.h \
	gprof-report/model/comparison.c \
	gprof-report/model/comparison.h \
	gprof-report/model/first_calls.c \
	gprof-report/model/first_calls.h \
	gprof-report/model/gate.c \
	gprof-report/model/gate.h \
	gprof-report/model/matching.c \
	gprof-report/model/matching.h \
	gprof-report/model/merge.c \
	gprof-report/model/merge.h \
	gprof-report/model/merge_code.c \
	gprof-report/model/merge_state.h \
	gprof-report/model/noise.c \
	gprof-report/model/noise.h \
	gprof-report/model/ranks.c \
	gprof-report/model/ranks.h \
	gprof-report/model/spread.c \
	gprof-report/model/spread.h \
	gprof-report/read/archive.c \
	gprof-report/read/archive.h \
	gprof-report/views/compare/archive.c \
	gprof-report/views/compare/diff.c \
	gprof-report/views/compare/grid.c \
	gprof-report/views/compare/grid.h \
	gprof-report/views/compare/json.c \
	gprof-report/views/compare/names.c \
	gprof-report/views/compare/order.c \
	gprof-report/views/compare/ranks.c \
	gprof-report/views/compare/views.h

check_PROGRAMS += tests/unit/test_archive tests/unit/test_comparison
tests_unit_test_archive_SOURCES = tests/unit/test_archive.c tests/unit/made_up.h
tests_unit_test_comparison_SOURCES = tests/unit/test_comparison.c tests/unit/made_up.h

if BUILD_RUNTIME
check_PROGRAMS += tests/unit/test_job
tests_unit_test_job_SOURCES = tests/unit/test_job.c runtime/record/job.c
tests_unit_test_job_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/runtime/arch/$(ARCH)
tests_unit_test_job_LDADD = -lcmocka
endif
