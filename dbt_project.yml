name: poststrat
version: 0.4.0
config-version: 2
require-dbt-version: [">=1.10.5", "<3.0.0"]

profile: poststrat

flags:
  send_anonymous_usage_stats: false

clean-targets: [target, dbt_packages]

models:
  poststrat:
    +materialized: table
    +pre-hook: "{{ poststrat.prepare_planner() }}"
    +post-hook: "{{ poststrat.gather_statistics() }}"
    staging: &internal
      +tags: [poststrat_internal]
      +group: poststrat
      +access: private
      +docs: {show: false}
    intermediate: *internal
    marts:
      +group: poststrat
      # On Spark and Trino, comments depend on the file format or the connector.
      +persist_docs:
        relation: &has_comments "{{ (target.type in ['duckdb', 'postgres', 'redshift', 'snowflake', 'bigquery', 'databricks']) | as_bool }}"
        columns: *has_comments
