# Archives, comparisons of runs and of ranks, and the order of first calls.
report_sources += \
	gprof-report/model/comparison.h

if BUILD_RUNTIME
check_PROGRAMS += tests/unit/test_job
tests_unit_test_job_SOURCES = tests/unit/test_job.c runtime/record/job.c
tests_unit_test_job_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/runtime/arch/$(ARCH)
tests_unit_test_job_LDADD = -lcmocka
endif
