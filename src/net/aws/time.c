#include "net/aws/time.h"

#include <string.h>
#include <time.h>

/* RFC 3339. A fraction of a second is dropped. */
bool aws_time_parse(const char *text, int64_t *out_ms)
{
    struct tm parts = {0};
    struct tm zone = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);

    if (rest != NULL && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    if (rest != NULL)
        rest = strptime(rest, "%z", &zone);
    if (rest == NULL || *rest != '\0')
        return false;
    *out_ms = MAX_OF(((int64_t)timegm(&parts) - zone.tm_gmtoff) * 1000, 1);
    return true;
}
