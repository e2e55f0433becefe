/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints functions' instructions, with self time in the margin. */
#include <inttypes.h>

#include "cli/settings.h"
#include "filter/selection.h"
#include "model/hot_spots.h"
#include "support/text.h"
#include "symbols/objdump.h"
#include "views/text/sections.h"

enum { LARGEST_GAP = 256 }; /* between samples that are shown as one stretch of code */

struct disassembly {
    struct listing *listing;
    const struct module *module;
    hot_spots spots; /* of the function */
};

static bool write_stretch(const struct disassembly *disassembly, uint64_t low, uint64_t high,
                          struct error *error)
{
    const struct listing *listing = disassembly->listing;
    const hot_spots *spots = &disassembly->spots;
    assembly lines = {0};
    const bool demangled = listing->report->settings->naming.demangling != DEMANGLE_NONE;
    const bool done =
        objdump_disassemble(&lines, disassembly->module->path, low, high, demangled, error);
    uint32_t spot = 0;
    while (spot < spots->count && spots->items[spot].address < low)
        spot++;
    for (uint32_t i = 0; done && i < lines.count; i++) {
        const uint64_t end = i + 1 < lines.count ? lines.items[i + 1].address : high;
        double amount = 0;
        for (; spot < spots->count && spots->items[spot].address < end; spot++)
            amount += spots->items[spot].amount;
        listing_write_share(listing, listing->out, amount);
        fprintf(listing->out, " %10" PRIx64 ":  ", lines.items[i].address);
        text_write_line(listing->out, lines.items[i].text);
    }
    assembly_free(&lines);
    return done;
}

/* A function's clones and inlined copies lie outside its own range. Only a recording's samples
 * fall on the starts of instructions, where objdump can begin. */
static bool write_other_parts(const struct disassembly *disassembly,
                              const struct function *function, struct error *error)
{
    const struct listing *listing = disassembly->listing;
    const hot_spots *spots = &disassembly->spots;
    for (uint32_t i = 0; i < spots->count;) {
        const uint64_t low = spots->items[i].address;
        uint64_t last = low;
        double amount = 0;
        for (; i < spots->count && spots->items[i].address - last <= LARGEST_GAP &&
               spots->items[i].address - function->address >= function->size;
             i++) {
            last = spots->items[i].address;
            amount += spots->items[i].amount;
        }
        if (amount == 0) {
            i++;
        } else if (listing->profile.bin_size != 0) {
            listing_write_share(listing, listing->out, amount);
            fprintf(listing->out, " %10" PRIx64 ":  (in a clone; see --no-fold-clones)\n", low);
        } else {
            fprintf(listing->out, "%*s\n", SHARE_MARGIN + 11, "...");
            if (!write_stretch(disassembly, low, last + 1, error))
                return false;
        }
    }
    return true;
}

static hot_spots spots_of(const struct profile *profile, uint32_t function)
{
    hot_spots spots = hot_spots_find(profile, profile->functions.items[function].module);
    VECTOR_KEEP(spot, spots, spot->function == function);
    return spots;
}

static bool write_function(struct listing *listing, uint32_t index, struct error *error)
{
    const struct function *function = &listing->profile.functions.items[index];
    const struct module *module = &listing->profile.modules.items[function->module];
    if (module->unavailable || module->mixed_builds)
        return fail(error, "%s: cannot disassemble %s, as this is not the one build that ran",
                    module->path, function->name);
    listing_start_section(listing);
    fprintf(listing->out, "Disassembly of %s:\n", listing->labels[index]);
    listing_write_share(listing, listing->out, listing->summary.functions[index].self);
    fprintf(listing->out, "%14s(self %s and share of the run)\n", "", listing->unit);
    struct disassembly disassembly = {listing, module, spots_of(&listing->profile, index)};
    const bool done =
        (function->size == 0 || write_stretch(&disassembly, function->address,
                                              function->address + function->size, error)) &&
        write_other_parts(&disassembly, function, error);
    VECTOR_FREE(disassembly.spots);
    return done;
}

struct candidate {
    double self;
    uint32_t function;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->self != b->self ? COMPARE(b->self, a->self) : COMPARE(a->function, b->function);
}

bool disassembly_write(struct listing *listing, struct error *error)
{
    struct choice choice;
    selection_choose(&choice, listing->options, SUBJECT_DISASSEMBLY, &listing->profile);
    VECTOR(struct candidate) chosen = {0};
    for (uint32_t i = 0; i < listing->profile.functions.count; i++) {
        if (choice.included[i] && listing->profile.functions.items[i].module != NONE)
            VECTOR_PUSH(chosen, {listing->summary.functions[i].self, i});
    }
    selection_free(&choice);
    VECTOR_SORT(chosen, compare_candidates);
    bool done = chosen.count != 0 || fail(error, "--disassemble: there is no function to show");
    for (uint32_t i = 0; done && i < chosen.count && i < listing->top; i++)
        done = write_function(listing, chosen.items[i].function, error);
    listing_write_omitted(listing, chosen.count, "function");
    VECTOR_FREE(chosen);
    if (done && !listing->options->brief)
        explain_disassembly(listing);
    return done;
}
