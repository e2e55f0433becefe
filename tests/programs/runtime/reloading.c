/* reloading THREADS CYCLES CALLS MOVE: each thread loads, uses and closes two plugins by turns.
 * With MOVE, a mapping takes each plugin's place, so that no address is used twice.
 * Thread N takes them from the directory N, if there is one.
 * A plugin is this file with -DNAME=alpha or -DNAME=bravo. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

#include "cases/check.h"
#include "cases/spin.h"

#ifdef NAME
#define JOIN(a, b) a##b
#define NAMED(name, suffix) JOIN(name, suffix)

static KEEP void NAMED(NAME, _step)(void)
{
    NO_TAIL_CALL();
}

/* Runs after __cxa_finalize. */
__attribute__((destructor(101))) static KEEP void NAMED(NAME, _last)(void)
{
    NO_TAIL_CALL();
}

void run(long calls, void (*callback)(void))
{
    while (calls-- > 0) {
        NAMED(NAME, _step)();
        callback();
    }
}
#else
static long cycles, calls, move;

static KEEP void callback(void)
{
    NO_TAIL_CALL();
}

static void use(long thread, const char *name, long times)
{
    char path[64];
    snprintf(path, sizeof path, "./%ld/%s", thread, name);
    if (access(path, F_OK) != 0)
        snprintf(path, sizeof path, "./%s", name);
    void *const plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin != NULL);
    void (*const run)(long, void (*)(void)) = (void (*)(long, void (*)(void)))dlsym(plugin, "run");
    run(times, callback);
    CHECK(dlclose(plugin) == 0);
    if (move)
        CHECK(mmap((void *)((uintptr_t)run & -4096), 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
                   -1, 0) != MAP_FAILED);
}

static void *cycle(void *thread)
{
    for (long i = 0; i < cycles; i++) {
        use((long)thread, "libalpha.so", calls);
        use((long)thread, "libbravo.so", 2 * calls);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    CHECK(count == 5);
    const long thread_count = strtol(arguments[1], NULL, 10);
    cycles = strtol(arguments[2], NULL, 10);
    calls = strtol(arguments[3], NULL, 10);
    move = strtol(arguments[4], NULL, 10);
    pthread_t threads[8];
    for (long i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], NULL, cycle, (void *)i) == 0);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}
#endif
