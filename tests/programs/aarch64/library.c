/* A library that is not built with -pg. */
__thread long per_thread;

long twice(long n)
{
    return 2 * n;
}

void *return_address(void)
{
    return __builtin_return_address(0);
}

__attribute__((aarch64_vector_pcs)) long with_vector_convention(long n)
{
    return n + 1;
}
