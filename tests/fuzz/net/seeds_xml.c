#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"tree", " <?xml version='1.0'?><a b='c'>1<b>&lt;&#13;<![CDATA[&]]></b><!-- c --><c/></a>"},
    {"dtd", "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
