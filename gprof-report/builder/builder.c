/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The builder's beginning and end. */
#include "builder/state.h"
#include "model/merge/modules.h"
#include "support/memory.h"

struct builder *builder_create(struct profile *profile, const struct naming_options *options)
{
    struct builder *builder = NEW_ARRAY(struct builder, 1);
    builder->profile = profile;
    builder->options = options;
    builder->search.paths = &options->search;
    return builder;
}

void builder_offer_file(struct builder *builder, const char *path)
{
    search_offer(&builder->search, path);
}

static void note_hidden_inlines(struct builder *builder, const struct image *image)
{
    const struct debug_info *info = image->binary.debug_info;
    if (info != NULL && debug_info_hides_inlines(info))
        profile_add_note(builder->profile,
                         "Some inlined functions of %s may be missing. To see them all, compile it "
                         "with -gdwarf-4 and without -gsplit-dwarf.",
                         builder->profile->modules.items[image->module].name);
}

static void finish_image(struct builder *builder, uint32_t index)
{
    const struct profile *profile = builder->profile;
    const struct image *image = image_of(builder, index);
    const bool own = image->has_calls || profile->modules.items[image->module].executable;
    calls_release_held(builder, index);
    if (own && (profile->detail & DETAIL_STATIC_CALLS))
        calls_add_static(builder, index);
    if (own && (profile->detail & DETAIL_UNUSED))
        functions_add_unused(builder, index);
    if (image->has_calls && (profile->detail & DETAIL_INLINED_MARKS))
        functions_mark_inlined(builder, index);
    if (profile->detail & DETAIL_INLINE_ROWS)
        note_hidden_inlines(builder, image);
}

static void builder_free(struct builder *builder)
{
    VECTOR_EACH (image, builder->images)
        image_free(*image);
    VECTOR_FREE(builder->images);
    VECTOR_FREE(builder->places);
    VECTOR_FREE(builder->place_locations);
    VECTOR_FREE(builder->frames);
    VECTOR_FREE(builder->chains);
    VECTOR_FREE(builder->chain_places);
    VECTOR_FREE(builder->regions);
    VECTOR_FREE(builder->worker_samples);
    VECTOR_FREE(builder->names);
    map_free(&builder->name_index);
    map_free(&builder->image_index);
    map_free(&builder->place_index);
    index_map_free(&builder->frame_index);
    index_map_free(&builder->chain_index);
    map_free(&builder->region_index);
    search_free(&builder->search);
    free(builder);
}

void builder_finish(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->images.count; i++) {
        finish_image(builder, i);
        image_keep_names(builder, image_of(builder, i));
    }
    struct profile *profile = builder->profile;
    /* Last, so that the other functions keep the order that they have in any other report. */
    if (profile->detail & DETAIL_INLINE_LATER)
        places_give_bodies_rows(builder);
    const bool merge = builder->options->merge_modules;
    builder_free(builder);
    if (merge)
        profile_merge_modules(profile);
}
