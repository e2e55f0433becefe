// An unoptimised C++ container workload with string keys, built at -O0.
#include <cstdio>
#include <map>
#include <string>

#include "size.h"

int main(int argc, char **argv)
{
    std::map<std::string, int> tree;
    unsigned x = 1;
    long found = 0;
    const long steps = 2000 * WORK_SIZE(argc, argv);
    for (int i = 0; i < steps; i++) {
        x = x * 1664525u + 1013904223u;
        std::string key = "key" + std::to_string(x >> 18);
        if (i % 3 == 0)
            tree[key] = i;
        else if (i % 7 == 0)
            tree.erase(key);
        else
            found += tree.count(key);
    }
    std::printf("%ld %zu\n", found, tree.size());
}
