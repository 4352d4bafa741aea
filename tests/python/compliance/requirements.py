"""What the suite may expect. It skips the tests of anything that is in neither list and that it
does not assume: what SQLite lacks, such as sequences, arrays, comments and FETCH."""

from sqlalchemy.testing import exclusions
from sqlalchemy.testing.requirements import SuiteRequirements

SUPPORTED = """
    autocommit check_constraint_reflection computed_columns computed_columns_stored
    computed_columns_virtual computed_columns_reflect_persisted create_table_as ctes
    ctes_with_values date_historic datetime_historic datetime_literals datetime_timezone
    datetime_timezone_historic expression_server_defaults
    fk_constraint_option_reflection_ondelete_restrict
    fk_constraint_option_reflection_onupdate_restrict foreign_key_constraint_name_reflection
    foreign_key_constraint_option_reflection_ondelete
    foreign_key_constraint_option_reflection_onupdate indexes_check_column_order
    indexes_with_expressions infinity_floats inline_check_constraint_reflection isolation_level
    json_type nvarchar_types precision_numerics_many_significant_digits
    precision_numerics_retains_significant_digits reflect_table_options reflects_pk_names
    regexp_match repeated_column_foreign_keys repeated_remote_col_foreign_keys savepoints
    server_defaults skip_autocommit_rollback supports_bitwise_and supports_bitwise_not
    supports_bitwise_or supports_bitwise_shift supports_bitwise_xor table_ddl_if_exists
    timestamp_microseconds tuple_in update_from views window_functions window_range
    window_range_numeric
"""

REFUSED = {
    "schemas": "ATTACH is refused",
    "temporary_tables": "temporary tables are refused",
    "temp_table_reflection": "temporary tables are refused",
    "parens_in_union_contained_select_w_limit_offset": "SQLite has no such syntax",
    "parens_in_union_contained_select_wo_limit_offset": "SQLite has no such syntax",
    "implicitly_named_constraints": "SQLite does not name constraints",
    "server_side_cursors": "these tests know each driver's cursors by name",
}


class Requirements(SuiteRequirements):
    def get_isolation_levels(self, config):
        return {
            "default": "READ COMMITTED",
            "supported": ["AUTOCOMMIT", "READ COMMITTED", "SERIALIZABLE"],
        }


for name in SUPPORTED.split():
    setattr(Requirements, name, property(lambda _: exclusions.open()))
for name, reason in REFUSED.items():
    setattr(Requirements, name, property(lambda _, reason=reason: exclusions.closed(reason)))
