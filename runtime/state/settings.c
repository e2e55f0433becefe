/* SPDX-License-Identifier: MIT */
/* What the user asked for through ARCPROF_ variables. Context: signal, for all. */
#include "state/settings.h"

#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "base/warning.h"

enum { HIGHEST_RATE = 100000, USUAL_TRACE_EVENTS = 1 << 16, MOST_TRACE_EVENTS = 1 << 26 };
enum { USUAL_STACK_BUDGET = 400000, LARGEST_STACK_BUDGET = 1000000000 };

struct settings settings;

char **settings_variable_slot(const char *name)
{
    for (char **slot = __environ; slot != NULL && *slot != NULL; slot++) {
        const char *const rest = text_after(*slot, name);
        if (rest != NULL && *rest == '=')
            return slot;
    }
    return NULL;
}

const char *settings_variable(const char *name)
{
    char **const slot = settings_variable_slot(name);
    const char *const value = slot != NULL ? *slot + strlen(name) + 1 : "";
    return *value != '\0' ? value : NULL;
}

/* The index of the variable's value among `choices`, which end with NULL. */
static unsigned read_choice(const char *name, const char *const *choices, unsigned fallback)
{
    const char *const value = settings_variable(name);
    if (value == NULL)
        return fallback;
    char known[128] = "";
    for (unsigned i = 0; choices[i] != NULL; i++) {
        if (strcmp(value, choices[i]) == 0)
            return i;
        const size_t length = strlen(known);
        text_format(known + length, sizeof known - length, i == 0 ? "%s" : ", %s", choices[i]);
    }
    warning("%s=%s is unknown (it may be %s); using %s", name, value, known, choices[fallback]);
    return fallback;
}

/* 0 for the default. */
static uint64_t read_number(const char *name, uint64_t highest)
{
    const char *const value = settings_variable(name);
    if (value == NULL)
        return 0;
    const char *rest = value;
    uint64_t number = 0;
    if (text_read_number(&rest, 10, &number) && *rest == '\0' && number >= 1 && number <= highest)
        return number;
    warning("%s=%s is not a whole number from 1 to %lu; using the default", name, value, highest);
    return 0;
}

static uint64_t read_trace_events(void)
{
    const uint64_t wanted = read_number("ARCPROF_TRACE_EVENTS", MOST_TRACE_EVENTS);
    uint64_t events = wanted != 0 ? 1 : USUAL_TRACE_EVENTS;
    while (events < wanted)
        events *= 2;
    return events;
}

static bool is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

/* Drops empty items, and the blanks around the others. */
static const char *read_count(void)
{
    const char *item = settings_variable("ARCPROF_COUNT");
    char *const list = item != NULL ? system_keep(strlen(item) + 1) : NULL;
    if (list == NULL)
        return NULL;
    size_t length = 0;
    while (*item != '\0') {
        const char *const comma = text_find(item, ',');
        const char *end = comma;
        while (item < end && is_blank(*item))
            item++;
        while (item < end && is_blank(end[-1]))
            end--;
        if (item < end && length > 0)
            list[length++] = ',';
        while (item < end)
            list[length++] = *item++;
        item = comma + (*comma != '\0');
    }
    return length > 0 && strcmp(list, "0") != 0 ? list : NULL;
}

void settings_read(void)
{
    static const char *const clocks[] = {FORMAT_CLOCK_NAMES, NULL};
    static const char *const modes[] = {FORMAT_MODE_NAMES, NULL};
    static const char *const switches[] = {"0", "1", NULL};
    settings.clock = read_choice("ARCPROF_CLOCK", clocks, FORMAT_CLOCK_CPU);
    settings.mode = read_choice("ARCPROF_MODE", modes, FORMAT_MODE_COUNT);
    settings.rate = read_number("ARCPROF_RATE", HIGHEST_RATE);
    settings.trace_events = read_trace_events();
    settings.stack_budget =
        read_number("ARCPROF_STACK_BUDGET", LARGEST_STACK_BUDGET) ?: USUAL_STACK_BUDGET;
    settings.count = read_count();
    settings.paused = read_choice("ARCPROF_PAUSED", switches, false);
    settings.patch = read_choice("ARCPROF_PATCH", switches, true);
    settings.gmon = read_choice("ARCPROF_GMON", switches, true);
    settings.keep = read_choice("ARCPROF_KEEP", switches, true);
}
