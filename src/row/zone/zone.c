#include "row/zone/zone.h"

#include "base/scan.h"
#include "row/calendar.h"
#include "row/zone/zone_parts.h"

/* It needs no database. */
static const ZoneHistory utc = {.name = "UTC", .rule.standard.abbreviation = "UTC"};

/* Those of Postgres's default set that are in wide use, and have always meant the same. */
static const ZoneOffset abbreviations[] = {
    {0, "UTC"},       {0, "Z"},         {0, "GMT"},      {0, "UT"},       {0, "UCT"},
    {0, "ZULU"},      {-18000, "EST"},  {-14400, "EDT"}, {-21600, "CST"}, {-18000, "CDT"},
    {-25200, "MST"},  {-21600, "MDT"},  {-28800, "PST"}, {-25200, "PDT"}, {-32400, "AKST"},
    {-28800, "AKDT"}, {-36000, "HST"},  {-14400, "AST"}, {-10800, "ADT"}, {-12600, "NST"},
    {-9000, "NDT"},   {-10800, "BRT"},  {-7200, "BRST"}, {-18000, "COT"}, {-18000, "PET"},
    {-10800, "UYT"},  {-10800, "CLST"}, {0, "WET"},      {3600, "BST"},   {3600, "CET"},
    {7200, "CEST"},   {3600, "MET"},    {7200, "MEST"},  {3600, "MEZ"},   {7200, "MESZ"},
    {7200, "EET"},    {10800, "EEST"},  {14400, "MSD"},  {7200, "IST"},   {10800, "IDT"},
    {3600, "WAT"},    {7200, "SAST"},   {10800, "EAT"},  {16200, "AFT"},  {18000, "PKT"},
    {20700, "NPT"},   {25200, "ICT"},   {28800, "MYT"},  {28800, "HKT"},  {28800, "PHT"},
    {32400, "JST"},   {32400, "KST"},   {28800, "AWST"}, {34200, "ACST"}, {37800, "ACDT"},
    {36000, "AEST"},  {39600, "AEDT"},  {43200, "NZST"}, {46800, "NZDT"}, {43200, "FJT"},
};

static bool find_anew(Slice name, Zone *out)
{
    out->history = ascii_spells(name, utc.name) ? &utc : zone_history_find(name);
    if (out->history == NULL)
        return zone_rule_parse(name, &out->rule);
    out->rule = out->history->rule;
    return true;
}

bool zone_find(Slice name, Zone *out)
{
    /* A query may ask for one zone in every row. */
    static _Thread_local struct {
        uint8_t name[ZONE_NAME_MAX];
        size_t size;
        Zone zone;
    } last;

    if (name.size == 0 || name.size > ZONE_NAME_MAX)
        return false;
    if (!slice_equal(name, slice_make(last.name, last.size))) {
        if (!find_anew(name, out))
            return false;
        memcpy(last.name, name.data, name.size);
        last.size = name.size;
        last.zone = *out;
    }
    *out = last.zone;
    return true;
}

bool zone_find_in_value(Slice name, Zone *out)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++) {
        if (ascii_spells(name, abbreviations[i].abbreviation)) {
            *out = (Zone){.rule.standard = abbreviations[i]};
            return true;
        }
    }
    return zone_find(ascii_spells(name, "MSK") ? slice_of_text("Europe/Moscow") : name, out);
}

const char *zone_name(const Zone *zone)
{
    return zone->history != NULL ? zone->history->name : NULL;
}

bool zone_is_utc(const Zone *zone)
{
    return (zone->history == NULL || zone->history->count == 0) && !zone->rule.has_summer &&
           zone->rule.standard.seconds == 0;
}

const ZoneOffset *zone_offset_at(const Zone *zone, int64_t instant)
{
    const ZoneHistory *history = zone->history;

    if (history == NULL || history->count == 0 || instant >= history->instants[history->count - 1])
        return zone_rule_offset_at(&zone->rule, instant);
    if (instant < history->instants[0])
        return &history->offsets[0];
    size_t at = 0;

    for (size_t count = history->count; count > 1; count -= count / 2)
        at += history->instants[at + count / 2] <= instant ? count / 2 : 0;
    return &history->offsets[history->choices[at]];
}

/* No zone changes twice in two days. */
int32_t zone_offset_of_local(const Zone *zone, int64_t local)
{
    int32_t before = zone_offset_at(zone, local - DAY_SECONDS)->seconds;
    int32_t after = zone_offset_at(zone, local + DAY_SECONDS)->seconds;

    return before == after || zone_offset_at(zone, local - after)->seconds == after ? after
                                                                                    : before;
}
