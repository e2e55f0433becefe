/* host THREADS ROUNDS STEPS: each thread loads libstep.so ROUNDS times, and calls step STEPS times
 * in each. Between the rounds, two other loads fail. A child is forked while the plugin is loaded,
 * and makes one more round of steps. */
#include <dlfcn.h>
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

static int rounds, steps;

static KEEP void use(void *plugin)
{
    void (*const step)(void) = (void (*)(void))dlsym(plugin, "step");
    for (int i = 0; i < steps; i++)
        step();
}

static KEEP void *reload(void *unused)
{
    for (int round = 0; round < rounds; round++) {
        CHECK(dlopen("./libbroken.so", RTLD_NOW) == NULL && dlerror() != NULL);
        CHECK(dlopen("./libabsent.so", RTLD_NOW) == NULL && dlerror() != NULL);
        void *const plugin = dlopen("./libstep.so", RTLD_LAZY);
        CHECK(plugin != NULL);
        use(plugin);
        CHECK(dlclose(plugin) == 0);
    }
    return unused;
}

int main(int count, char **words)
{
    CHECK(count == 4);
    pthread_t threads[8];
    const int thread_count = (int)strtol(words[1], NULL, 10);
    rounds = (int)strtol(words[2], NULL, 10);
    steps = (int)strtol(words[3], NULL, 10);
    for (int i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], NULL, reload, NULL) == 0);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    void *const plugin = dlopen("./libstep.so", RTLD_NOW);
    const pid_t child = fork();
    if (child == 0) {
        use(plugin);
        _exit(0);
    }
    CHECK(status_of(child) == 0);
    puts("ok");
}
