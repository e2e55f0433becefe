// Has a little of all that an archive keeps: threads, a child, phases, a library, inlined code,
// recursion, and a function that never runs. Built with -DLIBRARY, it is the library.
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <map>
#include <string>
#include <thread>

#include <arcprof.h>

long checksum(const std::string &text);

#ifdef LIBRARY
long checksum(const std::string &text)
{
    long sum = 0;
    for (const char letter : text)
        sum = (sum * 31 + letter) % 1000003;
    return sum;
}
#else
static volatile long sink;

__attribute__((noinline)) void never_called()
{
    sink = checksum("never");
}

static long fibonacci(int n)
{
    return n < 2 ? sink : fibonacci(n - 1) + fibonacci(n - 2);
}

static void work(int milliseconds)
{
    timespec now{};
    while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < milliseconds) {
        std::map<std::string, long> sums;
        for (int i = 0; i < 500; i++)
            sums[std::to_string(i * 7919)] += checksum(std::string(40, 'x')) + fibonacci(i % 12);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
}

int main()
{
    if (fork() == 0) {
        work(80);
        return 0;
    }
    std::thread helper(work, 120);
    helper.join();
    arcprof_phase("alone");
    work(120);
    wait(nullptr);
    return 0;
}
#endif
