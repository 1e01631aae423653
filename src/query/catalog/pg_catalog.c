/* The relations of pg_catalog that have rows. The only role, 10, is the session's user, and owns
 * everything. The only database, 16384, has the name that the client asked for. */
#include "query/catalog/system.h"

static const char table_statistics[] =
    "relid oid=oid; schemaname=schema; relname=name; seq_scan int8; seq_tup_read int8; "
    "idx_scan int8; idx_tup_fetch int8; n_tup_ins int8; n_tup_upd int8; n_tup_del int8; "
    "n_tup_hot_upd int8; n_live_tup int8; n_dead_tup int8; n_mod_since_analyze int8; "
    "n_ins_since_vacuum int8; last_vacuum timestamptz; last_autovacuum timestamptz; "
    "last_analyze timestamptz; last_autoanalyze timestamptz; vacuum_count int8; "
    "autovacuum_count int8; analyze_count int8; autoanalyze_count int8";

static const SystemRelation relations[] = {
    {2615, "pg_namespace", "oid oid=; nspname=name; nspowner oid=10; nspacl aclitem[]",
     "pg_walberg.schemas"},
    {1259, "pg_class",
     "oid oid=; relname=name; relnamespace oid=schema_oid; reltype oid=0; reloftype oid=0; "
     "relowner oid=10; relam oid=case kind when 'r' then 2 when 'i' then 403 else 0 end; "
     "relfilenode oid=0; reltablespace oid=0; relpages int4=0; reltuples float4=-1; "
     "relallvisible int4=0; reltoastrelid oid=0; relhasindex bool=has_key; "
     "relisshared bool=false; relpersistence char='p'; relkind char=kind; relnatts int2=width; "
     "relchecks int2=0; relhasrules bool=kind = 'v'; relhastriggers bool=false; "
     "relhassubclass bool=false; relrowsecurity bool=false; relforcerowsecurity bool=false; "
     "relispopulated bool=true; "
     "relreplident char=case when kind = 'r' and schema_oid <> 11 then 'd' else 'n' end; "
     "relispartition bool=false; relrewrite oid=0; relfrozenxid xid='0'; relminmxid xid='0'; "
     "relacl aclitem[]; reloptions text[]; relpartbound pg_node_tree",
     "pg_walberg.relations"},
    {1249, "pg_attribute",
     "attrelid oid=relation_oid; attname=name; atttypid oid=type_oid; attstattarget int4=-1; "
     "attlen int2=length; attnum int2=number; attndims int4=is_array; attcacheoff int4=-1; "
     "atttypmod int4=modifier; attbyval bool=length in (1, 2, 4, 8) and type_oid <> 774; "
     "attalign char=alignment; attstorage char=storage; attcompression char=''; "
     "attnotnull bool=not_null; atthasdef bool=false; atthasmissing bool=false; "
     "attidentity char=''; attgenerated char=''; attisdropped bool=false; attislocal bool=true; "
     "attinhcount int4=0; attcollation oid=collation_oid; attacl aclitem[]; attoptions text[]; "
     "attfdwoptions text[]; attmissingval text",
     "pg_walberg.columns"},
    {1247, "pg_type",
     "oid oid=; typname=name; typnamespace oid=schema_oid; typowner oid=10; typlen int2=length; "
     "typbyval bool=length in (1, 2, 4, 8) and oid <> 774; typtype char=kind; "
     "typcategory char=category; typispreferred bool=is_preferred; typisdefined bool=true; "
     "typdelim char=case when oid in (603, 1020) then chr(59) else ',' end; typrelid oid=0; "
     "typsubscript regproc=0; typelem oid=element_oid; typarray oid=array_oid; "
     "typinput regproc=input_oid; typoutput regproc=input_oid + 1; "
     "typreceive regproc=input_oid + 2; typsend regproc=input_oid + 3; typmodin regproc=0; "
     "typmodout regproc=0; typanalyze regproc=0; typalign char=alignment; "
     "typstorage char=storage; typnotnull bool=false; typbasetype oid=0; typtypmod int4=-1; "
     "typndims int4=0; typcollation oid=collation_oid; typdefaultbin pg_node_tree; "
     "typdefault text; typacl aclitem[]",
     "pg_walberg.types"},
    {3501, "pg_enum",
     "oid oid=; enumtypid oid=type_oid; enumsortorder float4=place; enumlabel=name",
     "pg_walberg.labels"},
    {3541, "pg_range",
     "rngtypid oid=; rngsubtype oid=; rngmultitypid oid=; rngcollation oid=0; rngsubopc oid=0; "
     "rngcanonical regproc=0; rngsubdiff regproc=0",
     "(values (3904, 23, 4451), (3906, 1700, 4532), (3908, 1114, 4533), (3910, 1184, 4534), "
     "(3912, 1082, 4535), (3926, 20, 4536)) as r(rngtypid, rngsubtype, rngmultitypid)"},
    {2610, "pg_index",
     "indexrelid oid=oid; indrelid oid=table_oid; indnatts int2=width; indnkeyatts int2=width; "
     "indisunique bool=true; indnullsnotdistinct bool=false; indisprimary bool=true; "
     "indisexclusion bool=false; indimmediate bool=true; indisclustered bool=false; "
     "indisvalid bool=true; indcheckxmin bool=false; indisready bool=true; indislive bool=true; "
     "indisreplident bool=false; indkey int2vector=numbers; indcollation oidvector=zeroes; "
     "indclass oidvector=zeroes; indoption int2vector=zeroes; indexprs pg_node_tree; "
     "indpred pg_node_tree",
     "pg_walberg.keys"},
    {2606, "pg_constraint",
     "oid oid=; conname=name; connamespace oid=schema_oid; contype char='p'; "
     "condeferrable bool=false; condeferred bool=false; convalidated bool=true; "
     "conrelid oid=table_oid; contypid oid=0; conindid oid=oid; conparentid oid=0; "
     "confrelid oid=0; confupdtype char=' '; confdeltype char=' '; confmatchtype char=' '; "
     "conislocal bool=true; coninhcount int4=0; connoinherit bool=true; "
     "conkey int2[]=string_to_array(numbers, ' '); confkey int2[]; conpfeqop oid[]; "
     "conppeqop oid[]; conffeqop oid[]; confdelsetcols int2[]; conexclop oid[]; "
     "conbin pg_node_tree",
     "pg_walberg.keys"},
    {1255, "pg_proc",
     "oid oid=; proname=name; pronamespace oid=11; proowner oid=10; prolang oid=12; "
     "procost float4=1; prorows float4=0; provariadic oid=0; prosupport regproc=0; "
     "prokind char=kind; prosecdef bool=false; proleakproof bool=false; proisstrict bool=false; "
     "proretset bool=is_set; provolatile char=case when is_volatile then 'v' else 's' end; "
     "proparallel char='s'; pronargs int2=width; pronargdefaults int2=0; "
     "prorettype oid=result_oid; proargtypes oidvector=argument_oids; proallargtypes oid[]; "
     "proargmodes char[]; proargnames text[]; proargdefaults pg_node_tree; protrftypes oid[]; "
     "prosrc text=name; probin text; prosqlbody pg_node_tree; proconfig text[]; proacl aclitem[]",
     "pg_walberg.functions"},
    {2612, "pg_language",
     "oid oid=; lanname=; lanowner oid=10; lanispl bool=false; lanpltrusted bool=oid = 14; "
     "lanplcallfoid oid=0; laninline oid=0; lanvalidator oid=0; lanacl aclitem[]",
     "(values (12, 'internal'), (13, 'c'), (14, 'sql')) as l(oid, lanname)"},
    {2601, "pg_am", "oid oid=; amname=; amhandler regproc=0; amtype char=",
     "(values (2, 'heap', 't'), (403, 'btree', 'i')) as a(oid, amname, amtype)"},
    {3456, "pg_collation",
     "oid oid=; collname=; collnamespace oid=11; collowner oid=10; collprovider char=; "
     "collisdeterministic bool=true; collencoding int4=-1; collcollate text=locale; "
     "collctype text=locale; colliculocale text; collversion text",
     "(values (100, 'default', 'd', null), (950, 'C', 'c', 'C'), (951, 'POSIX', 'c', 'POSIX')) "
     "as c(oid, collname, collprovider, locale)"},
    {1213, "pg_tablespace",
     "oid oid=; spcname=; spcowner oid=10; spcacl aclitem[]; spcoptions text[]",
     "(values (1663, 'pg_default'), (1664, 'pg_global')) as t(oid, spcname)"},
    {1262, "pg_database",
     "oid oid=16384; datname=current_database(); datdba oid=10; encoding int4=6; "
     "datlocprovider char='c'; datistemplate bool=false; datallowconn bool=true; "
     "datconnlimit int4=-1; datfrozenxid xid='0'; datminmxid xid='0'; dattablespace oid=1663; "
     "datcollate text='C'; datctype text='C'; daticulocale text; datcollversion text; "
     "datacl aclitem[]",
     ""},
    {12000, "pg_roles",
     "rolname=current_user; rolsuper bool=false; rolinherit bool=true; "
     "rolcreaterole bool=false; rolcreatedb bool=false; rolcanlogin bool=true; "
     "rolreplication bool=false; rolconnlimit int4=-1; rolpassword text='********'; "
     "rolvaliduntil timestamptz; rolbypassrls bool=false; rolconfig text[]; oid oid=10",
     ""},
    {12014, "pg_user",
     "usename=current_user; usesysid oid=10; usecreatedb bool=false; usesuper bool=false; "
     "userepl bool=false; usebypassrls bool=false; passwd text='********'; "
     "valuntil timestamptz; useconfig text[]",
     ""},
    {12104, "pg_settings",
     "name text=; setting text=; unit text; category text; short_desc text; extra_desc text; "
     "context text='user'; vartype text='string'; source text='default'; min_val text; "
     "max_val text; enumvals text[]; boot_val text; reset_val text; sourcefile text; "
     "sourceline int4; pending_restart bool=false",
     "pg_walberg.settings"},
    {12033, "pg_tables",
     "schemaname=schema; tablename=name; tableowner=current_user; tablespace; "
     "hasindexes bool=has_key; hasrules bool=false; hastriggers bool=false; "
     "rowsecurity bool=false",
     "pg_walberg.relations where kind = 'r'"},
    {12028, "pg_views",
     "schemaname=schema; viewname=name; viewowner=current_user; definition text=",
     "pg_walberg.relations left join pg_walberg.views using (oid) where kind = 'v'"},
    {12043, "pg_indexes",
     "schemaname=schema; tablename=table_name; indexname=name; tablespace; "
     "indexdef text=pg_get_indexdef(oid)",
     "pg_walberg.keys"},
    {12161, "pg_stat_user_tables", table_statistics,
     "pg_walberg.relations where kind = 'r' and schema_oid <> 11"},
    {12179, "pg_statio_user_tables",
     "relid oid=oid; schemaname=schema; relname=name; heap_blks_read int8; heap_blks_hit int8; "
     "idx_blks_read int8; idx_blks_hit int8; toast_blks_read int8; toast_blks_hit int8; "
     "tidx_blks_read int8; tidx_blks_hit int8",
     "pg_walberg.relations where kind = 'r' and schema_oid <> 11"},
    {12142, "pg_stat_all_tables", table_statistics, "pg_walberg.relations where kind = 'r'"},
    {12222, "pg_stat_activity",
     "datid oid=16384; datname=current_database(); pid int4=pg_backend_pid(); leader_pid int4; "
     "usesysid oid=10; usename=current_user; "
     "application_name text=current_setting('application_name'); client_addr inet; "
     "client_hostname text; client_port int4; backend_start timestamptz; "
     "xact_start timestamptz=now(); query_start timestamptz; state_change timestamptz; "
     "wait_event_type text; wait_event text; state text='active'; backend_xid xid; "
     "backend_xmin xid; query_id int8; query text; backend_type text='client backend'",
     ""},
};

const SystemGroup pg_catalog_group = {PG_CATALOG, relations, COUNT_OF(relations)};
