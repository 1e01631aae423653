#include "query/values/codec.h"
#include "support/seed_file.h"

static const struct {
    uint32_t oid;
    const char *text;
} samples[] = {
    {OID_BOOL, "true"},
    {OID_INT8, "-9223372036854775808"},
    {OID_FLOAT4, "1.5e-40"},
    {OID_FLOAT8, "-1.25e300"},
    {OID_NUMERIC, "-12345.006700e3"},
    {OID_BYTEA, "a\\\\\\001"},
    {OID_TEXT, "[1:3]={a, \"b\\\"\" ,NULL}"},
    {OID_DATE, "January 5, 2026 BC"},
    {OID_TIME, "10:20:30.5 pm"},
    {OID_TIMETZ, "102030-0830"},
    {OID_TIMESTAMP, "20260105T102030"},
    {OID_TIMESTAMPTZ, "2026-01-05 Mon 10:20:30.5 Europe/Rome"},
    {OID_TIMESTAMPTZ, "tomorrow allballs"},
    {OID_INTERVAL, "@ 1-2 3.5 days -4:05:06.7 ago"},
    {OID_INTERVAL, "P1Y-2.5M3DT04:05:06"},
    {OID_UUID, "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}"},
    {OID_INET, "2001:db8::1.2.3.4/64"},
    {OID_CIDR, "10.1/16"},
    {OID_MACADDR8, "08:00:2b:01:02:03"},
    {OID_MONEY, "-$1,234.56"},
    {OID_VARBIT, "x1F"},
    {OID_TID, "(1,2)"},
    {OID_PG_LSN, "16/B374D848"},
    {OID_LINE, "[(0,0),(2,1)]"},
    {OID_BOX, "((0,NaN),(2,1))"},
    {OID_PATH, "[(0,0),(1,1),(2,0)]"},
    {OID_TSTZRANGE, "[\"2026-01-05 10:00+05\",infinity)"},
    {OID_DATEMULTIRANGE, "{(2026-01-05,2026-02-01],empty,(,epoch)}"},
    {OID_NUMMULTIRANGE, "{[1,2.5),[2,NaN]}"},
    {OID_TSVECTOR, "a:1,2B 'it''s'"},
    {OID_TSQUERY, "a:*AB <2> (b <-> c) | !d & e"},
};

static void write_seed(const char *folder, size_t number, uint32_t oid, Slice bytes)
{
    size_t count;
    char *name = text_format("value-%zu", number);
    Buffer seed = {0};

    buffer_append_byte(&seed, (uint8_t)(sql_type(oid).base - base_types(&count)));
    buffer_append_slice(&seed, bytes);
    seed_file_write(folder, name, &seed);
    free(name);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Slice text = slice_of_text(samples[i].text);
        Buffer binary = {0};
        SqlError err;

        CHECK(
            codec_encode(codec_of_oid(samples[i].oid), text, &conventions_of_lake, &binary, &err));
        write_seed(argv[1], 2 * i, samples[i].oid, text);
        write_seed(argv[1], 2 * i + 1, samples[i].oid, buffer_slice(&binary));
        buffer_free(&binary);
    }
    return 0;
}
