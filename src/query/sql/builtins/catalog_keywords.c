/* Postgres 15's keywords, which drivers and editors ask for. */
#include "query/keywords.h"
#include "query/sql/builtins/tables.h"

#define UNRESERVED                                                                                \
    "abort absolute access action add admin after aggregate also alter always asensitive "        \
    "assertion assignment at atomic attach attribute backward before begin breadth by cache "     \
    "call called cascade cascaded catalog chain characteristics checkpoint class close cluster "  \
    "columns comment comments commit committed compression configuration conflict connection "    \
    "constraints content continue conversion copy cost csv cube current cursor cycle data "       \
    "database day deallocate declare defaults deferred definer delete delimiter delimiters "      \
    "depends depth detach dictionary disable discard document domain double drop each enable "    \
    "encoding encrypted enum escape event exclude excluding exclusive execute explain "           \
    "expression extension external family filter finalize first following force forward "         \
    "function functions generated global granted groups handler header hold hour identity if "    \
    "immediate immutable implicit import include including increment index indexes inherit "      \
    "inherits inline input insensitive insert instead invoker isolation key label language "      \
    "large last leakproof level listen load local location lock locked logged mapping match "     \
    "matched materialized maxvalue merge method minute minvalue mode month move name names new "  \
    "next nfc nfd nfkc nfkd no normalized nothing notify nowait nulls object of off oids old "    \
    "operator option options ordinality others over overriding owned owner parallel parameter "   \
    "parser partial partition passing password plans policy preceding prepare prepared preserve " \
    "prior privileges procedural procedure procedures program publication quote range read "      \
    "reassign recheck recursive ref referencing refresh reindex relative release rename "         \
    "repeatable replace replica reset restart restrict return returns revoke role rollback "      \
    "rollup routine routines rows rule savepoint schema schemas scroll search second security "   \
    "sequence sequences serializable server session set sets share show simple skip snapshot "    \
    "sql stable standalone start statement statistics stdin stdout storage stored strict strip "  \
    "subscription support sysid system tables tablespace temp template temporary text ties "      \
    "transaction transform trigger truncate trusted type types uescape unbounded uncommitted "    \
    "unencrypted unknown unlisten unlogged until update vacuum valid validate validator value "   \
    "varying version view views volatile whitespace within without work wrapper write xml year "  \
    "yes zone"
#define NEED_AS                                                                                 \
    "array as char character create day except fetch filter for from grant group having hour "  \
    "intersect into isnull limit minute month notnull offset on order over overlaps precision " \
    "returning second to union varying where window with within without year"

#define IS_BARE "strpos(' " NEED_AS " ', ' ' || word || ' ') = 0"
#define KEYWORDS(words, code, meaning)                                                            \
    "list_transform(string_split('" words "', ' '), lambda word: {'f0': word, 'f1': '" code "', " \
    "'f2': " IS_BARE ", 'f3': '" meaning "', "                                                    \
    "'f4': if(" IS_BARE ", 'can be bare label', 'requires AS')})"

static const Builtin rows[] = {
    {"pg_get_keywords", "", "(word text,catcode char,barelabel bool,catdesc text,baredesc text)",
     // clang-format off
     .duckdb = "list_sort("
               KEYWORDS(UNRESERVED, "U", "unreserved") " || "
               KEYWORDS(KEYWORDS_COLUMN_NAMES, "C",
                       "unreserved (cannot be function or type name)") " || "
               KEYWORDS(KEYWORDS_TYPE_NAMES, "T",
                       "reserved (can be function or type name)") " || "
               KEYWORDS(KEYWORDS_RESERVED, "R", "reserved") ")",
     // clang-format on
     .kind = BUILTIN_SET},
};

const BuiltinTable catalog_keyword_builtins = BUILTIN_TABLE(rows);
