#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"none", "{\"version\":1,\"tables\":[]}"},
        {"some", "{\"version\":1,\"tables\":["
                 "{\"table\":\"public.B\",\"namespace\":\"public\",\"name\":\"b\"},"
                 "{\"table\":\"public.b\",\"namespace\":\"public\",\"name\":\"b\"},"
                 "{\"table\":\"a.\\u00e9\",\"namespace\":\"a\",\"name\":\"\\u00e9\"}]}"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
