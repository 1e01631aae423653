#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"none", "{\"version\":1,\"tables\":[]}"},
        {"parked",
         "{\"version\":1,\"tables\":[{\"table\":\"s.t\",\"namespace\":\"s\",\"name\":\"t\","
         "\"cause\":\"it failed\",\"park\":{\"ticket\":[-5,4096,77],\"description\":1,"
         "\"fields\":2,\"from\":\"0/10\",\"until\":\"0/20\"}}]}"},
        {"some", "{\"version\":1,\"tables\":["
                 "{\"table\":\"public.B\",\"namespace\":\"public\",\"name\":\"b\"},"
                 "{\"table\":\"public.b\",\"namespace\":\"public\",\"name\":\"b\"},"
                 "{\"table\":\"a.\\u00e9\",\"namespace\":\"a\",\"name\":\"\\u00e9\"}]}"},
        {"parked",
         "{\"version\":1,\"tables\":["
         "{\"table\":\"public.b\",\"namespace\":\"public\",\"name\":\"b\",\"cause\":\"c\","
         "\"park\":{\"ticket\":[-1,64,7],\"description\":3,\"fields\":5,"
         "\"from\":\"0/1\",\"until\":\"0/2\"}}]}"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
