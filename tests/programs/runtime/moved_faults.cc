// The first instruction of a function faults, called directly and through a pointer, often enough
// to be hot. The handler takes a backtrace, and then throws or mends the fault and returns.
#include <csignal>
#include <cstdio>
#include <execinfo.h>
#include <sys/mman.h>

#include "cases/check.h"
#include "cases/spin.h"

namespace
{

const int rounds = 6000;
const size_t page_size = 4096;
void *page;
const int *volatile nowhere;
void *wanted_caller;
int found_callers, caught;

void on_fault(int, siginfo_t *info, void *)
{
    void *frames[16];
    const int count = backtrace(frames, 16);
    for (int i = 0; i < count; i++)
        found_callers += frames[i] == wanted_caller;
    if (info->si_addr != page)
        throw 1;
    mprotect(page, page_size, PROT_READ);
}

} // namespace

extern "C" {

KEEP int load(const volatile int *pointer)
{
    return *pointer;
}

KEEP int load_or_catch(const volatile int *pointer)
{
    try {
        return *pointer;
    } catch (int) {
        return -1;
    }
}

int (*volatile load_pointer)(const volatile int *) = load;

KEEP void fault_in_each_way(bool faults)
{
    static const int zero = 0;
    const int *const place = faults ? nowhere : &zero;
    wanted_caller = __builtin_return_address(0);
    try {
        load(place);
    } catch (int) {
        caught++;
    }
    try {
        load_pointer(place);
    } catch (int) {
        caught++;
    }
    caught -= load_or_catch(place);
    if (faults)
        mprotect(page, page_size, PROT_NONE);
    CHECK(load(static_cast<int *>(page)) == 0);
}
}

int main()
{
    page = mmap(nullptr, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    CHECK(sigaction(SIGSEGV, &action, nullptr) == 0);
    for (int i = 0; i < rounds; i++)
        fault_in_each_way(i % 100 == 0);
    std::printf("%d %d\n", caught, found_callers);
}
