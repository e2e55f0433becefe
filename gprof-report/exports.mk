report_sources += \
	gprof-report/cli/options_views.h \
	gprof-report/filter/events.c \
	gprof-report/filter/filter.c \
	gprof-report/filter/filter.h \
	gprof-report/filter/hidden.c \
	gprof-report/filter/passes.h \
	gprof-report/filter/reach.c \
	gprof-report/filter/reach.h \
	gprof-report/filter/reach_estimate.c \
	gprof-report/filter/subtrees.c \
	gprof-report/filter/tasks.c \
	gprof-report/model/call_tree.c \
	gprof-report/model/call_tree.h \
	gprof-report/model/module_match.c \
	gprof-report/model/module_match.h \
	gprof-report/model/parts.c \
	gprof-report/model/parts.h \
	gprof-report/model/pruned_graph.c \
	gprof-report/model/pruned_graph.h \
	gprof-report/model/restack.c \
	gprof-report/model/restack.h \
	gprof-report/model/site_costs.c \
	gprof-report/model/site_costs.h \
	gprof-report/model/tree_arcs.c \
	gprof-report/model/tree_draft.h \
	gprof-report/model/tree_stacks.c \
	gprof-report/support/protobuf.c \
	gprof-report/support/protobuf.h \
	gprof-report/views/amount.c \
	gprof-report/views/amount.h \
	gprof-report/views/callgrind.c \
	gprof-report/views/dot.c \
	gprof-report/views/export_names.c \
	gprof-report/views/export_names.h \
	gprof-report/views/folded.c \
	gprof-report/views/parts.c \
	gprof-report/views/parts.h \
	gprof-report/views/pprof.c \
	gprof-report/views/svg.c \
	gprof-report/views/tree.c \
	gprof-report/views/tree_choice.c \
	gprof-report/views/tree_choice.h

check_PROGRAMS += tests/unit/test_filter_timed
tests_unit_test_filter_timed_SOURCES = tests/unit/test_filter_timed.c
