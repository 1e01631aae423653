#include "support/seed_texts.h"

#define START "{\"version\":1,\"topic\":\"a.b\",\"schema\":\"a\",\"name\":\"b\",\"settled\":true,"

static const char *const seeds[][2] = {
    {"inferred", START
     "\"columns\":[{\"name\":\"o\",\"origin\":1,\"type\":\"struct<k: long, K_2: list<double>>\","
     "\"inferred\":[[[2,\"K\"]],[1]]},{\"name\":\"a_\",\"origin\":2,\"type\":\"date\","
     "\"from\":\"a\\u0000\",\"option\":\"a\",\"pinned\":true}],\"former-names\":[]}\n"
     "{\"version\":1,\"columns\":[]}\n"
     "{\"o\":{\"k\":0.5,\"K\":[1],\"z\":true},\"a\\u0000\":1}"},
    {"declared", START
     "\"columns\":[{\"name\":\"id\",\"origin\":1,\"type\":\"long\",\"key\":1,\"declared\":\"int\"},"
     "{\"name\":\"e\",\"origin\":2,\"type\":\"string\",\"declared\":\"string\",\"vague\":true,"
     "\"initial\":\"c2Fk\"},{\"name\":\"e_old\",\"origin\":3,\"type\":\"int\",\"from\":\"e\","
     "\"standing\":\"retired\",\"declared\":\"int\"}],\"former-names\":[[\"mood\",2],[\"gone\",9]]}"
     "\n"
     "{\"version\":1,\"columns\":[{\"name\":\"e\",\"schema\":\"a\",\"type\":\"enum\","
     "\"category\":\"E\",\"labels\":[\"sad\"]}]}\n"
     "{\"id\":1,\"mood\":\"glad\",\"gone\":2}"},
    {"copied",
     "{\"version\":2,\"topic\":\"a.b\",\"schema\":\"a\",\"name\":\"b\",\"settled\":true,"
     "\"columns\":[{\"name\":\"id\",\"origin\":1,\"type\":\"long\",\"key\":1,\"declared\":\"long\","
     "\"copied\":7}],\"former-names\":[],\"repeats-copy\":true,\"copy\":"
     "\"{\\\"version\\\":1,\\\"position\\\":\\\"0/1\\\",\\\"began\\\":1,\\\"ended\\\":2}\"}\n"
     "{\"version\":1,\"columns\":[]}\n"
     "{\"id\":1}"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
