/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What --diff, --ranks and --order add to the JSON. docs/comparing.md, mpi.md and order.md describe
 * the fields. */
#include "compare/first_calls.h"
#include "compare/gate.h"
#include "compare/ranks.h"
#include "model/amount.h"
#include "views/compare/views.h"
#include "views/grid.h"

static void write_time_change(struct json *json, const char *key, const struct time_change *time)
{
    json_open(json, key, '{');
    json_number(json, "before", time->before);
    json_number(json, "after", time->after);
    json_number(json, "noise", amount_rounded(time->noise));
    json_bool(json, "significant", time->significant);
    json_close(json, '}');
}

static void write_change(struct json *json, const struct report *report, const uint32_t *ids,
                         const struct change *change)
{
    static const char *const fates[] = {[FATE_KEPT] = "kept",
                                        [FATE_NEW] = "new",
                                        [FATE_VANISHED] = "vanished",
                                        [FATE_UNCERTAIN] = "uncertain"};
    json_open(json, NULL, '{');
    json_index(json, "id", renumbered(ids, change->function));
    json_text(json, "name", change->name);
    json_text(json, "module", change->module);
    json_text(json, "file", change->unit);
    json_text(json, "status", fates[change->fate]);
    write_time_change(json, "self", &change->self);
    write_time_change(json, "total", &change->total);
    json_open(json, "calls", '{');
    json_count_or_null(json, "before", change->calls.before, change->calls.before_known);
    json_count_or_null(json, "after", change->calls.after, change->calls.after_known);
    json_close(json, '}');
    json_bool(json, "calls_partial", change->calls.before_partial || change->calls.after_partial);
    if (report->gate->enabled)
        json_bool(json, "failed",
                  gate_judge(report->gate, report->comparison, change) != VERDICT_PASSED);
    json_close(json, '}');
}

static void write_side(struct json *json, const char *key, const struct summary *summary,
                       uint32_t runs)
{
    json_open(json, key, '{');
    json_number(json, "seconds", summary->amount);
    json_count(json, "samples", summary->signals);
    json_count(json, "runs", runs);
    json_close(json, '}');
}

static void write_diff(struct json *json, const struct report *report, const uint32_t *ids)
{
    const struct comparison *comparison = report->comparison;
    json_open(json, "diff", '{');
    json_text(json, "base", comparison->base_name);
    json_bool(json, "repeated", comparison->repeated);
    json_bool(json, "crowded", comparison->crowded);
    if (report->gate->enabled)
        json_bool(json, "too_noisy", gate_blind_spot(report->gate, comparison) > 0);
    write_side(json, "before", comparison->base_summary, comparison->runs_before);
    write_side(json, "after", report->summary, comparison->runs_after);
    json_open(json, "functions", '[');
    for (uint32_t i = 0; i < grid_rows_kept(comparison->changes.count, report->options->top); i++)
        write_change(json, report, ids, &comparison->changes.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_rank_number(struct json *json, const struct ranks *ranks, uint32_t member)
{
    if (member == NONE)
        json_null(json, "slowest");
    else
        json_integer(json, "slowest", ranks->members.items[member].number);
}

static void write_time_spread(struct json *json, const char *key, const struct ranks *ranks,
                              const struct time_spread *time)
{
    json_open(json, key, '{');
    json_number(json, "min", time->min);
    json_number(json, "mean", amount_rounded(time->sum) / ranks->members.count);
    json_number(json, "max", time->max);
    write_rank_number(json, ranks, time->largest);
    json_close(json, '}');
}

static void write_ranked_function(struct json *json, const struct report *report,
                                  const uint32_t *ids, const struct ranks *ranks,
                                  const struct ranked_function *row)
{
    json_open(json, NULL, '{');
    json_index(json, "id", renumbered(ids, row->function));
    json_text(json, "name", report->profile->code->functions.items[row->function].name);
    write_time_spread(json, "self", ranks, &row->spread.self);
    write_time_spread(json, "total", ranks, &row->spread.total);
    json_bool(json, "calls_partial", report->summary->functions[row->function].partial);
    if (HAS_CALLS(&report->summary->functions[row->function])) {
        json_open(json, "calls", '{');
        json_count(json, "min", row->spread.min_calls);
        json_number(json, "mean", (double)row->spread.sum_of_calls / ranks->members.count);
        json_count(json, "max", row->spread.max_calls);
        json_close(json, '}');
    } else {
        json_null(json, "calls");
    }
    json_close(json, '}');
}

static void write_ranks(struct json *json, const struct report *report, const uint32_t *ids)
{
    struct ranks ranks;
    ranks_compute(&ranks, report->profile);
    json_open(json, "ranks", '{');
    json_count(json, "count", ranks.members.count);
    write_rank_number(json, &ranks, ranks.slowest);
    json_number(json, "others_waited", ranks.others_waited);
    json_open(json, "members", '[');
    VECTOR_EACH (member, ranks.members) {
        json_open(json, NULL, '{');
        json_integer(json, "rank", member->number);
        json_text(json, "host", member->host);
        json_number(json, "seconds", member->amount);
        json_number(json, "outside_mpi", member->outside_mpi);
        json_number(json, "in_mpi", member->in_calls);
        json_number(json, "busiest_thread", member->busiest);
        json_count(json, "threads", member->threads);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "functions", '[');
    for (uint32_t i = 0; i < grid_rows_kept(ranks.functions.count, report->options->top); i++)
        write_ranked_function(json, report, ids, &ranks, &ranks.functions.items[i]);
    json_close(json, ']');
    json_close(json, '}');
    ranks_free(&ranks);
}

static void write_order(struct json *json, const struct report *report, const uint32_t *ids)
{
    const struct first_calls calls = first_calls_compute(report->profile);
    json_open(json, "order", '[');
    for (uint32_t i = 0; i < grid_rows_kept(calls.count, report->options->top); i++) {
        const struct first_call *call = &calls.items[i];
        const struct function_total *total = &report->summary->functions[call->function];
        json_open(json, NULL, '{');
        json_index(json, "id", renumbered(ids, call->function));
        json_text(json, "name", report->profile->code->functions.items[call->function].name);
        json_text(json, "file", profile_function_file(report->profile, call->function));
        json_index(json, "first_caller", renumbered(ids, call->caller));
        json_count_or_null(json, "calls", total->calls, total->counted);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(calls.items);
}

void compare_write_json(struct json *json, const struct report *report, const uint32_t *ids)
{
    json->line_depth++; /* their rows lie one level deeper than the document's own */
    if (report->comparison != NULL)
        write_diff(json, report, ids);
    if (report->options->ranks)
        write_ranks(json, report, ids);
    json->line_depth--;
    if (report->options->order)
        write_order(json, report, ids);
}
