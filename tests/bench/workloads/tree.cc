// An unoptimised C++ container workload with string keys, built at -O0.
#include <cstdio>
#include <map>
#include <string>
int main()
{
    std::map<std::string, int> tree;
    unsigned x = 1;
    long found = 0;
    for (int i = 0; i < 220000; i++) {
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
