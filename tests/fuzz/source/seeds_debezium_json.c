#include "support/seed_file.h"

/* In all of these an apostrophe stands for a quotation mark. */
#define TIME(wire, name) "'type':'" wire "','name':'io.debezium.time." name "'"
#define DATA(wire, name) "'type':'" wire "','name':'io.debezium.data." name "'"
#define STRUCT(name) DATA("struct", name) ",'fields':[]"
#define DECIMAL(precision, scale)                                                 \
    "'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':" \
    "{'scale':'" #scale "','connect.decimal.precision':'" #precision "'}"

static const char *const columns[][2] = {
    {"'type':'float'", "'NaN'"},
    {"'type':'bytes'", "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='"},
    {DECIMAL(12, 2), "'BOI='"},
    {DECIMAL(45, -2), "-1.5E+7"},
    {DECIMAL(5, 2046), "'9IVDnY+vz6Ug61wmHAAAAAAA'"},
    {"'type':'string','parameters':{'__debezium.source.column.type':'NUMERIC'}", "'-0.150'"},
    {STRUCT("VariableScaleDecimal"), "{'scale':1,'value':'8Q=='}"},
    {TIME("int32", "Date"), "2146033979"},
    {TIME("int64", "Timestamp"), "9223372036825200"},
    {TIME("int64", "NanoTime"), "-1000000001"},
    {TIME("string", "ZonedTime"), "'06:30:00.12-05:30'"},
    {TIME("string", "ZonedTimestamp"), "'+12000-06-15T10:00:00.500000Z'"},
    {TIME("string", "Interval"), "'P1Y2M-3DT4H5M6.789S'"},
    {TIME("double", "MicroDuration"), "1.5E6"},
    {DATA("bytes", "Bits") ",'parameters':{'length':'10'}", "'wQI='"},
    {DATA("string", "Enum") ",'parameters':{'allowed':'a,b\\\\,c'}", "'a'"},
    {STRUCT("geometry.Point"), "{'x':0.1,'y':2,'srid':null}"},
    {STRUCT("geometry.Geometry"), "{'wkb':'AQEAAAD/','srid':4326}"},
    {"'type':'map','values':{'type':'string'}", "{'aa':'1','b':null}"},
    {"'type':'array','items':{'type':'int32'}", "[95,null,3]"},
};

static const char *const messages[] = {
    "{'op':'u','before':{'k':1},'after':{'k':1},'source':{'db':'d','table':'t','ts_ms':1}}\t1",
    "{'k':1,'__op':'c','__deleted':'true','__source_ts_ms':1}\t{'k':1}",
    "{'payload':null,'schema':null}\t{'schema':{'type':'string'},'payload':'k'}",
    "{'status':'END','id':'1','event_count':1,'data_collections':[]}",
    "{'ts_ms':1}\t{'serverName':'pg'}",
};

static void write_seed(const char *folder, size_t number, Buffer *text)
{
    char name[32];

    for (char *at = buffer_text(text); (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    (void)snprintf(name, sizeof name, "message-%zu", number);
    seed_file_write(folder, name, text);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(columns) + COUNT_OF(messages); i++) {
        Buffer text = {0};

        if (i < COUNT_OF(columns))
            buffer_printf(&text,
                          "{'schema':{'type':'struct','fields':[{%s,'field':'c'}]},"
                          "'payload':{'c':%s}}",
                          columns[i][0], columns[i][1]);
        else
            buffer_append_text(&text, messages[i - COUNT_OF(columns)]);
        write_seed(argv[1], i, &text);
    }
    return 0;
}
