
report_sources += \
	gprof-report/cli/options_views.h \
	gprof-report/model/call_tree.c \
	gprof-report/model/call_tree.h \
	gprof-report/model/tree_arcs.c \
	gprof-report/model/tree_draft.h \
	gprof-report/model/tree_stacks.c
