// Calls library functions that throw, return twice, never return, or look at their caller.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <stdexcept>

#include "cases/check.h"
#include "cases/spin.h"

constexpr int HOT = 3000, FEW = 3;

extern "C" {

KEEP void throwing()
{
    int caught = 0;
    for (int i = 0; i < HOT; i++) {
        try {
            std::__throw_out_of_range("thrown by the library");
        } catch (const std::out_of_range &) {
            caught++;
        }
    }
    CHECK(caught == HOT);
}

KEEP void jumping()
{
    static sigjmp_buf buffer;
    for (volatile int i = 0; i < HOT; i++)
        if (sigsetjmp(buffer, 0) == 0)
            siglongjmp(buffer, 1);
}

KEEP void switching()
{
    static ucontext_t context;
    static volatile int returns;
    getcontext(&context);
    if (++returns <= HOT)
        setcontext(&context);
}

static void expect_status(pid_t child, int expected)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == expected);
}

KEEP void borrowing()
{
    for (volatile int i = 0; i < FEW; i++) {
        const pid_t child = vfork();
        if (child == 0)
            _exit(5);
        expect_status(child, 5);
    }
}

KEEP void forking()
{
    for (int i = 0; i < FEW; i++) {
        CHECK(getppid() > 0);
        const pid_t child = fork();
        if (child == 0)
            exit(getppid() > 0 ? 6 : 1);
        expect_status(child, 6);
    }
}

KEEP void looking_back()
{
    for (int i = 0; i < HOT; i++) {
        void *frames[2];
        CHECK(backtrace(frames, 2) == 2 && frames[1] == __builtin_return_address(0));
    }
}

// Only this program's RUNPATH leads to the plugin.
KEEP void opening()
{
    void *const plugin = dlopen("plugin.so", RTLD_LAZY);
    CHECK(plugin != nullptr && dlopen("$ORIGIN/plugins/plugin.so", RTLD_LAZY) == plugin);
    CHECK(reinterpret_cast<int (*)(int)>(dlsym(plugin, "plugin_work"))(HOT) == 2 * HOT);
    CHECK(dlsym(RTLD_NEXT, "opening") == nullptr && dlsym(RTLD_DEFAULT, "opening") != nullptr);
}

KEEP void *leaving(void *)
{
    static bool cleaned;
    struct Cleanup {
        ~Cleanup()
        {
            cleaned = true;
        }
    } cleanup;
    pthread_exit(&cleaned);
}

KEEP void wrapped()
{
    struct sigaction action = {};
    const timespec moment = {0, 1};
    pthread_t thread;
    void *cleaned = nullptr;
    CHECK(sigaction(SIGUSR1, nullptr, &action) == 0 && nanosleep(&moment, nullptr) == 0);
    CHECK(execl("/no/such/program", "none", nullptr) == -1);
    CHECK(pthread_create(&thread, nullptr, leaving, nullptr) == 0);
    CHECK(pthread_join(thread, &cleaned) == 0 && *static_cast<bool *>(cleaned));
}

KEEP void ending()
{
    quick_exit(0);
}
}

int main()
{
    throwing();
    jumping();
    switching();
    borrowing();
    forking();
    looking_back();
    opening();
    wrapped();
    ending();
}
