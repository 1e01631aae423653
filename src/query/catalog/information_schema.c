/* The views of information_schema. Their columns have the base types of its domains. */
#include "query/catalog/system.h"

static const SystemRelation relations[] = {
    {13227, "information_schema_catalog_name", "catalog_name=current_database()", ""},
    {13382, "schemata",
     "catalog_name=current_database(); schema_name=name; schema_owner=current_user; "
     "default_character_set_catalog; default_character_set_schema; default_character_set_name; "
     "sql_path varchar",
     "pg_walberg.schemas"},
    {13425, "tables",
     "table_catalog=current_database(); table_schema=schema; table_name=name; "
     "table_type varchar=case kind when 'v' then 'VIEW' else 'BASE TABLE' end; "
     "self_referencing_column_name; reference_generation varchar; user_defined_type_catalog; "
     "user_defined_type_schema; user_defined_type_name; is_insertable_into varchar='NO'; "
     "is_typed varchar='NO'; commit_action varchar",
     "pg_walberg.relations where kind <> 'i'"},
    {13483, "views",
     "table_catalog=current_database(); table_schema=schema; table_name=name; "
     "view_definition varchar=definition; check_option varchar='NONE'; "
     "is_updatable varchar='NO'; is_insertable_into varchar='NO'; "
     "is_trigger_updatable varchar='NO'; is_trigger_deletable varchar='NO'; "
     "is_trigger_insertable_into varchar='NO'",
     "pg_walberg.relations left join pg_walberg.views using (oid) where kind = 'v'"},
    {13295, "columns",
     "table_catalog=current_database(); table_schema=r.schema; table_name=r.name; "
     "column_name=c.name; ordinal_position int4=number; column_default varchar; "
     "is_nullable varchar=case when not_null then 'NO' else 'YES' end; data_type varchar=case "
     "when t.element_oid <> 0 and t.length < 0 then 'ARRAY' else coalesce(t.sql_name, "
     "'USER-DEFINED') end; "
     "character_maximum_length int4=_pg_char_max_length(type_oid, modifier); "
     "character_octet_length int4=_pg_char_octet_length(type_oid, modifier); "
     "numeric_precision int4=_pg_numeric_precision(type_oid, modifier); "
     "numeric_precision_radix int4=_pg_numeric_precision_radix(type_oid, modifier); "
     "numeric_scale int4=_pg_numeric_scale(type_oid, modifier); "
     "datetime_precision int4=_pg_datetime_precision(type_oid, modifier); "
     "interval_type varchar=_pg_interval_type(type_oid, modifier); interval_precision int4; "
     "character_set_catalog; character_set_schema; character_set_name; collation_catalog; "
     "collation_schema; collation_name; domain_catalog; domain_schema; domain_name; "
     "udt_catalog=current_database(); udt_schema=t.schema; udt_name=t.name; scope_catalog; "
     "scope_schema; scope_name; maximum_cardinality int4; dtd_identifier=number; "
     "is_self_referencing varchar='NO'; is_identity varchar='NO'; identity_generation varchar; "
     "identity_start varchar; identity_increment varchar; identity_maximum varchar; "
     "identity_minimum varchar; identity_cycle varchar='NO'; is_generated varchar='NEVER'; "
     "generation_expression varchar; is_updatable varchar='NO'",
     "pg_walberg.columns c join pg_walberg.relations r on r.oid = relation_oid join "
     "pg_walberg.types t on t.oid = type_oid where r.kind <> 'i'"},
    {13493, "element_types",
     "object_catalog=current_database(); object_schema=r.schema; object_name=r.name; "
     "object_type varchar='TABLE'; collection_type_identifier=number; "
     "data_type varchar=coalesce(sql_name, 'USER-DEFINED'); character_maximum_length int4; "
     "character_octet_length int4; character_set_catalog; character_set_schema; "
     "character_set_name; collation_catalog; collation_schema; collation_name; "
     "numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; "
     "datetime_precision int4; interval_type varchar; interval_precision int4; "
     "domain_default varchar; udt_catalog=current_database(); udt_schema=t.schema; "
     "udt_name=t.name; scope_catalog; scope_schema; scope_name; maximum_cardinality int4; "
     "dtd_identifier='a' || number",
     "pg_walberg.columns c join pg_walberg.relations r on r.oid = relation_oid join "
     "pg_walberg.types t on t.array_oid = type_oid where r.kind <> 'i'"},
    {13411, "table_constraints",
     "constraint_catalog=current_database(); constraint_schema=schema; constraint_name=k.name; "
     "table_catalog=current_database(); table_schema=schema; table_name=; "
     "constraint_type varchar='PRIMARY KEY'; is_deferrable varchar='NO'; "
     "initially_deferred varchar='NO'; enforced varchar='YES'; nulls_distinct varchar",
     "pg_walberg.keys k"},
    {13329, "key_column_usage",
     "constraint_catalog=current_database(); constraint_schema=schema; constraint_name=k.name; "
     "table_catalog=current_database(); table_schema=schema; table_name=; column_name=c.name; "
     "ordinal_position int4=place; position_in_unique_constraint int4",
     "pg_walberg.keys k join pg_walberg.key_columns c on key_oid = oid"},
    {13300, "constraint_column_usage",
     "table_catalog=current_database(); table_schema=schema; table_name=; column_name=c.name; "
     "constraint_catalog=current_database(); constraint_schema=schema; constraint_name=k.name",
     "pg_walberg.keys k join pg_walberg.key_columns c on key_oid = oid"},
    {13305, "constraint_table_usage",
     "table_catalog=current_database(); table_schema=schema; table_name=; "
     "constraint_catalog=current_database(); constraint_schema=schema; constraint_name=k.name",
     "pg_walberg.keys k"},
    {13416, "table_privileges",
     "grantor=current_user; grantee=current_user; table_catalog=current_database(); "
     "table_schema=schema; table_name=name; privilege_type varchar='SELECT'; "
     "is_grantable varchar='NO'; with_hierarchy varchar='YES'",
     "pg_walberg.relations where kind <> 'i'"},
    {13421, "role_table_grants",
     "grantor=current_user; grantee=current_user; table_catalog=current_database(); "
     "table_schema=schema; table_name=name; privilege_type varchar='SELECT'; "
     "is_grantable varchar='NO'; with_hierarchy varchar='YES'",
     "pg_walberg.relations where kind <> 'i'"},
    {13285, "column_privileges",
     "grantor=current_user; grantee=current_user; table_catalog=current_database(); "
     "table_schema=schema; table_name=r.name; column_name=c.name; "
     "privilege_type varchar='SELECT'; is_grantable varchar='NO'",
     "pg_walberg.columns c join pg_walberg.relations r on r.oid = relation_oid where kind <> 'i'"},
    {13265, "collations",
     "collation_catalog=current_database(); collation_schema='pg_catalog'; "
     "collation_name=collname; pad_attribute varchar='NO PAD'",
     "pg_catalog.pg_collation"},
    {13325, "enabled_roles", "role_name=current_user", ""},
    {13250, "character_sets",
     "character_set_catalog; character_set_schema; character_set_name='UTF8'; "
     "character_repertoire='UCS'; form_of_use='UTF8'; "
     "default_collate_catalog=current_database(); default_collate_schema; default_collate_name",
     ""},
    {13236, "applicable_roles", "grantee; role_name; is_grantable varchar", NULL},
    {13245, "attributes",
     "udt_catalog; udt_schema; udt_name; attribute_name; ordinal_position int4; "
     "attribute_default varchar; is_nullable varchar; data_type varchar; "
     "character_maximum_length int4; character_octet_length int4; character_set_catalog; "
     "character_set_schema; character_set_name; collation_catalog; collation_schema; "
     "collation_name; numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; "
     "datetime_precision int4; interval_type varchar; interval_precision int4; "
     "attribute_udt_catalog; attribute_udt_schema; attribute_udt_name; scope_catalog; "
     "scope_schema; scope_name; maximum_cardinality int4; dtd_identifier; "
     "is_derived_reference_attribute varchar",
     NULL},
    {13463, "user_defined_types",
     "user_defined_type_catalog; user_defined_type_schema; user_defined_type_name; "
     "user_defined_type_category varchar; is_instantiable varchar; is_final varchar; "
     "ordering_form varchar; ordering_category varchar; ordering_routine_catalog; "
     "ordering_routine_schema; ordering_routine_name; reference_type varchar; "
     "data_type varchar; character_maximum_length int4; character_octet_length int4; "
     "character_set_catalog; character_set_schema; character_set_name; collation_catalog; "
     "collation_schema; collation_name; numeric_precision int4; numeric_precision_radix int4; "
     "numeric_scale int4; datetime_precision int4; interval_type varchar; "
     "interval_precision int4; source_dtd_identifier; ref_dtd_identifier",
     NULL},
    {13260, "check_constraints",
     "constraint_catalog; constraint_schema; constraint_name; check_clause varchar", NULL},
    {13320, "domains",
     "domain_catalog; domain_schema; domain_name; data_type varchar; "
     "character_maximum_length int4; character_octet_length int4; character_set_catalog; "
     "character_set_schema; character_set_name; collation_catalog; collation_schema; "
     "collation_name; numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; "
     "datetime_precision int4; interval_type varchar; interval_precision int4; "
     "domain_default varchar; udt_catalog; udt_schema; udt_name; scope_catalog; scope_schema; "
     "scope_name; maximum_cardinality int4; dtd_identifier",
     NULL},
    {13334, "parameters",
     "specific_catalog; specific_schema; specific_name; ordinal_position int4; "
     "parameter_mode varchar; is_result varchar; as_locator varchar; parameter_name; "
     "data_type varchar; character_maximum_length int4; character_octet_length int4; "
     "character_set_catalog; character_set_schema; character_set_name; collation_catalog; "
     "collation_schema; collation_name; numeric_precision int4; numeric_precision_radix int4; "
     "numeric_scale int4; datetime_precision int4; interval_type varchar; "
     "interval_precision int4; udt_catalog; udt_schema; udt_name; scope_catalog; scope_schema; "
     "scope_name; maximum_cardinality int4; dtd_identifier; parameter_default varchar",
     NULL},
    {13339, "referential_constraints",
     "constraint_catalog; constraint_schema; constraint_name; unique_constraint_catalog; "
     "unique_constraint_schema; unique_constraint_name; match_option varchar; "
     "update_rule varchar; delete_rule varchar",
     NULL},
    {13377, "routines",
     "specific_catalog; specific_schema; specific_name; routine_catalog; routine_schema; "
     "routine_name; routine_type varchar; module_catalog; module_schema; module_name; "
     "udt_catalog; udt_schema; udt_name; data_type varchar; character_maximum_length int4; "
     "character_octet_length int4; character_set_catalog; character_set_schema; "
     "character_set_name; collation_catalog; collation_schema; collation_name; "
     "numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; "
     "datetime_precision int4; interval_type varchar; interval_precision int4; "
     "type_udt_catalog; type_udt_schema; type_udt_name; scope_catalog; scope_schema; "
     "scope_name; maximum_cardinality int4; dtd_identifier; routine_body varchar; "
     "routine_definition varchar; external_name varchar; external_language varchar; "
     "parameter_style varchar; is_deterministic varchar; sql_data_access varchar; "
     "is_null_call varchar; sql_path varchar; schema_level_routine varchar; "
     "max_dynamic_result_sets int4; is_user_defined_cast varchar; "
     "is_implicitly_invocable varchar; security_type varchar; to_sql_specific_catalog; "
     "to_sql_specific_schema; to_sql_specific_name; as_locator varchar; created timestamptz; "
     "last_altered timestamptz; new_savepoint_level varchar; is_udt_dependent varchar; "
     "result_cast_from_data_type varchar; result_cast_as_locator varchar; "
     "result_cast_char_max_length int4; result_cast_char_octet_length int4; "
     "result_cast_char_set_catalog; result_cast_char_set_schema; result_cast_char_set_name; "
     "result_cast_collation_catalog; result_cast_collation_schema; result_cast_collation_name; "
     "result_cast_numeric_precision int4; result_cast_numeric_precision_radix int4; "
     "result_cast_numeric_scale int4; result_cast_datetime_precision int4; "
     "result_cast_interval_type varchar; result_cast_interval_precision int4; "
     "result_cast_type_udt_catalog; result_cast_type_udt_schema; result_cast_type_udt_name; "
     "result_cast_scope_catalog; result_cast_scope_schema; result_cast_scope_name; "
     "result_cast_maximum_cardinality int4; result_cast_dtd_identifier",
     NULL},
    {13386, "sequences",
     "sequence_catalog; sequence_schema; sequence_name; data_type varchar; "
     "numeric_precision int4; numeric_precision_radix int4; numeric_scale int4; "
     "start_value varchar; minimum_value varchar; maximum_value varchar; increment varchar; "
     "cycle_option varchar",
     NULL},
    {13440, "triggers",
     "trigger_catalog; trigger_schema; trigger_name; event_manipulation varchar; "
     "event_object_catalog; event_object_schema; event_object_table; action_order int4; "
     "action_condition varchar; action_statement varchar; action_orientation varchar; "
     "action_timing varchar; action_reference_old_table; action_reference_new_table; "
     "action_reference_old_row; action_reference_new_row; created timestamptz",
     NULL},
};

const SystemGroup information_schema_group = {INFORMATION_SCHEMA, relations, COUNT_OF(relations)};
