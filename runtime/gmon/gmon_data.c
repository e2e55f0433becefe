/* SPDX-License-Identifier: MIT */
/* Sums a recording's samples and arcs for gmon.out. Context: signal, for all. */
#include "gmon/gmon_data.h"

#include <link.h>
#include <sys/auxv.h>

#include "gmon/gmon.h"
#include "modules/modules.h"
#include "record/recording.h"
#include "state/thread.h"
#include "unwind/unwind.h"

#define EACH_ENTRY(type, entry, chunk)                                                             \
    for (const type *(entry) = (const void *)((chunk) + 1);                                        \
         (const char *)((entry) + 1) <= (const char *)(chunk) + (chunk)->size; (entry)++)

struct census {
    bool mcount, enter;
    size_t arcs; /* of the first ledger, which has each at most once for each kind */
    uint32_t ledger;
};

struct gathering {
    struct gmon_data *data;
    struct table *entered; /* functions that -finstrument-functions counts, where -pg does too */
    uintptr_t bias;
    bool out_of_memory;
};

static bool in_executable(format_place place)
{
    return FORMAT_PLACE_MODULE(place) == modules_executable();
}

/* A library call's arc ends at a slot of the GOT, which GNU gprof would take for the last function.
 */
static bool is_executable_call(const struct format_arc *arc)
{
    return LOAD(arc->ledger) != 0 && in_executable(arc->callee) &&
           FORMAT_ARC_KIND(arc->tag) != FORMAT_ARC_LIBRARY;
}

static void take_census(const struct format_chunk *chunk, void *pointer)
{
    struct census *const census = pointer;
    EACH_ENTRY(struct format_arc, arc, chunk)
    {
        if (!is_executable_call(arc))
            continue;
        *(FORMAT_ARC_KIND(arc->tag) == FORMAT_ARC_MCOUNT ? &census->mcount : &census->enter) = true;
        census->ledger = census->ledger ?: arc->ledger;
        census->arcs += arc->ledger == census->ledger;
    }
}

bool gmon_has_calls(void)
{
    struct census census = {0};
    recording_visit(FORMAT_ARCS, take_census, &census);
    return census.mcount || census.enter;
}

static size_t bin_count(const struct gmon_data *data)
{
    return (data->high - data->low) / GMON_BIN_SIZE;
}

static bool make_bins(struct gathering *gathering)
{
    struct gmon_data *const data = gathering->data;
    if (data->weights == NULL)
        data->weights = system_map(bin_count(data) * sizeof *data->weights);
    gathering->out_of_memory |= data->weights == NULL;
    return data->weights != NULL;
}

static void add_samples(const struct format_chunk *chunk, void *pointer)
{
    struct gathering *const gathering = pointer;
    struct gmon_data *const data = gathering->data;
    EACH_ENTRY(struct format_sample, sample, chunk)
    {
        const uint64_t address = FORMAT_PLACE_ADDRESS(sample->place);
        if (LOAD(sample->ledger) != 0 && in_executable(sample->place) && address >= data->low &&
            address < data->high && make_bins(gathering)) {
            const uint64_t bin = (address - data->low) / GMON_BIN_SIZE;
            data->weights[bin] += sample->weight;
            if (data->heaviest[bin / GMON_PIECE_BINS] < data->weights[bin])
                data->heaviest[bin / GMON_PIECE_BINS] = data->weights[bin];
            data->weight += sample->weight;
            data->signals += sample->signals;
        }
    }
}

/* The tables grow with the distinct keys, which are far fewer than the entries of many threads. */
static void add_to_table(struct gathering *gathering, struct table **table,
                         const struct table_key *key, uint64_t amount)
{
    struct table_entry *const entry = table_find_entry(*table, key);
    if (entry != NULL) {
        entry->value += amount;
        return;
    }
    struct table *const roomy = arena_table_with_room(&thread_current->arena, *table);
    if (roomy != NULL)
        table_insert(*table = roomy, key, amount);
    else
        gathering->out_of_memory = true;
}

static void note_entered(const struct format_chunk *chunk, void *pointer)
{
    struct gathering *const gathering = pointer;
    EACH_ENTRY(struct format_arc, arc, chunk)
    {
        const struct table_key key = {FORMAT_PLACE_ADDRESS(arc->callee) + TABLE_LOWEST_KEY, 0, 0};
        if (is_executable_call(arc) && FORMAT_ARC_KIND(arc->tag) != FORMAT_ARC_MCOUNT)
            add_to_table(gathering, &gathering->entered, &key, 1);
    }
}

static bool counted_twice(const struct gathering *gathering, const struct format_arc *arc)
{
    uintptr_t start = 0, end = 0;
    return gathering->entered != NULL && FORMAT_ARC_KIND(arc->tag) == FORMAT_ARC_MCOUNT &&
           unwind_function_bounds(gathering->bias + FORMAT_PLACE_ADDRESS(arc->callee) - 1, &start,
                                  &end) &&
           table_find(gathering->entered,
                      &(struct table_key){start - gathering->bias + TABLE_LOWEST_KEY, 0, 0}) != 0;
}

static void add_arcs(const struct format_chunk *chunk, void *pointer)
{
    struct gathering *const gathering = pointer;
    EACH_ENTRY(struct format_arc, arc, chunk)
    {
        const uint64_t count = LOAD(arc->count);
        if (!is_executable_call(arc) || !in_executable(arc->caller) || count == 0 ||
            counted_twice(gathering, arc))
            continue;
        /* A return address may already be the next function's first byte. */
        const uint64_t caller =
            FORMAT_PLACE_ADDRESS(arc->caller) - (FORMAT_ARC_KIND(arc->tag) != FORMAT_ARC_INLINED);
        const struct table_key key = {FORMAT_PLACE_ADDRESS(arc->callee) + TABLE_LOWEST_KEY, caller,
                                      0};
        add_to_table(gathering, &gathering->data->arcs, &key, count);
    }
}

static void find_code(struct gmon_data *data)
{
    const ElfW(Phdr) *const segments = (const void *)getauxval(AT_PHDR);
    data->low = UINT64_MAX;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        const ElfW(Phdr) *const segment = &segments[i];
        if (segment->p_type == PT_LOAD && segment->p_vaddr < data->low)
            data->low = segment->p_vaddr / GMON_BIN_SIZE * GMON_BIN_SIZE;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            data->high = round_up(segment->p_vaddr + segment->p_memsz, GMON_BIN_SIZE);
    }
}

bool gmon_data_gather(struct gmon_data *data)
{
    data->arena_before = thread_current->arena;
    find_code(data);
    struct census census = {0};
    recording_visit(FORMAT_ARCS, take_census, &census);
    const struct load *const executable = modules_identify(getauxval(AT_ENTRY));
    if (executable == NULL || data->high <= data->low)
        return false;
    const size_t pieces = bin_count(data) / GMON_PIECE_BINS + 1;
    data->heaviest = arena_allocate(&thread_current->arena, pieces * sizeof *data->heaviest);
    data->arcs = arena_table(&thread_current->arena, table_capacity_for(census.arcs));
    if (data->heaviest == NULL || data->arcs == NULL)
        return false;

    struct gathering gathering = {.data = data, .bias = executable->bias};
    recording_visit(FORMAT_SAMPLES, add_samples, &gathering);
    recording_visit(FORMAT_WAITS, add_samples, &gathering);
    recording_visit(FORMAT_KERNEL_SAMPLES, add_samples, &gathering);
    if (census.mcount && census.enter) {
        if ((gathering.entered = arena_table_with_room(&thread_current->arena, NULL)) == NULL)
            return false;
        recording_visit(FORMAT_ARCS, note_entered, &gathering);
    }
    recording_visit(FORMAT_ARCS, add_arcs, &gathering);
    return !gathering.out_of_memory;
}

void gmon_data_free(struct gmon_data *data)
{
    if (data->weights != NULL)
        system_unmap(data->weights, bin_count(data) * sizeof *data->weights);
    arena_roll_back(&thread_current->arena, &data->arena_before);
}
