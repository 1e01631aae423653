#include "source/kafka/order/floors.h"
#include "source/kafka/order/mark.h"
#include "support/seed_texts.h"

#define STORED_MARK "a.1.2.3.900.880.7.1000..1.5.........!.8.1.2.3.800.700.6.900"

/* The target passes over one that it cannot read. */
static void check_stored_mark(void)
{
    Slice text = slice_of_text(STORED_MARK);
    Floors floors = {0};
    Mark mark;

    CHECK(mark_scan(&text, &mark) && floors_scan(&text, 0, &floors) && floors.count == 1);
    floors_free(&floors);
}

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"postgres",
         STORED_MARK "\n"
                     "{\"connector\":\"postgresql\",\"sequence\":\"[\\\"900\\\",\\\"880\\\"]\","
                     "\"txId\":7,\"ts_ms\":1,\"id\":\"7:880\",\"total_order\":1,\"table\":\"t\"}\n"
                     "{\"sequence\":\"[null,\\\"700\\\"]\",\"txId\":6,\"snapshot\":\"last\"}\n"},
        {"mysql",
         "\n{\"file\":\"log.000002\",\"pos\":400,\"row\":1,\"gtid\":\"3e-f:9\",\"ts_us\":5}\n"
         "{\"file\":\"log.000002\",\"pos\":300,\"server_id\":1,\"gtid\":\"0-1-8\"}\n"},
        {"oracle", "\n{\"commit_scn\":\"90\",\"scn\":\"80\",\"rs_id\":\"0x1\",\"redo_thread\":2}\n"
                   "{\"__commit_scn\":\"70\",\"__source_ts_ms\":4,\"__deleted\":\"true\"}\n"},
    };

    check_stored_mark();
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
