#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"name", "https://a.b-c:8443/a/../b//%2F./?b=1&a=&c"},
    {"address", "http://[fd00::1]:80?x"},
    {"user", "http://a:b@c/#d"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
