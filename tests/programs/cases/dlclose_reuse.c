/* Loads, uses and closes plugin A, then plugin B, which the loader puts at the same address, then A
 * again. Calls and samples belong to the plugin mapped at that moment, and dlclose must really
 * unload.
 * build: cc -O2 -g -pg -fPIC -shared -DPLUGIN_A dlclose_reuse.c -o liba.so
 * build: cc -O2 -g -pg -fPIC -shared -DPLUGIN_B dlclose_reuse.c -o libb.so
 * build: cc -O2 -g -pg dlclose_reuse.c -o dlclose_reuse -ldl
 * calls: alpha_run 2
 * calls: alpha_step 3500
 * calls: bravo_run 1
 * calls: bravo_step 7000
 */
#define PLUGIN(name, value)                                                                        \
    __attribute__((noinline)) long name##_step(void)                                               \
    {                                                                                              \
        for (long i = 0; i < 50000; i++)                                                           \
            __asm__ volatile("" ::: "memory");                                                     \
        return value;                                                                              \
    }                                                                                              \
    __attribute__((noinline)) long name##_run(long n)                                              \
    {                                                                                              \
        long sum = 0;                                                                              \
        while (n--)                                                                                \
            sum += name##_step();                                                                  \
        return sum;                                                                                \
    }

#if defined PLUGIN_A
PLUGIN(alpha, 1)
#elif defined PLUGIN_B
PLUGIN(bravo, 2)
#else
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uintptr_t use(const char *path, const char *entry, long n, long want)
{
    void *lib = dlopen(path, RTLD_NOW);
    long (*run)(long) = lib ? (long (*)(long))dlsym(lib, entry) : NULL;
    if (!run || run(n) != want || dlclose(lib) != 0 || dlopen(path, RTLD_NOW | RTLD_NOLOAD)) {
        printf("FAIL: %s did not load, run and unload\n", path);
        exit(1);
    }
    return (uintptr_t)run;
}

int main(void)
{
    uintptr_t a = use("./liba.so", "alpha_run", 3000, 3000);
    uintptr_t b = use("./libb.so", "bravo_run", 7000, 14000);
    use("./liba.so", "alpha_run", 500, 500);
    /* A profiler's own mappings may move the plugin: that is no harm, but it makes the case easier.
     */
    puts(a == b ? "address reused" : "address not reused");
    puts("ok");
    return 0;
}
#endif
