#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"marks", "a.b:0=7#1767225600000/p900.880,2=-1;c~1+:0=3\nc~1:0=3"},
        {"watermarks", "t@463267587686400003:0=5,1=9\nt@463267587686400004:"},
        {"none", "-\nt:0=0"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
