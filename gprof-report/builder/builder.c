/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The builder's beginning and end. */
#include "builder/state.h"
#include "model/timed/distortion.h"
#include "support/memory.h"

struct builder *builder_create(struct profile *profile, const struct naming_options *options,
                               const struct read_options *read)
{
    struct builder *builder = NEW_ARRAY(struct builder, 1);
    builder->profile = profile;
    builder->code = profile_edit_code(profile);
    builder->options = options;
    builder->read = read_options_completed(*read);
    builder->search.paths = &options->search;
    return builder;
}

const struct read_options *builder_read_options(const struct builder *builder)
{
    return &builder->read;
}

void builder_offer_file(struct builder *builder, const char *path)
{
    search_offer(&builder->search, path);
}

static void note_hidden_inlines(struct builder *builder, const struct build *build)
{
    const struct debug_info *info = build->binary.debug_info;
    const char *missing = info != NULL ? debug_info_missing_file(info) : NULL;
    if (missing != NULL)
        profile_add_note(builder->profile,
                         "Some inlined functions of %s are missing: they are described in %s, "
                         "which is gone, was rebuilt or cannot be read.",
                         builder->code->modules.items[build->module].name, missing);
}

static void finish_build(struct builder *builder, uint32_t index)
{
    const struct build *build = build_of(builder, index);
    DURING("examining the functions of", builder->code->modules.items[build->module].path);
    const bool own = build->has_calls || builder->code->modules.items[build->module].executable;
    calls_release_held(builder, index);
    if (own && builder->read.static_calls)
        calls_add_static(builder, index);
    if (own && builder->read.unused_functions)
        functions_add_unused(builder, index);
    counting_mark_functions(builder, index);
    if (build->has_calls && builder->read.inlined_marks)
        functions_mark_inlined(builder, index);
    if (builder->read.inline_rows && !builder->read.inline_rows_last)
        note_hidden_inlines(builder, build);
}

static void builder_free(struct builder *builder)
{
    VECTOR_EACH (build, builder->builds)
        build_free(*build);
    VECTOR_FREE(builder->builds);
    VECTOR_FREE(builder->places);
    VECTOR_FREE(builder->frames);
    VECTOR_FREE(builder->chains);
    VECTOR_FREE(builder->chain_places);
    VECTOR_FREE(builder->regions);
    VECTOR_FREE(builder->worker_samples);
    VECTOR_FREE(builder->names);
    VECTOR_FREE(builder->called_names);
    map_free(&builder->called_name_index);
    VECTOR_FREE(builder->proven_jumps);
    map_free(&builder->proven_index);
    map_free(&builder->name_index);
    map_free(&builder->build_index);
    map_free(&builder->place_index);
    index_map_free(&builder->frame_index);
    index_map_free(&builder->chain_index);
    map_free(&builder->region_index);
    map_free(&builder->body_starts);
    map_free(&builder->frame_regions);
    search_free(&builder->search);
    free(builder);
}

void builder_finish(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->builds.count; i++)
        finish_build(builder, i);
    if (builder->read.inline_rows_last)
        places_give_bodies_rows(builder);
    called_names_apply(builder);
    distortion_note(builder->profile);
    builder_free(builder);
}
