// Calls whose durations are known, however loaded the machine. For each watched call it prints
// "NAME LOW HIGH": the nanoseconds that were spun inside it, and those that passed around it.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <arcprof.h>

#define TIMED extern "C" __attribute__((noinline))
#define UNTIMED static __attribute__((no_instrument_function))

static thread_local long spun_ns;
static std::jmp_buf landing;

UNTIMED long now_ns()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

UNTIMED void spin(long microseconds)
{
    const long start = now_ns();
    long elapsed = 0;
    while (elapsed < 1000 * microseconds)
        elapsed = now_ns() - start;
    spun_ns += elapsed;
}

#define WATCH(name, ...)                                                                           \
    do {                                                                                           \
        const long spun_before = spun_ns, start = now_ns();                                        \
        __VA_ARGS__;                                                                               \
        const long high = now_ns() - start;                                                        \
        std::printf("%s %ld %ld\n", name, spun_ns - spun_before, high);                            \
    } while (0)

TIMED void work(long microseconds)
{
    spin(microseconds);
}

TIMED void empty()
{
    __asm__ volatile("");
}

TIMED void only_calls()
{
    for (int i = 0; i < 100; i++)
        empty();
}

TIMED void parent()
{
    WATCH("own", spin(300));
    WATCH("work", work(2000));
}

TIMED void recurse(int depth)
{
    spin(200);
    if (depth > 1)
        recurse(depth - 1);
}

TIMED void pong(int depth);

TIMED void ping(int depth)
{
    spin(200);
    if (depth > 1)
        pong(depth - 1);
}

TIMED void pong(int depth)
{
    ping(depth);
}

TIMED void leave(char how)
{
    spin(300);
    if (how == 'j')
        std::longjmp(landing, 1); // NOLINT(cert-err52-cpp): it is what is tested
    if (how == 't')
        throw 1;
    if (how == 'p')
        pthread_exit(nullptr);
    std::printf("descend %ld %ld\n", spun_ns, 1L << 60);
    std::exit(0);
}

TIMED void descend(int depth, char how)
{
    if (depth > 1)
        descend(depth - 1, how);
    else
        leave(how);
}

// What follows a jump, with no hook between, must not be charged to the calls that it left.
TIMED void jump()
{
    // NOLINTNEXTLINE(cert-err52-cpp): it is what is tested
    WATCH("descend", if (setjmp(landing) == 0) descend(3, 'j'));
    spin(3000);
}

TIMED void catch_one()
{
    WATCH(
        "descend", try { descend(3, 't'); } catch (int){});
    spin(3000);
}

struct Cleanup {
    ~Cleanup()
    {
        work(500);
    }
};

TIMED void guarded(int depth)
{
    const Cleanup cleanup;
    if (depth > 1)
        guarded(depth - 1);
    else
        leave('t');
}

TIMED void catch_after_cleanups()
{
    WATCH(
        "guarded", try { guarded(2); } catch (int){});
    spin(3000);
}

TIMED void handler(int)
{
    work(400);
}

TIMED void interrupted()
{
    std::signal(SIGUSR1, handler);
    std::raise(SIGUSR1);
}

static ucontext_t scheduler, coroutines[2];

TIMED void yield(int which)
{
    swapcontext(&coroutines[which], &scheduler);
}

TIMED void coroutine(int which)
{
    for (int i = 0; i < 3; i++) {
        work(300);
        WATCH("yield", yield(which));
    }
}

TIMED void resume(int which)
{
    swapcontext(&scheduler, &coroutines[which]);
}

TIMED void take_turns()
{
    static char stacks[2][1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = {stacks[i], 0, sizeof stacks[i]};
        coroutines[i].uc_link = &scheduler;
        makecontext(&coroutines[i], reinterpret_cast<void (*)()>(coroutine), 1, i);
    }
    for (int turn = 0; turn < 8; turn++) {
        resume(turn % 2);
        work(300);
    }
}

TIMED void *worker(void *)
{
    for (int i = 0; i < 20; i++)
        WATCH("work", work(200));
    return nullptr;
}

TIMED void *quitter(void *)
{
    descend(3, 'p');
    return nullptr;
}

UNTIMED void run_threads(int count, void *(*routine)(void *))
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], nullptr, routine, nullptr);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
}

TIMED void split(int depth)
{
    WATCH("work", work(500));
    if (depth > 1)
        return split(depth - 1);
    std::fflush(stdout);
    const pid_t child = fork();
    WATCH("work", work(1000));
    if (child != 0)
        waitpid(child, nullptr, 0);
}

// No fork handler runs, and the child's first hook is this function's exit.
TIMED long clone_self()
{
    std::fflush(stdout);
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

TIMED void split_unannounced()
{
    const long child = clone_self();
    WATCH("work", work(1000));
    int status = 0;
    if (child != 0 && (wait(&status) != child || status != 0))
        std::abort();
}

static sigjmp_buf timed_out;

UNTIMED void time_out(int)
{
    siglongjmp(timed_out, 1);
}

TIMED void maybe_work(long microseconds)
{
    if (microseconds != 0)
        work(microseconds);
}

// Nearly all of the loop's time is in the hooks, so most of the signals interrupt one.
TIMED void work_after_timeouts()
{
    std::signal(SIGALRM, time_out);
    for (volatile int i = 0; i < 300; i = i + 1) {
        const itimerval soon = {{0, 0}, {0, 1 + i % 50}};
        if (sigsetjmp(timed_out, 1) == 0)
            for (setitimer(ITIMER_REAL, &soon, nullptr);;)
                maybe_work(0);
    }
    maybe_work(20000);
}

TIMED void exit_after_timeouts()
{
    WATCH("work_after_timeouts", work_after_timeouts());
    leave('e');
}

TIMED void pause_in_between()
{
    WATCH("work", work(300));
    arcprof_pause();
    work(300);
    arcprof_resume();
    arcprof_phase("late");
    WATCH("work", work(300));
}

UNTIMED void play(const char *scene, int round)
{
    if (std::strcmp(scene, "rare") == 0)
        WATCH("work", work(round % 1000 == 500 ? 10000 : 100));
    else if (std::strcmp(scene, "empty") == 0)
        WATCH("only_calls", only_calls());
    else if (std::strcmp(scene, "self") == 0)
        WATCH("parent", parent());
    else if (std::strcmp(scene, "recursion") == 0)
        WATCH("recurse", recurse(5));
    else if (std::strcmp(scene, "cycle") == 0)
        WATCH("ping", ping(5));
    else if (std::strcmp(scene, "longjmp") == 0)
        jump();
    else if (std::strcmp(scene, "throw") == 0)
        catch_one();
    else if (std::strcmp(scene, "cleanup") == 0)
        catch_after_cleanups();
    else if (std::strcmp(scene, "signal") == 0)
        WATCH("interrupted", interrupted());
    else if (std::strcmp(scene, "coroutines") == 0)
        take_turns();
    else if (std::strcmp(scene, "threads") == 0)
        run_threads(4, worker);
    else if (std::strcmp(scene, "pthread_exit") == 0)
        WATCH("descend", run_threads(1, quitter), spun_ns += 300000);
    else if (std::strcmp(scene, "fork") == 0)
        split(2);
    else if (std::strcmp(scene, "clone") == 0)
        split_unannounced();
    else if (std::strcmp(scene, "timeouts") == 0)
        exit_after_timeouts();
    else if (std::strcmp(scene, "pause") == 0)
        pause_in_between();
    else
        descend(3, 'e');
}

// NOLINTNEXTLINE(bugprone-exception-escape): each scene that throws also catches
int main(int, char **argv)
{
    const long rounds = std::strtol(argv[2], nullptr, 10);
    for (int round = 0; round < rounds; round++)
        play(argv[1], round);
}
