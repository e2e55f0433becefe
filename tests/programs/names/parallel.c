/* All the time is in two parallel regions. The second one's body is a single tail call. */
static volatile long sink;

__attribute__((noinline)) void work(void)
{
    for (long i = 0; i < 60000000; i++)
        sink = i;
}

__attribute__((noinline)) void region(void)
{
#pragma omp parallel num_threads(3)
    {
        work();
        sink = 0;
    }
    sink = 1;
}

__attribute__((noinline)) void jumping_region(void)
{
#pragma omp parallel num_threads(3)
    work();
}

int main(void)
{
    region();
    jumping_region();
    return 0;
}
