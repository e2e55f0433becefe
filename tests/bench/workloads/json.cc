// A real C++ library (Debian's nlohmann-json3-dev): builds, prints, parses and compares documents.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "size.h"

using nlohmann::json;

static json make_orders()
{
    json orders = json::array();
    for (int i = 0; i < 300; i++)
        orders.push_back({{"id", i},
                          {"customer", "customer \"" + std::to_string(i * 7919) + "\""},
                          {"price", i * 1.37},
                          {"paid", i % 3 == 0},
                          {"items", {i, i + 1, {{"note", nullptr}}}}});
    return orders;
}

int main(int argc, char **argv)
try {
    std::size_t sum = 0;
    for (long i = WORK_SIZE(argc, argv); i > 0; i--) {
        const json orders = make_orders();
        const json parsed = json::parse(orders.dump(2));
        sum += (parsed == orders) + json::from_cbor(json::to_cbor(parsed)).size();
    }
    std::printf("%zu\n", sum);
} catch (...) {
    return 1;
}
