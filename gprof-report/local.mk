# The sources of gprof-report, by directory. The HTML view has a list of its own.

report_sources += \
	gprof-report/archive/archive.h \
	gprof-report/archive/decode.c \
	gprof-report/archive/encode.c \
	gprof-report/archive/inflater.c \
	gprof-report/archive/inflater.h \
	gprof-report/archive/schema.c \
	gprof-report/archive/schema.h

report_sources += \
	gprof-report/builder/arcs.c \
	gprof-report/builder/builder.c \
	gprof-report/builder/builder.h \
	gprof-report/builder/builds.c \
	gprof-report/builder/called_names.c \
	gprof-report/builder/calls.c \
	gprof-report/builder/cancellation.c \
	gprof-report/builder/cancellation.h \
	gprof-report/builder/clones.c \
	gprof-report/builder/counting.c \
	gprof-report/builder/functions.c \
	gprof-report/builder/generated.h \
	gprof-report/builder/naming_options.h \
	gprof-report/builder/openmp.c \
	gprof-report/builder/openmp_waits.c \
	gprof-report/builder/patched.h \
	gprof-report/builder/places.c \
	gprof-report/builder/site_graph.c \
	gprof-report/builder/site_graph.h \
	gprof-report/builder/sites.c \
	gprof-report/builder/slots.c \
	gprof-report/builder/stacks.c \
	gprof-report/builder/state.h \
	gprof-report/builder/tail_calls.c

report_sources += \
	gprof-report/cli/help.c \
	gprof-report/cli/help.h \
	gprof-report/cli/option.h \
	gprof-report/cli/options_compare.c \
	gprof-report/cli/options_core.c \
	gprof-report/cli/options_filters.c \
	gprof-report/cli/options_gprof.c \
	gprof-report/cli/options_names.c \
	gprof-report/cli/options_timed.c \
	gprof-report/cli/options_views.c \
	gprof-report/cli/parse.c \
	gprof-report/cli/parse.h

report_sources += \
	gprof-report/compare/compare.c \
	gprof-report/compare/compare.h \
	gprof-report/compare/comparison.c \
	gprof-report/compare/comparison.h \
	gprof-report/compare/counts.c \
	gprof-report/compare/counts.h \
	gprof-report/compare/first_calls.c \
	gprof-report/compare/first_calls.h \
	gprof-report/compare/gate.c \
	gprof-report/compare/gate.h \
	gprof-report/compare/grounds.c \
	gprof-report/compare/grounds.h \
	gprof-report/compare/matching.c \
	gprof-report/compare/matching.h \
	gprof-report/compare/noise.c \
	gprof-report/compare/noise.h \
	gprof-report/compare/numbered.c \
	gprof-report/compare/numbered.h \
	gprof-report/compare/ranks.c \
	gprof-report/compare/ranks.h \
	gprof-report/compare/spread.c \
	gprof-report/compare/spread.h

report_sources += \
	gprof-report/driver/assembly.c \
	gprof-report/driver/assembly.h \
	gprof-report/driver/driver.c \
	gprof-report/driver/driver.h \
	gprof-report/driver/load.c \
	gprof-report/driver/load.h \
	gprof-report/driver/outputs.c \
	gprof-report/driver/outputs.h \
	gprof-report/driver/overwriting.c \
	gprof-report/driver/overwriting.h \
	gprof-report/driver/pager.c \
	gprof-report/driver/pager.h \
	gprof-report/driver/report.c \
	gprof-report/driver/report.h \
	gprof-report/driver/request.h \
	gprof-report/driver/run_commands.c \
	gprof-report/driver/run_commands.h \
	gprof-report/driver/sources.c \
	gprof-report/driver/sources.h \
	gprof-report/driver/words.c \
	gprof-report/driver/words.h

report_sources += \
	gprof-report/enrich/enrich.c \
	gprof-report/enrich/enrich.h \
	gprof-report/enrich/inlines.c \
	gprof-report/enrich/modules.c \
	gprof-report/enrich/passes.h

report_sources += \
	gprof-report/filter/arcs.c \
	gprof-report/filter/events.c \
	gprof-report/filter/filter.c \
	gprof-report/filter/filter.h \
	gprof-report/filter/hidden.c \
	gprof-report/filter/modules.c \
	gprof-report/filter/options.h \
	gprof-report/filter/passes.h \
	gprof-report/filter/reach.c \
	gprof-report/filter/reach.h \
	gprof-report/filter/reach_estimate.c \
	gprof-report/filter/selection.c \
	gprof-report/filter/selection.h \
	gprof-report/filter/subtrees.c \
	gprof-report/filter/tasks.c

report_sources += \
	gprof-report/model/amount.h \
	gprof-report/model/assembly.h \
	gprof-report/model/check.c \
	gprof-report/model/choice.h \
	gprof-report/model/code.c \
	gprof-report/model/code.h \
	gprof-report/model/components.c \
	gprof-report/model/components.h \
	gprof-report/model/counting.c \
	gprof-report/model/counting.h \
	gprof-report/model/estimate.c \
	gprof-report/model/estimate.h \
	gprof-report/model/gmon_layout.h \
	gprof-report/model/hot_spots.c \
	gprof-report/model/hot_spots.h \
	gprof-report/model/lines.c \
	gprof-report/model/lines.h \
	gprof-report/model/link_order.c \
	gprof-report/model/link_order.h \
	gprof-report/model/object_map.h \
	gprof-report/model/parts.c \
	gprof-report/model/parts.h \
	gprof-report/model/profile.c \
	gprof-report/model/profile.h \
	gprof-report/model/read_options.h \
	gprof-report/model/restack.c \
	gprof-report/model/restack.h \
	gprof-report/model/selection.h \
	gprof-report/model/site_costs.c \
	gprof-report/model/site_costs.h \
	gprof-report/model/summary.c \
	gprof-report/model/summary.h

report_sources += \
	gprof-report/model/merge/code.c \
	gprof-report/model/merge/merge.c \
	gprof-report/model/merge/merge.h \
	gprof-report/model/merge/state.h

report_sources += \
	gprof-report/model/names/abridged_name.c \
	gprof-report/model/names/abridged_name.h \
	gprof-report/model/names/display_names.c \
	gprof-report/model/names/display_names.h \
	gprof-report/model/names/module_match.c \
	gprof-report/model/names/module_match.h \
	gprof-report/model/names/nearest_names.c \
	gprof-report/model/names/nearest_names.h \
	gprof-report/model/names/short_name.c \
	gprof-report/model/names/short_name.h \
	gprof-report/model/names/spelling.c \
	gprof-report/model/names/spelling.h \
	gprof-report/model/names/symspec.c \
	gprof-report/model/names/symspec.h \
	gprof-report/model/names/typed_name.c \
	gprof-report/model/names/typed_name.h

report_sources += \
	gprof-report/model/overview/authorship.c \
	gprof-report/model/overview/authorship.h \
	gprof-report/model/overview/overview.c \
	gprof-report/model/overview/overview.h \
	gprof-report/model/overview/rollup.c \
	gprof-report/model/overview/rollup.h

report_sources += \
	gprof-report/model/timed/call_times.c \
	gprof-report/model/timed/call_times.h \
	gprof-report/model/timed/distortion.c \
	gprof-report/model/timed/distortion.h \
	gprof-report/model/timed/sequence.c \
	gprof-report/model/timed/sequence.h \
	gprof-report/model/timed/trace.c \
	gprof-report/model/timed/trace.h

report_sources += \
	gprof-report/model/tree/call_tree.c \
	gprof-report/model/tree/call_tree.h \
	gprof-report/model/tree/draft.h \
	gprof-report/model/tree/from_arcs.c \
	gprof-report/model/tree/from_stacks.c \
	gprof-report/model/tree/pruned_graph.c \
	gprof-report/model/tree/pruned_graph.h

report_sources += \
	gprof-report/read/archive.c \
	gprof-report/read/archive.h \
	gprof-report/read/gmon.c \
	gprof-report/read/gmon.h \
	gprof-report/read/gmon_records.c \
	gprof-report/read/gmon_records.h \
	gprof-report/read/import.c \
	gprof-report/read/import.h \
	gprof-report/read/import_calls.c \
	gprof-report/read/import_elided.c \
	gprof-report/read/import_state.h \
	gprof-report/read/import_timed.c \
	gprof-report/read/object_map.c \
	gprof-report/read/object_map.h \
	gprof-report/read/perf_map.c \
	gprof-report/read/perf_map.h \
	gprof-report/read/recording.c \
	gprof-report/read/recording.h \
	gprof-report/read/recording_counted.c \
	gprof-report/read/recording_header.c \
	gprof-report/read/recording_parser.h \
	gprof-report/read/recording_timed.c

report_sources += \
	gprof-report/runs/advice.c \
	gprof-report/runs/advice.h \
	gprof-report/runs/catalog.c \
	gprof-report/runs/catalog.h \
	gprof-report/runs/inputs.c \
	gprof-report/runs/inputs.h \
	gprof-report/runs/liveness.c \
	gprof-report/runs/liveness.h \
	gprof-report/runs/loader.c \
	gprof-report/runs/loader.h \
	gprof-report/runs/operand.c \
	gprof-report/runs/operand.h \
	gprof-report/runs/options.h \
	gprof-report/runs/prune.c \
	gprof-report/runs/prune.h \
	gprof-report/runs/runs.c \
	gprof-report/runs/runs.h \
	gprof-report/runs/snapshot.c \
	gprof-report/runs/snapshot.h \
	gprof-report/runs/window.c \
	gprof-report/runs/window.h

report_sources += \
	gprof-report/support/columns.c \
	gprof-report/support/columns.h \
	gprof-report/support/cursor.c \
	gprof-report/support/cursor.h \
	gprof-report/support/error.c \
	gprof-report/support/error.h \
	gprof-report/support/file.c \
	gprof-report/support/file.h \
	gprof-report/support/groups.c \
	gprof-report/support/groups.h \
	gprof-report/support/index_map.c \
	gprof-report/support/index_map.h \
	gprof-report/support/json.c \
	gprof-report/support/json.h \
	gprof-report/support/map.c \
	gprof-report/support/map.h \
	gprof-report/support/memory.c \
	gprof-report/support/memory.h \
	gprof-report/support/output.c \
	gprof-report/support/output.h \
	gprof-report/support/progress.c \
	gprof-report/support/progress.h \
	gprof-report/support/protobuf.c \
	gprof-report/support/protobuf.h \
	gprof-report/support/text.c \
	gprof-report/support/text.h \
	gprof-report/support/vector.h

report_sources += \
	gprof-report/symbols/binary.c \
	gprof-report/symbols/binary.h \
	gprof-report/symbols/clone_name.c \
	gprof-report/symbols/clone_name.h \
	gprof-report/symbols/cxx_names.c \
	gprof-report/symbols/cxx_names.h \
	gprof-report/symbols/debug_info.c \
	gprof-report/symbols/debug_info.h \
	gprof-report/symbols/debuginfod.c \
	gprof-report/symbols/debuginfod.h \
	gprof-report/symbols/demangle.c \
	gprof-report/symbols/demangle.h \
	gprof-report/symbols/dwarf_file.c \
	gprof-report/symbols/dwarf_file.h \
	gprof-report/symbols/elf_file.c \
	gprof-report/symbols/elf_file.h \
	gprof-report/symbols/elf_symbols.c \
	gprof-report/symbols/fortran_names.c \
	gprof-report/symbols/fortran_names.h \
	gprof-report/symbols/identity.c \
	gprof-report/symbols/identity.h \
	gprof-report/symbols/inlined_copies.c \
	gprof-report/symbols/inlined_copies.h \
	gprof-report/symbols/instruction.c \
	gprof-report/symbols/instruction.h \
	gprof-report/symbols/instruction_aarch64.c \
	gprof-report/symbols/instruction_x86.c \
	runtime/x86/decoder.c \
	gprof-report/symbols/kept_format.c \
	gprof-report/symbols/kept_names.c \
	gprof-report/symbols/kept_names.h \
	gprof-report/symbols/line_table.c \
	gprof-report/symbols/line_table.h \
	gprof-report/symbols/mini_debug_info.c \
	gprof-report/symbols/mini_debug_info.h \
	gprof-report/symbols/namesakes.c \
	gprof-report/symbols/namesakes.h \
	gprof-report/symbols/nm_symbols.c \
	gprof-report/symbols/objdump.c \
	gprof-report/symbols/objdump.h \
	gprof-report/symbols/origins.c \
	gprof-report/symbols/origins.h \
	gprof-report/symbols/plt.c \
	gprof-report/symbols/readers.h \
	gprof-report/symbols/scopes.c \
	gprof-report/symbols/scopes.h \
	gprof-report/symbols/search.c \
	gprof-report/symbols/search.h \
	gprof-report/symbols/sorted.h \
	gprof-report/symbols/source_names.c \
	gprof-report/symbols/source_names.h \
	gprof-report/symbols/symbol_table.c \
	gprof-report/symbols/symbol_table.h \
	gprof-report/symbols/units.c \
	gprof-report/symbols/units.h \
	gprof-report/symbols/unwind_entries.c \
	gprof-report/symbols/zstd_sections.c \
	gprof-report/symbols/zstd_sections.h

report_sources += \
	gprof-report/views/activity.c \
	gprof-report/views/amount.c \
	gprof-report/views/amount.h \
	gprof-report/views/callers.c \
	gprof-report/views/callgrind.c \
	gprof-report/views/dot.c \
	gprof-report/views/export_names.c \
	gprof-report/views/export_names.h \
	gprof-report/views/folded.c \
	gprof-report/views/gmon.c \
	gprof-report/views/grid.c \
	gprof-report/views/grid.h \
	gprof-report/views/header.c \
	gprof-report/views/header.h \
	gprof-report/views/header_counts.c \
	gprof-report/views/header_lines.h \
	gprof-report/views/json.c \
	gprof-report/views/options.h \
	gprof-report/views/parts.c \
	gprof-report/views/parts.h \
	gprof-report/views/pprof.c \
	gprof-report/views/rollup.c \
	gprof-report/views/row_order.c \
	gprof-report/views/row_order.h \
	gprof-report/views/svg.c \
	gprof-report/views/terminal.c \
	gprof-report/views/terminal.h \
	gprof-report/views/tree.c \
	gprof-report/views/tree_choice.c \
	gprof-report/views/tree_choice.h \
	gprof-report/views/view.h \
	gprof-report/views/views.c

report_sources += \
	gprof-report/views/compare/diff.c \
	gprof-report/views/compare/json.c \
	gprof-report/views/compare/names.c \
	gprof-report/views/compare/order.c \
	gprof-report/views/compare/ranks.c \
	gprof-report/views/compare/views.h

report_sources += \
	gprof-report/views/summary/commands.c \
	gprof-report/views/summary/screen.h \
	gprof-report/views/summary/summary.c \
	gprof-report/views/summary/tables.c

report_sources += \
	gprof-report/views/text/annotation.c \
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

report_sources += \
	gprof-report/views/timed/chrome.c \
	gprof-report/views/timed/common.c \
	gprof-report/views/timed/sequence.c \
	gprof-report/views/timed/tables.c \
	gprof-report/views/timed/views.h

check_PROGRAMS += tests/unit/test_archive tests/unit/test_comparison tests/unit/test_profile
tests_unit_test_profile_SOURCES = tests/unit/test_profile.c tests/unit/made_up.h
tests_unit_test_archive_SOURCES = tests/unit/test_archive.c tests/unit/made_up.h
tests_unit_test_comparison_SOURCES = tests/unit/test_comparison.c tests/unit/made_up.h

check_PROGRAMS += tests/unit/test_filter_timed
tests_unit_test_filter_timed_SOURCES = tests/unit/test_filter_timed.c

check_PROGRAMS += tests/unit/test_text
tests_unit_test_text_SOURCES = tests/unit/test_text.c

check_PROGRAMS += tests/unit/test_clone_name
tests_unit_test_clone_name_SOURCES = tests/unit/test_clone_name.c

check_PROGRAMS += tests/unit/test_display_names
tests_unit_test_display_names_SOURCES = tests/unit/test_display_names.c

check_PROGRAMS += tests/unit/test_lookups
tests_unit_test_lookups_SOURCES = tests/unit/test_lookups.c
