#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"nested", "0{\"a\":1,\"o\":{\"l\":[{\"k\":1},{}],\"K\":null}}\n"
               "{\"a\":0.5,\"A\":[[1,\"x\"]],\"o\":{\"l\":[{\"k\":2.5,\"K\":true}],\"\":\"\"}}\n"
               "{\"o.l\":9007199254740993,\"a\\u0000\":18446744073709551616}\n"},
    {"keyed", "1{\"id\":1,\"n\":0.12345678901234567}\n{\"id\":null}\n{\"id\":1e2,\"n\":\"NaN\"}\n"},
    {"pinned", "6{\"at\":1767225600000,\"price\":\"BOI=\",\"days\":[1,\"2026-01-01\"],\"t\":0}\n"
               "{\"price\":{\"scale\":1,\"value\":\"fQ==\"},\"raw\":\"AP8=\",\"at\":\"2026-01-"
               "01T00:00:00Z\"}\n"
               "{\"raw\":\"__debezium_unavailable_value\"}\n"},
    {"wrapped", "2{\"schema\":{\"type\":\"struct\",\"fields\":[]},\"payload\":{\"a\":1}}\nnull\n"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
