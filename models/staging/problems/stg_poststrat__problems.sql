{#- Adapters without transactions skip a hook that is marked to run outside one. -#}
{{ config(
    enabled=poststrat.is_on(),
    post_hook={
        'sql': '{{ poststrat.raise_problems(this) }}',
        'transaction': target.type not in ['duckdb', 'postgres', 'redshift'],
    },
) }}

{%- do poststrat.require_built(model.name, execute and model.config.materialized == 'ephemeral') %}

{% for subject in ['setting', 'experiment', 'threshold'] %}
{{ 'union all' if not loop.first }}
select {{ loop.index }} as kind, message from {{ ref('poststrat', 'stg_poststrat__' ~ subject ~ '_problems') }}
{%- endfor %}
