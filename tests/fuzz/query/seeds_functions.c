#include "support/seed_texts.h"

#define DOCUMENT "{\"b\": [1.50, null, {\"c\": \"\\u00e9\\ud83d\\ude00\"}], \"a\": -1e3}"

static const char *const seeds[][2] = {
    {"numeric", "wb_in_numeric\n -1.50e+3 "},
    {"divide", "wb_numeric_divide\n99999999999999999999999999999999999.99\n0.003"},
    {"power", "wb_numeric_power\n1.05\n-2.5"},
    {"log", "wb_numeric_log\n1.05\n2e30"},
    {"fit", "wb_numeric_fit\n123.456\n5\n2"},
    {"key", "wb_numeric_key\n-0.0120"},
    {"json", "wb_in_json\n" DOCUMENT},
    {"jsonb", "wb_in_jsonb\n" DOCUMENT},
    {"jsonb_key", "wb_jsonb_key\n" DOCUMENT},
    {"path", "wb_json_path_text\n" DOCUMENT "\n{b,-1,c}"},
    {"contains", "wb_jsonb_contains\n" DOCUMENT "\n{\"b\": [1.5]}"},
    {"set", "wb_jsonb_set\n" DOCUMENT "\n{b,9}\n[]\ntrue"},
    {"concat", "wb_jsonb_concat\n" DOCUMENT "\n[1]"},
    {"remove", "wb_jsonb_remove_names\n" DOCUMENT "\n{a}"},
    {"strip", "wb_json_strip_nulls\n" DOCUMENT},
    {"pretty", "wb_jsonb_pretty\n" DOCUMENT},
    {"replace",
     "wb_regex_replace\nab, \xC3\xA9 cd\n(?i)(a|ab)[^[:alpha:]x-z]{1,2}?\\m(?=\\w)\ng\n\\1\\&\n1"},
    {"matches", "wb_regex_matches\naab\n(\\w)\\1|\\u0062$\ngn"},
    {"split", "wb_regex_split\na, b\n,*\\s*\nx"},
    {"similar", "wb_regex_of_similar\n%#\"[^]_]#\"(a)\n#"},
    {"time",
     "wb_time_to_char\n2026-03-08 01:02:03.4 BC\nFMDay DDth RM Y,YYY IW \"a\\\"\" HH12 FF3 OF"},
    {"interval", "wb_time_to_char\n-1 year 3 days 04:05\nYYYY MM DD HH24 MS"},
    {"read_time",
     "wb_to_timestamp\n5th Dec 26 11:05.12 pm -05:30\nDDth Mon YY HH:MI.MS AM TZH:TZM"},
    {"read_week", "wb_to_date\n2026104\nFXIYYYIWID"},
    {"number", "wb_number_to_char\n-1234.50\nFML9G990D90PR \"x\" TH"},
    {"extract", "wb_extract\nepoch\n2026-03-08 01:02:03.4"},
    {"format", "wb_format\n%2$I %-*1$L %3s %%\n{5,a b,NULL,c}"},
    {"base64", "wb_decode\nYW Jj YQ==\nbase64"},
    {"escape", "wb_decode\na\\\\\\001\nescape"},
    {"inet", "wb_inet_agree\n10.0.0.0/8\n::1"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
