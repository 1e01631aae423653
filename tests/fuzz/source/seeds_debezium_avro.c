#include "support/seed_file.h"

#define BYTES(literal)                                  \
    {                                                   \
        (const uint8_t *)(literal), sizeof(literal) - 1 \
    }

/* An apostrophe stands for a quotation mark. Each value is that of the column in `after`. */
static const struct {
    const char *name;
    const char *type;
    Slice value;
} seeds[] = {
    {"decimal", "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
     BYTES("\4\4\xE2")},
    {"optional", "[{'type':'int','connect.type':'int16'},'null']", BYTES("\0\2")},
    {"union", "['int','string']", BYTES("\2\2a")},
    {"time", "{'type':'long','connect.name':'io.debezium.time.MicroTime'}", BYTES("\x81\1")},
    {"bits",
     "{'type':'bytes','connect.name':'io.debezium.data.Bits','connect.parameters':{'length':'9'}}",
     BYTES("\4\xC1\1")},
    {"numeric",
     "{'type':'record','name':'V','connect.name':'io.debezium.data.VariableScaleDecimal','fields':"
     "[{'name':'scale','type':'int'},{'name':'value','type':'bytes'}]}",
     BYTES("\2\2\xF1")},
    {"enum", "{'type':'enum','name':'a.E','symbols':['x','y']}", BYTES("\2")},
    {"array", "[{'type':'array','items':'float'},'null']", BYTES("\0\2\0\0\x80\x3F\0")},
    {"map", "[{'type':'map','values':'string'},'null']", BYTES("\0\2\2k\2v\0")},
};

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        Buffer bytes = {0};

        buffer_printf(&bytes,
                      "{'type':'record','name':'Envelope','namespace':'n','fields':[{'name':"
                      "'before','type':[{'type':'record','name':'Value','fields':[{'name':'c',"
                      "'type':%s}]},'null']},{'name':'after','type':'Value'}]}",
                      seeds[i].type);
        for (char *at = buffer_text(&bytes); (at = strchr(at, '\'')) != NULL;)
            *at = '"';
        buffer_append(&bytes, "\0\2", 2);
        buffer_append_slice(&bytes, seeds[i].value);
        seed_file_write(argv[1], seeds[i].name, &bytes);
    }
    return 0;
}
