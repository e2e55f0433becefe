/* SPDX-License-Identifier: MIT */
/* Plans the counting of a module's functions: surveys it, and then gives each function a way to its
 * stub or a reason. Context: signal, for all. */
#include "plan/x86_64/survey.h"

static bool needs_a_way(const struct function *function)
{
    return !function->has_way && function->reason == FORMAT_REASON_NONE &&
           !(function->facts & FACT_CALLS_HOOK);
}

static void choose_ways(struct survey *survey, struct plan *plan)
{
    struct function *const first = &survey->functions[1], *const end =
                                                              first + survey->function_count;
    /* Plain jumps come first, so that no hop takes the padding that a short function needs. */
    for (struct function *function = first; function < end; function++)
        if (needs_a_way(function))
            survey_try_jump(survey, function, plan);
    for (struct function *function = first; function < end; function++)
        if (needs_a_way(function))
            survey_try_other_ways(survey, function, plan);
}

static bool add_to_plan(const struct survey *survey, struct function *function, struct plan *plan)
{
    if (function->facts & FACT_CALLS_HOOK)
        return true;
    if (!function->has_way)
        return plan_add_left_alone(
            plan, &(struct format_left_alone){function->start - survey->module->bias,
                                              function->size, function->reason});
    const struct plan_entry entry = {
        .start = function->start,
        .hop =
            function->way == ENTRY_BY_HOP ? function->start + (uintptr_t)function->hop_offset : 0,
        .way = function->way,
        .kept = function->patch_offset,
        .moved = function->moved,
        .depth = function->depth,
    };
    function->entry = (uint32_t)plan->entry_count;
    return plan_add_entry(plan, &entry);
}

static enum format_reason survey_and_plan(struct survey *survey, struct plan *plan)
{
    enum format_reason reason = survey_read_unwind_entries(survey);
    if (reason == FORMAT_REASON_NONE)
        reason = survey_read_symbols(survey);
    if (reason != FORMAT_REASON_NONE)
        return reason;
    survey_sweep_code(survey);
    survey_follow_pointers(survey);
    survey_judge_functions(survey);
    const size_t first_detour = plan->detour_count;
    choose_ways(survey, plan);

    for (uint32_t i = 1; i <= survey->function_count; i++)
        survey->out_of_memory |= !add_to_plan(survey, &survey->functions[i], plan);
    for (size_t i = first_detour; i < plan->detour_count; i++)
        plan->detours[i].entry = survey->functions[plan->detours[i].entry].entry;
    return survey->out_of_memory ? FORMAT_REASON_NO_MEMORY : FORMAT_REASON_NONE;
}

enum format_reason plan_functions(const struct plan_module *module, struct plan *plan)
{
    const struct plan before = *plan;
    struct survey survey = {.module = module};
    dynamic_open(module, &survey.dynamic);
    const enum format_reason reason = survey_and_plan(&survey, plan);
    survey_close(&survey);
    if (reason != FORMAT_REASON_NONE) {
        plan->entry_count = before.entry_count;
        plan->detour_count = before.detour_count;
        plan->left_alone_count = before.left_alone_count;
    }
    return reason;
}
