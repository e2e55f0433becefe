report_sources += \
	gprof-report/cli/options_timed.c \
	gprof-report/model/call_times.c \
	gprof-report/model/call_times.h \
	gprof-report/model/sequence.c \
	gprof-report/model/sequence.h \
	gprof-report/model/trace.c \
	gprof-report/model/trace.h \
	gprof-report/read/import_state.h \
	gprof-report/read/import_timed.c \
	gprof-report/read/recording_parser.h \
	gprof-report/read/recording_timed.c \
	gprof-report/views/timed/chrome.c \
	gprof-report/views/timed/common.c \
	gprof-report/views/timed/sequence.c \
	gprof-report/views/timed/tables.c \
	gprof-report/views/timed/views.h
