#include "support/seed_texts.h"

#define RECORD(members) "{\"version\":1,\"began\":1000,\"ended\":2000," members "}\n"

static const char *const seeds[][2] = {
    {"postgres",
     RECORD("\"position\":\"0/100\",\"view\":\"5:9:5,7\"") "{\"sequence\":\"[\\\"90\\\",\\\"80\\\"]"
                                                           "\",\"txId\":7,\"ts_ms\":1500}\n"
                                                           "{\"a\":[1,\"b\\\", c\"]}"},
    {"gtids",
     RECORD(
         "\"position\":\"3e11fa47-71ca-11e1-9e33-c80aa9429562:1-57\"") "{\"gtid\":\"3e11fa47-71ca-"
                                                                       "11e1-9e33-c80aa9429562:"
                                                                       "57\",\"snapshot\":"
                                                                       "\"incremental\"}\n"
                                                                       "-838:59:59.5"},
    {"offset", RECORD("\"position\":\"binlog.000002:400\"") "{\"file\":\"binlog.000002\",\"pos\":"
                                                            "400,\"ts_us\":99000000}\n"
                                                            "0101000020110F0000000000000000F03F0000"
                                                            "000000000040"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
