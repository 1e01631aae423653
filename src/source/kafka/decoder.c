#include "source/kafka/decoder.h"

void decoder_name_by_topic(const char *topic, Event *event)
{
    const char *end = topic + strlen(topic);
    const char *last = strrchr(topic, '.');
    const char *start = last;

    while (start != NULL && start > topic && start[-1] != '.')
        start--;
    if (last == NULL || start == last || last + 1 == end) {
        event->space = slice_of_text("public");
        event->table = slice_make(topic, (size_t)(end - topic));
        return;
    }
    event->space = slice_make(start, (size_t)(last - start));
    event->table = slice_make(last + 1, (size_t)(end - last - 1));
}
