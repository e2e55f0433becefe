/* SPDX-License-Identifier: MIT */
/* A function is harmless if a signal with SA_RESTART cannot change its result, or if we wrap it. It
 * must also give the program no way round the other checks in offbeat_safety.c. So these are left
 * out on purpose: what loads or makes code (dlopen, dlsym, mmap, mprotect, and the look-ups of
 * users and hosts), what sets a time-out (setsockopt, tcsetattr), and transfers that have no
 * wrapper (ioctl, preadv, splice). Context: signal, for all. */
#include "host/harmless_imports.h"

#include "base/glob.h"
#include "base/system.h"
#include "base/text.h"
#include "host/dynamic.h"

/* In these lists, each word is a name without its leading underscores, or a prefix and a star. */
static const char unaffected[] =
    /* Text and numbers */
    "mem* str* stp* wc* wmem* mb* bcmp bcopy bzero explicit_bzero* index rindex rawmemchr ffs* is* "
    "to* ctype_* ato* btowc basename dirname xpg_basename xpg_strerror_r fnmatch regcomp regexec "
    "regerror regfree qsort* bsearch rand* srand* drand48* erand48* lrand48* mrand48* arc4random* "
    "abs labs llabs div ldiv lldiv ldexp* frexp* modf* copysign* scalbn* finite* hton* ntoh* "
    "inet_* nrand48* jrand48* initstate* setstate* seed48* ecvt* fcvt* gcvt swab rpmatch getsubopt "
    "re_* tsearch tfind tdelete twalk* tdestroy hcreate* hsearch* hdestroy* lfind lsearch insque "
    "remque argz_* argp_* iconv* sigdescr_np sigabbrev_np catopen catgets catclose dngettext "
    "bind_textdomain_codeset "
    "setlocale newlocale freelocale uselocale duplocale localeconv nl_langinfo* gettext dgettext "
    "dcgettext ngettext dcngettext textdomain bindtextdomain "
    /* Memory */
    "malloc* calloc realloc* free aligned_alloc posix_memalign valloc mallopt mallinfo* munmap "
    "madvise posix_madvise mincore msync sbrk mlock munlock* obstack_* "
    /* stdio, which completes a partial transfer by itself */
    "printf* fprintf* sprintf* snprintf* dprintf* asprintf* swprintf* vprintf* vfprintf* vsprintf* "
    "vsnprintf* vdprintf* vasprintf* scanf fscanf sscanf vsscanf puts putc* fput* getc getchar* "
    "getc_unlocked fget* getline getdelim ungetc fopen* fdopen freopen* fmemopen fclose pclose "
    "fflush* fread* fwrite* fseek* ftell* rewind feof* ferror* clearerr* fileno* setvbuf setbuf* "
    "setlinebuf flockfile funlockfile fpending uflow overflow tmpfile* perror err errx warn warnx "
    "error* verr* vwarn* vscanf vfscanf wprintf* fwprintf* vfwprintf* vswprintf* swscanf putwc* "
    "getwc* ungetwc fwide fsetpos* fsetlocking fwriting fpurge ftrylockfile setbuffer tmpnam "
    "register_printf_* "
    /* Files and descriptors */
    "open* creat* close closedir readdir* stat* fstat* lstat* lseek* access unlink* remove rename* "
    "mkdir* rmdir chdir getcwd* readlink* realpath* ftruncate* fsync fdatasync dup* pipe* fcntl* "
    "flock mkstemp* umask chmod fchmod posix_fadvise* eventfd* timerfd_* epoll_create* epoll_ctl "
    "fdelt_chk socket socketpair bind listen shutdown getsockname getpeername "
    "dirfd fdopendir chown fchown* futimens futimes* utime* link symlink mq_* "
    "faccessat euidaccess eaccess fchdir fchmodat lchown linkat symlinkat mkostemp* mkdtemp "
    "mkfifo* "
    "truncate* lockf* sync syncfs pathconf fpathconf canonicalize_file_name get_current_dir_name "
    "rewinddir seekdir telldir scandir* alphasort* versionsort* ftw* nftw* fts* xstat* fxstat* "
    "lxstat* getxattr lgetxattr fgetxattr inotify_* shm_open shm_unlink getsockopt ttyname* "
    "tcgetattr tcgetpgrp cfget* "
    /* Time */
    "clock clock_get* time times timespec_get gettimeofday localtime* gmtime* mktime timegm "
    "difftime ctime* asctime* tzset alarm ualarm getitimer setitimer timer_* "
    /* Threads, whose timed waits have fixed ends and are repeated inside libc */
    "pthread_* sem_* mtx_* cnd_* thrd_* tss_* call_once sched_* "
    /* The process */
    "libc_start_main libc_current_sigrt* exit abort assert_fail atexit on_exit cxa_* "
    "register_atfork stack_chk_fail errno_location dl_iterate_phdr dl_find_object getenv "
    "secure_getenv setenv unsetenv putenv getopt* getpid getppid gettid getuid geteuid getgid "
    "getegid getrusage getrlimit* setrlimit* getpriority setpriority nice sysconf getpagesize "
    "getauxval get_nprocs* uname fork wait waitpid waitid wait4 kill sigemptyset sigfillset "
    "sigaddset sigdelset sigismember sigisemptyset setjmp sigsetjmp wait3 killpg setsid getsid "
    "setpgid getpgid getpgrp getgroups getresuid getresgid clearenv getdtablesize gethostname "
    "getloadavg getentropy getcpu get_phys_pages sysinfo confstr gnu_get_libc_* backtrace* dladdr "
    "posix_spawn_file_actions_* posix_spawnattr_*";

/* We wrap these, but they can make any system call, install a filter, receive a socket, load a
 * module, switch stacks in the middle of another wrapper, or let stdio read our signal. */
static const char harmful_though_wrapped[] =
    "syscall prctl recvmsg recvmmsg getaddrinfo_a dlclose chroot setcontext swapcontext signalfd";

/* These make one of the libraries below load a driver for offloading, or look up a user. */
static const char harmful_in_known_libraries[] =
    "GOMP_target* GOMP_offload* GOACC_* acc_* tgt_* omp_target_* omp_get_num_devices* "
    "omp_get_initial_device* omp_get_device_num* omp_pause_* gfortran_getlog";

/* Their imports and code would rule these out, but what they do with them is known. They wait on
 * futexes and repeat the wait after a signal, and make queries that do not wait. They map only
 * data, or in libgcc the jumps to nested functions. */
static const char *const known_libraries[] = {
    "libstdc++.so.6", "libc++.so.1", "libc++abi.so.1", "libgfortran.so.5", "libgcc_s.so.1",
    "libgomp.so.1",   "libomp.so.5", "libomp.so",      "libopenblas.so.0"};

static bool is_listed(const char *list, const char *name)
{
    while (*name == '_')
        name++;
    name = text_after(name, "isoc99_") ?: text_after(name, "isoc23_") ?: name;
    while (*list != '\0') {
        const char *rest = name;
        while (*rest != '\0' && *list == *rest)
            list++, rest++;
        if (*list == '*' || (*rest == '\0' && (*list == ' ' || *list == '\0')))
            return true;
        list = text_find(list, ' ');
        list += *list != '\0';
    }
    return false;
}

bool library_is_known_harmless(const char *base_name)
{
    for (size_t i = 0; i < LENGTH_OF(known_libraries); i++)
        if (glob_matches(known_libraries[i], base_name))
            return true;
    return false;
}

bool import_is_harmless(const char *name, const struct link_map *libc, const struct link_map *own)
{
    if (is_listed(harmful_in_known_libraries, name))
        return false;
    if (dynamic_definition(own, name) != 0)
        return !is_listed(harmful_though_wrapped, name);
    /* A libc whose table cannot be searched would seem to define nothing. */
    if (dynamic_definition(libc, name) == 0)
        return dynamic_value(libc, DT_GNU_HASH) != 0;
    return is_listed(unaffected, name);
}
