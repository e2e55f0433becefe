report_sources += \
	gprof-report/model/choice.h \
	gprof-report/model/components.c \
	gprof-report/model/components.h \
	gprof-report/model/estimate.c \
	gprof-report/model/estimate.h \
	gprof-report/model/gmon_layout.h \
	gprof-report/model/groups.c \
	gprof-report/model/groups.h \
	gprof-report/model/hot_spots.c \
	gprof-report/model/hot_spots.h \
	gprof-report/model/lines.c \
	gprof-report/model/lines.h \
	gprof-report/model/link_order.c \
	gprof-report/model/link_order.h \
	gprof-report/model/narrow.c \
	gprof-report/model/narrow.h \
	gprof-report/model/nearest_names.c \
	gprof-report/model/nearest_names.h \
	gprof-report/model/selection.c \
	gprof-report/model/selection.h \
	gprof-report/model/symspec.c \
	gprof-report/model/symspec.h \
	gprof-report/read/gmon.c \
	gprof-report/read/gmon.h \
	gprof-report/read/gmon_records.c \
	gprof-report/read/gmon_records.h \
	gprof-report/read/object_map.c \
	gprof-report/read/object_map.h \
	gprof-report/read/sources.c \
	gprof-report/read/sources.h \
	gprof-report/symbols/objdump.c \
	gprof-report/symbols/objdump.h \
	gprof-report/views/gmon.c \
	gprof-report/views/text/annotation.c \
	gprof-report/views/text/columns.c \
	gprof-report/views/text/columns.h \
	gprof-report/views/text/counts.c \
	gprof-report/views/text/disassembly.c \
	gprof-report/views/text/explanations.c \
	gprof-report/views/text/flat.c \
	gprof-report/views/text/graph.c \
	gprof-report/views/text/graph.h \
	gprof-report/views/text/graph_table.c \
	gprof-report/views/text/index.c \
	gprof-report/views/text/listing.c \
	gprof-report/views/text/listing.h \
	gprof-report/views/text/marks.c \
	gprof-report/views/text/marks.h \
	gprof-report/views/text/ordering.c \
	gprof-report/views/text/sections.h \
	gprof-report/views/text/text.c \
	gprof-report/views/text/waits.c

check_PROGRAMS += tests/unit/test_text
tests_unit_test_text_SOURCES = tests/unit/test_text.c
