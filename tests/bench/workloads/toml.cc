// A real C++ library (Debian's libtomlplusplus-dev): parses a configuration and prints it again.
#include <cstdio>
#include <sstream>
#include <toml++/toml.h>

#include "size.h"

static std::string make_configuration()
{
    std::ostringstream text;
    for (int i = 0; i < 200; i++)
        text << "[servers.node" << i << "]\n"
             << "name = \"node number " << i << "\" # a comment\n"
             << "ports = [" << 8000 + i << ", " << 9000 + i << "]\n"
             << "limits = { load = " << i << ".5, enabled = true }\n"
             << "since = 2020-01-02T03:04:05Z\n";
    return text.str();
}

int main(int argc, char **argv)
try {
    const std::string configuration = make_configuration();
    std::size_t sum = 0;
    for (long i = WORK_SIZE(argc, argv); i > 0; i--) {
        std::ostringstream printed;
        printed << toml::parse(configuration);
        sum += printed.str().size();
    }
    std::printf("%zu\n", sum);
} catch (...) {
    return 1;
}
