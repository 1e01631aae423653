#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"credentials",
     "\xEF\xBB\xBF# c\r\n[ default ] ; c\r\naws_access_key_id: 'a' # c\r\nregion=\"b\""},
    {"config", "[default]\nregion = a\n[profile  \"default\"]\nregion = a\n"
               "[services a]\ns3 = # c\n  endpoint_url = http://a#b\n"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
