/* SPDX-License-Identifier: MIT */
/* Executable memory for stubs. A forked child inherits it. Context: signal, unless stated. */
#include "stub_memory.h"

#include <sys/mman.h>

#include "patch/patch.h"
#include "patch/rewrite.h"

enum {
    HOT_AREA_STUBS = 512,
    HOT_AREA_LIMIT = STUB_LIMIT / HOT_AREA_STUBS,
    HOT_AREA_SIZE = 64 * KB,
    HOT_AREA_SPANS = 8 * HOT_AREA_STUBS,
    AREA_LIMIT = 4096,
    PLACEMENT_STEP = 64 * KB,
    PLACEMENT_TRIES = 32,
};

struct stub_area {
    uintptr_t code;  /* 0 while the area is unused */
    uintptr_t owner; /* the start of the module */
    size_t size, used;
    uint32_t span_count;
    struct system_range module; /* whose entries it holds; empty for a hot area */
    bool is_hot, is_writable;
    uint32_t block, counters_used; /* of a hot area: which HOT_AREA_STUBS counters it gives out */

    /* One mapping holds these three. Few frames are ever made, so most of it is never touched. */
    char *notes;
    struct stub_span *spans;
    uint8_t *frames;
    size_t records_size;
};

static struct stub_area areas[AREA_LIMIT] LARGE;
static uint32_t area_count;
static bool block_is_taken[HOT_AREA_LIMIT];

/* Maps `size` bytes at `wanted`, or anywhere else that a 32-bit distance reaches from the load. */
static uintptr_t map_in_reach(const struct load *load, uintptr_t wanted, size_t size)
{
    const long result = system_mmap(wanted / PLACEMENT_STEP * PLACEMENT_STEP, size,
                                    PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (system_failed(result))
        return 0;
    /* Half of the reach on each side, so that all of a module's areas also reach each other. */
    const uintptr_t code = (uintptr_t)result, reach = INT32_MAX / 2;
    if (code + reach > load->end && code + size < load->start + reach)
        return code;
    system_unmap((void *)code, size);
    return 0;
}

/* Prefers a place below the module. Above an executable it could get in the way of the heap, so
 * there it goes as far off as it can. One that is not position-independent has only 4 MB below. */
static uintptr_t map_near(const struct load *load, size_t size)
{
    uintptr_t top = load->start, code = 0;
    for (const struct stub_area *area = areas; area < areas + area_count; area++)
        if (area->code != 0 && area->owner == load->start && area->code < top)
            top = area->code;
    uintptr_t distance = size;
    for (int i = 0; code == 0 && i < PLACEMENT_TRIES && distance + PLACEMENT_STEP <= top; i++) {
        code = map_in_reach(load, top - distance, size);
        distance += i < PLACEMENT_TRIES / 2 ? PLACEMENT_STEP : distance / 2;
    }
    top = load->start + INT32_MAX / 2;
    for (const struct stub_area *area = areas; area < areas + area_count; area++)
        if (area->code > load->start && area->owner == load->start && area->code < top)
            top = area->code;
    return code != 0 ? code : map_in_reach(load, top - size, size);
}

/* The area's code is writable and cannot run yet. */
static struct stub_area *add_area(const struct load *load, size_t size, size_t span_limit,
                                  size_t notes_size)
{
    struct stub_area *area = areas;
    while (area < areas + area_count && area->code != 0)
        area++;
    notes_size = round_up(notes_size, sizeof(uintptr_t));
    const size_t records_size =
        notes_size + span_limit * (sizeof(struct stub_span) + STUB_FRAME_SIZE);
    char *const records = area < areas + AREA_LIMIT ? system_map(records_size) : NULL;
    if (records == NULL)
        return NULL;
    const uintptr_t code = map_near(load, size);
    if (code == 0) {
        system_unmap(records, records_size);
        return NULL;
    }
    struct stub_span *const spans = (struct stub_span *)(records + notes_size);
    *area = (struct stub_area){.owner = load->start,
                               .size = size,
                               .is_writable = true,
                               .notes = records,
                               .spans = spans,
                               .frames = (uint8_t *)(spans + span_limit),
                               .records_size = records_size};
    STORE(area->code, code);
    if (area == areas + area_count)
        STORE(area_count, area_count + 1);
    return area;
}

static void remove_area(struct stub_area *area)
{
    system_unmap((void *)EXCHANGE(area->code, 0), area->size);
    system_unmap(area->notes, area->records_size);
    if (area->is_hot)
        block_is_taken[area->block] = false;
}

static struct stub_area *add_hot_area(const struct load *load)
{
    uint32_t block = 0;
    while (block < HOT_AREA_LIMIT && block_is_taken[block])
        block++;
    struct stub_area *const area = block < HOT_AREA_LIMIT
                                       ? add_area(load, HOT_AREA_SIZE, HOT_AREA_SPANS,
                                                  (size_t)HOT_AREA_STUBS * STUB_NOTES_SIZE)
                                       : NULL;
    if (area != NULL) {
        area->is_hot = block_is_taken[block] = true;
        area->block = block;
    }
    return area;
}

static bool has_room_for_hot_stub(const struct stub_area *area, const struct load *load)
{
    return area->code != 0 && area->is_hot && area->owner == load->start &&
           area->counters_used + STUB_COUNTER_LIMIT <= HOT_AREA_STUBS &&
           area->used + STUB_SIZE_LIMIT <= area->size &&
           area->span_count + STUB_SPAN_LIMIT <= HOT_AREA_SPANS;
}

static struct code end_of(struct stub_area *area)
{
    return (struct code){.area = area,
                         .bytes = (uint8_t *)area->code,
                         .size = area->used,
                         .spans = area->spans,
                         .span_count = area->span_count,
                         .next_counter = area->block * HOT_AREA_STUBS + area->counters_used,
                         .notes = area->notes + (size_t)area->counters_used * STUB_NOTES_SIZE};
}

bool stub_memory_begin_hot(const struct load *load, struct code *code)
{
    struct stub_area *area = areas;
    while (area < areas + area_count && !has_room_for_hot_stub(area, load))
        area++;
    if (area == areas + area_count && (area = add_hot_area(load)) == NULL)
        return false;
    /* The whole area is made writable. For a part of it, the kernel would have to split the mapping
     * and join it again, which is slower. */
    if (!area->is_writable && !rewrite_set_writable(area->code, area->size, true))
        return false;
    area->is_writable = true;
    *code = end_of(area);
    return true;
}

bool stub_memory_begin_area(const struct load *load, struct system_range module, size_t size,
                            size_t span_limit, size_t notes_size, struct code *code)
{
    struct stub_area *const area =
        add_area(load, round_up(size, system_page_size), span_limit, notes_size);
    if (area == NULL)
        return false;
    area->module = module;
    *code = end_of(area);
    return true;
}

bool stub_memory_finish(const struct code *code)
{
    struct stub_area *const area = code->area;
    area->counters_used = code->next_counter - area->block * HOT_AREA_STUBS;
    if (code->failed)
        return false;
    area->used = code->size;
    STORE(area->span_count, code->span_count);
    return true;
}

bool stub_memory_protect(void)
{
    bool all_can_run = true;
    for (struct stub_area *area = areas; area < areas + area_count; area++) {
        if (area->code == 0 || !area->is_writable)
            continue;
        area->is_writable = !rewrite_set_writable(area->code, area->size, false);
        all_can_run &= !area->is_writable;
    }
    return all_can_run;
}

void *stub_memory_notes_of(uintptr_t address)
{
    for (const struct stub_area *area = areas; area < areas + LOAD(area_count); area++) {
        const uintptr_t code = LOAD(area->code);
        if (code != 0 && LOAD(area->span_count) != 0 && address >= area->module.start &&
            address < area->module.end && LOAD(area->code) == code)
            return area->notes;
    }
    return NULL;
}

void stub_memory_drop(const struct code *code)
{
    remove_area(code->area);
}

void stub_memory_release(uintptr_t start, uintptr_t end)
{
    for (struct stub_area *area = areas; area < areas + area_count; area++)
        if (area->code != 0 && area->owner >= start && area->owner < end)
            remove_area(area);
}

/* Context: hook. */
static bool find_span(const struct stub_area *area, uintptr_t code, uintptr_t pc,
                      struct stub_place *place)
{
    const uint32_t count = LOAD(area->span_count);
    uint32_t next = 0;
    for (uint32_t high = count; next < high;) {
        const uint32_t middle = (next + high) / 2;
        if (code + area->spans[middle].offset <= pc)
            next = middle + 1;
        else
            high = middle;
    }
    if (next == 0)
        return false;
    place->span = &area->spans[next - 1];
    place->start = code + place->span->offset;
    place->end = code + (next < count ? area->spans[next].offset : area->size);
    place->frame = area->frames + (size_t)(next - 1) * STUB_FRAME_SIZE;
    return true;
}

bool stub_memory_find(uintptr_t pc, struct stub_place *place)
{
    for (const struct stub_area *area = areas; area < areas + LOAD(area_count); area++) {
        const uintptr_t code = LOAD(area->code);
        /* The second look is for an area that was given to another module in between. */
        if (code != 0 && pc - code < LOAD(area->size) && LOAD(area->code) == code)
            return find_span(area, code, pc, place);
    }
    return false;
}
