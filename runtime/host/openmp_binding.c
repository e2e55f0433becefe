/* SPDX-License-Identifier: MIT */
/* dlsym(RTLD_NEXT) is not enough here. A plugin that was opened with RTLD_LOCAL brings a runtime
 * that it cannot see, and a process may hold several, each under its own soname. A region must
 * start in the one that answers the module's other OpenMP calls.
 *
 * dlsym also waits for the loader's lock, which a constructor holds while its workers run. So it is
 * the last resort. Context: normal, for all. */
#include "host/openmp_binding.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "base/warning.h"
#include "host/dynamic.h"
#include "host/next.h"
#include "state/linkage.h"

#define NAME(name, version, body) #name,
static const char *const names[] = {OPENMP_ENTRIES(NAME)};

/* Every runtime defines this, and a tool that wraps one has no reason to. */
#define MARK_OF_RUNTIME "omp_get_num_procs"

enum { STATUS_OF_LOADER_ERROR = 127 };

/* For one module. Only `unloads` ever changes. */
struct binding {
    struct binding *next;
    uintptr_t start, end;
    uint64_t unloads; /* it is valid while this equals the count below */
    uintptr_t functions[LENGTH_OF(names)];
};

static struct binding *bindings;
static uint64_t unloads;

struct search {
    const struct link_map *user;
    const struct link_map *runtime; /* the one that the user is known to call; or NULL */
    const struct link_map *root;    /* the module whose dlopen brought the user in */
    uint32_t runtime_count;
    struct binding *binding;
};

static const struct link_map *module_at(uintptr_t address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_runtime(const struct link_map *module)
{
    return module != NULL && dynamic_definition(module, MARK_OF_RUNTIME) != 0;
}

/* Until its first call, a lazily bound import points into the user's own module. */
static void note_import(const char *name, uintptr_t target, void *pointer)
{
    struct search *const search = pointer;
    if (search->runtime == NULL && (strstr(name, "omp_") == name || strstr(name, "GOMP_") == name ||
                                    strstr(name, "__kmpc_") == name)) {
        const struct link_map *const module = module_at(target);
        if (module != search->user && is_runtime(module))
            search->runtime = module;
    }
}

/* Takes the first definitions after ours, passing over runtimes that are not the user's. This runs
 * once, inside dl_iterate_phdr, which keeps the list of modules from changing. */
static int search_modules(struct dl_phdr_info *first, size_t size, void *pointer)
{
    (void)first, (void)size;
    struct search *const search = pointer;
    const struct link_map *module = module_at((uintptr_t)search_modules);
    while ((module = module->l_next) != NULL) {
        if (is_runtime(module)) {
            search->runtime_count++;
            if (search->runtime != NULL && module != search->runtime)
                continue;
        }
        for (size_t i = 0; i < LENGTH_OF(names); i++)
            if (search->binding->functions[i] == 0)
                search->binding->functions[i] = dynamic_definition(module, names[i]);
    }
    search->root = search->user;
    for (module = search->user; module != NULL; module = module->l_prev)
        if (dynamic_needs(module, search->root))
            search->root = module;
    return 1;
}

/* Searches as the loader would: the global scope, and then that of the user's dlopen. */
static void ask_loader(const struct search *search)
{
    void *const scope =
        search->root != NULL ? dlopen(search->root->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        uintptr_t function = (uintptr_t)dlsym(RTLD_NEXT, names[i]);
        if (function == 0 && scope != NULL)
            function = (uintptr_t)dlsym(scope, names[i]);
        if (function != 0 && !linkage_is_own_code(function))
            search->binding->functions[i] = function;
    }
    if (scope != NULL)
        NEXT(dlclose)(scope);
    dlerror(); /* or the program would find our failures there */
}

/* gold takes our wrappers for the runtime's own functions. With --as-needed it then drops the
 * runtime from a program that calls nothing else in it, so we have to load that ourselves. */
static uintptr_t load_dropped_runtime(const char *name)
{
    static const char *const sonames[] = {"libgomp.so.1", "libomp.so.5", "libomp.so"};
    const bool libgomp_has_it = strstr(name, "GOMP_") == name;
    void *runtime = NULL;
    for (size_t i = libgomp_has_it ? 0 : 1; runtime == NULL && i < LENGTH_OF(sonames); i++)
        runtime = dlopen(sonames[i], RTLD_LAZY | RTLD_GLOBAL);
    const uintptr_t function = runtime != NULL ? (uintptr_t)dlsym(runtime, name) : 0;
    dlerror();
    return function;
}

/* Renews an equal binding if there is one, so that a program that keeps unloading adds none. */
static void keep(const struct binding *found)
{
    for (struct binding *old = LOAD(bindings); old != NULL; old = old->next) {
        if (old->start == found->start && old->end == found->end &&
            memcmp(old->functions, found->functions, sizeof old->functions) == 0) {
            STORE(old->unloads, found->unloads);
            return;
        }
    }
    struct binding *const kept = system_keep(sizeof *kept);
    if (kept == NULL)
        return;
    *kept = *found;
    do
        kept->next = LOAD(bindings);
    while (!REPLACE(bindings, kept->next, kept));
}

static NOINLINE uintptr_t bind_module(uint32_t entry, uintptr_t user)
{
    struct binding binding = {.start = user, .end = user + 1, .unloads = LOAD(unloads)};
    struct search search = {.binding = &binding};
    struct dl_find_object found;
    if (_dl_find_object((void *)user, &found) == 0) {
        binding.start = (uintptr_t)found.dlfo_map_start;
        binding.end = (uintptr_t)found.dlfo_map_end;
        search.user = found.dlfo_link_map;
        dynamic_visit_imports(search.user, note_import, &search);
    }
    dl_iterate_phdr(search_modules, &search);
    if ((search.runtime == NULL && search.runtime_count != 1) || binding.functions[entry] == 0)
        ask_loader(&search);
    if (binding.functions[entry] == 0)
        binding.functions[entry] = load_dropped_runtime(names[entry]);
    if (binding.functions[entry] == 0) {
        warning("symbol lookup error: undefined symbol: %s", names[entry]);
        _exit(STATUS_OF_LOADER_ERROR);
    }
    keep(&binding);
    return binding.functions[entry];
}

/* Context: signal. */
static uintptr_t kept_function(uint32_t entry, uintptr_t user)
{
    const uint64_t current = LOAD(unloads);
    for (const struct binding *binding = LOAD(bindings); binding != NULL; binding = binding->next)
        if (user >= binding->start && user < binding->end && LOAD(binding->unloads) == current &&
            binding->functions[entry] != 0)
            return binding->functions[entry];
    return 0;
}

uintptr_t openmp_bound_function(uint32_t entry, uintptr_t user)
{
    return kept_function(entry, user) ?: bind_module(entry, user);
}

uintptr_t openmp_known_function(const char *name, uintptr_t user)
{
    for (uint32_t entry = 0; entry < LENGTH_OF(names); entry++)
        if (strcmp(names[entry], name) == 0)
            return kept_function(entry, user);
    return 0;
}

void openmp_forget_bindings(void)
{
    FETCH_ADD(unloads, 1);
}
