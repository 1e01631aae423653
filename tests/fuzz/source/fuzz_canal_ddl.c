/* The input is a statement of TiDB. */
#include "fuzz/source/canal_check.h"
#include "source/kafka/canal/ddl.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Zone zone = {.rule.standard.seconds = 3600};
    Event event = {.space = slice_of_text("zoo"),
                   .table = slice_of_text("pet"),
                   .statement = slice_make(data, size)};

    if (!text_is_utf8(event.statement))
        return 0;
    ddl_read(&event, &zone);
    canal_check_steps(&event);
    event_free(&event);
    return 0;
}
