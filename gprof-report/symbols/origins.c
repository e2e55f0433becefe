/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A family is all the symbols that have one stem, such as f, f.part.0 and another file's static f.
 * It is divided into functions when one of its members is first asked about. */
#include "symbols/origins.h"

#include <ctype.h>
#include <string.h>
#include <zlib.h>

#include "support/memory.h"
#include "support/text.h"
#include "symbols/clone_name.h"
#include "symbols/namesakes.h"

struct family {
    struct origins *origins;
    struct binary *binary;
    VECTOR(uint32_t) members; /* in order of address */
    VECTOR(uint32_t) leaders;
    VECTOR(uint32_t) unplaced; /* the leaders whose object file is unknown */
    struct map scopes;         /* leaders, by object file and renaming suffix */
    struct map names;          /* members, by object file and whole name */
};

static uint64_t hash(const char *text, size_t length)
{
    return PAIR(length, crc32_z(0, (const Bytef *)text, length));
}

static void index_families(struct origins *origins, const struct binary *binary)
{
    if (origins->items != NULL)
        return;
    origins->items = NEW_ARRAY(struct origin, binary->table.named_count);
    origins->next = NEW_ARRAY(uint32_t, binary->table.named_count);
    for (uint32_t i = binary->table.named_count; i-- > 0;) {
        const struct symbol *symbol = binary_symbol(binary, i);
        const bool stub = symbol->flags & SYMBOL_PLT;
        origins->items[i] = (struct origin){.leader = stub ? i : NONE, .hot = i, .cold = NONE};
        if (stub)
            continue;
        const struct clone_name name = clone_name_parse(symbol->name);
        uint32_t *first = map_entry(&origins->families, hash(name.stem, name.stem_length), 0);
        /* Most families are one symbol that is no clone. Such a symbol is settled at once, and
         * that is undone if another member turns up. */
        if (*first != NONE)
            origins->items[*first] = (struct origin){.leader = NONE, .hot = *first, .cold = NONE};
        else if (!name.clone)
            origins->items[i] =
                (struct origin){.leader = i, .hot = i, .cold = NONE, .unit = symbol->unit};
        origins->next[i] = *first;
        *first = i;
    }
}

/* The next symbol with the stem, from `index` on; or NONE. */
static uint32_t member_from(const struct origins *origins, const struct binary *binary,
                            uint32_t index, const char *stem, size_t length)
{
    for (; index != NONE; index = origins->next[index]) {
        const struct clone_name name = clone_name_parse(binary_symbol(binary, index)->name);
        if (name.stem_length == length && memcmp(name.stem, stem, length) == 0)
            break;
    }
    return index;
}

static uint32_t first_member(const struct origins *origins, const struct binary *binary,
                             const char *stem, size_t length)
{
    return member_from(origins, binary, map_find(&origins->families, hash(stem, length), 0), stem,
                       length);
}

/* A mangled name says whether it is one function throughout the program, even where all that is
 * left of it is a local clone in each object file. */
static bool has_external_linkage(const char *name)
{
    if (!text_starts_with(name, "_Z") || strstr(name, "_GLOBAL__N") != NULL)
        return false;
    for (const char *mark = strchr(name, 'L'); mark != NULL; mark = strchr(mark + 1, 'L'))
        if (isdigit((unsigned char)mark[1]))
            return false;
    return true;
}

static bool branches_into(struct binary *binary, uint32_t from, uint32_t to)
{
    const struct symbol source = binary_scan(binary, from);
    const struct symbol *target = binary_symbol(binary, to);
    for (uint32_t i = 0; i < source.branch_count; i++)
        if (binary->table.branches.items[source.first_branch + i].target - target->address <
            target->size)
            return true;
    return false;
}

/* Finds the original of a clone that has none in its own object file. It may be a global function,
 * or one that link-time optimisation moved. Returns NONE if it was a static function of which only
 * clones are left. */
static uint32_t find_original(const struct family *family, uint32_t clone, bool remainder)
{
    if (family->unplaced.count == 0)
        return NONE;
    VECTOR_EACH (leader, family->unplaced)
        if (remainder && branches_into(family->binary, *leader, clone))
            return *leader;
    const char *source = binary_source(family->binary, clone);
    if (source == NULL)
        return family->unplaced.count == 1 ? family->unplaced.items[0] : NONE;
    VECTOR_EACH (leader, family->unplaced)
        if (binary_source(family->binary, *leader) == source)
            return *leader;
    return NONE;
}

static void place_member(struct family *family, uint32_t index, const struct clone_name *name)
{
    const struct symbol symbol = *binary_symbol(family->binary, index);
    const bool renamed = name->renamed_length > name->stem_length;
    const bool external = name->clone && !renamed && has_external_linkage(symbol.name);
    const uint64_t suffix = hash(name->stem, name->renamed_length);
    uint32_t leader = map_find(&family->scopes, symbol.object, suffix);
    if (leader == NONE && external)
        leader = map_find(&family->scopes, 0, suffix);
    if (name->clone && !renamed && !external && (leader == NONE || symbol.object == 0))
        leader = find_original(family, index, name->remainder);
    const uint32_t object = external ? 0 : symbol.object;
    if (leader == NONE) {
        leader = index;
        VECTOR_PUSH(family->leaders, leader);
        family->origins->items[index].unit = object != 0 ? symbol.unit : NULL;
        if (object == 0)
            VECTOR_PUSH(family->unplaced, leader);
    }
    uint32_t *scope = map_entry(&family->scopes, object, suffix);
    if (*scope == NONE)
        *scope = leader;
    family->origins->items[index].leader = leader;
    family->origins->items[index].remainder = name->remainder;
    family->origins->items[index].resumed = name->resumed;
    *map_entry(&family->names, symbol.object, hash(symbol.name, strlen(symbol.name))) = index;
}

/* Links f.cold to f. Where several symbols are called f, takes the one in the same object file. */
static bool attach_cold_piece(struct family *family, uint32_t index, const struct clone_name *name)
{
    const struct symbol *symbol = binary_symbol(family->binary, index);
    const uint64_t hot_name = hash(symbol->name, name->hot_length);
    uint32_t hot = map_find(&family->names, symbol->object, hot_name);
    if (hot == NONE)
        hot = map_find(&family->names, 0, hot_name);
    if (hot == NONE)
        return false;
    family->origins->items[index] = family->origins->items[hot];
    family->origins->items[hot].cold = index;
    return true;
}

static void place_members(struct family *family)
{
    enum { ORIGINALS, CLONES, COLD_PIECES };
    for (int round = ORIGINALS; round <= COLD_PIECES; round++) {
        VECTOR_EACH (member, family->members) {
            const char *text = binary_symbol(family->binary, *member)->name;
            const struct clone_name name = clone_name_parse(text);
            const bool cold = text[name.hot_length] != '\0';
            if (round == (cold         ? COLD_PIECES
                          : name.clone ? CLONES
                                       : ORIGINALS) &&
                !(cold && attach_cold_piece(family, *member, &name)))
                place_member(family, *member, &name);
        }
    }
}

static void settle_family(struct origins *origins, struct binary *binary, uint32_t index)
{
    const struct clone_name name = clone_name_parse(binary_symbol(binary, index)->name);
    const char *stem = name.stem;
    const size_t length = name.stem_length;
    const uint32_t first = first_member(origins, binary, stem, length);
    struct family family = {.origins = origins, .binary = binary};
    for (uint32_t i = first; i != NONE;
         i = member_from(origins, binary, origins->next[i], stem, length))
        VECTOR_PUSH(family.members, i);
    place_members(&family);
    namesakes_separate(binary, origins->items, family.leaders.items, family.leaders.count);
    VECTOR_EACH (member, family.members)
        origins->items[*member].unit = origins->items[origins->items[*member].leader].unit;
    VECTOR_FREE(family.members);
    VECTOR_FREE(family.leaders);
    VECTOR_FREE(family.unplaced);
    map_free(&family.scopes);
    map_free(&family.names);
}

static struct origin *stored_origin(struct origins *origins, struct binary *binary, uint32_t symbol)
{
    const uint32_t named_count = binary->table.named_count;
    if (symbol >= named_count) {
        for (uint32_t i = named_count + origins->unnamed.count; i <= symbol; i++)
            VECTOR_PUSH(origins->unnamed, {.leader = i, .hot = i, .cold = NONE});
        return &origins->unnamed.items[symbol - named_count];
    }
    index_families(origins, binary);
    if (origins->items[symbol].leader == NONE)
        settle_family(origins, binary, symbol);
    return &origins->items[symbol];
}

struct origin origin_of(struct origins *origins, struct binary *binary, uint32_t symbol)
{
    return *stored_origin(origins, binary, symbol);
}

void origin_adopt(struct origins *origins, struct binary *binary, uint32_t piece, uint32_t hot)
{
    const struct origin before = origin_of(origins, binary, piece);
    const struct origin parent = origin_of(origins, binary, hot);
    if (before.hot != piece || before.cold != NONE || parent.hot != hot || piece == hot)
        return;
    *stored_origin(origins, binary, piece) = parent;
    stored_origin(origins, binary, hot)->cold = piece;
}

uint32_t origin_named(struct origins *origins, struct binary *binary, const char *name,
                      uint32_t user)
{
    index_families(origins, binary);
    const struct clone_name wanted = clone_name_parse(name);
    const size_t length = wanted.stem_length;
    const uint32_t object = binary_symbol(binary, user)->object;
    uint32_t global = NONE;
    for (uint32_t i = first_member(origins, binary, wanted.stem, length); i != NONE;
         i = member_from(origins, binary, origins->next[i], wanted.stem, length)) {
        /* A name with a number, such as inner.0, means that one of its namesakes. */
        const struct clone_name found = clone_name_parse(binary_symbol(binary, i)->name);
        if (wanted.renamed_length > length &&
            (found.renamed_length != wanted.renamed_length ||
             memcmp(found.stem, wanted.stem, wanted.renamed_length) != 0))
            continue;
        if (object != 0 && binary_symbol(binary, i)->object == object)
            return i;
        if (global == NONE && origin_of(origins, binary, i).unit == NULL)
            global = i;
    }
    return global;
}

/* Where identical functions were merged, one's address has the other's symbol. */
static bool could_name(const char *symbol, const char *bare_name)
{
    if (bare_name == NULL || text_starts_with(bare_name, "operator"))
        return true;
    bare_name += bare_name[0] == '~';
    return memmem(symbol, strlen(symbol), bare_name, strcspn(bare_name, "<")) != NULL;
}

uint32_t origin_of_inlined(struct origins *origins, struct binary *binary,
                           const struct source_function *function, const char *name, uint32_t user)
{
    uint32_t symbol =
        function->address != 0 ? symbol_table_find(&binary->table, function->address) : NONE;
    if (symbol != NONE && could_name(binary_symbol(binary, symbol)->name, function->bare_name))
        return symbol;
    symbol = function->fortran_host == NULL ? origin_named(origins, binary, name, user) : NONE;
    if (symbol != NONE && function->local && !(binary_symbol(binary, symbol)->flags & SYMBOL_LOCAL))
        return NONE;
    return symbol;
}

void origins_free(struct origins *origins)
{
    free(origins->items);
    free(origins->next);
    VECTOR_FREE(origins->unnamed);
    map_free(&origins->families);
}
