{#- Adapters without transactions skip a hook that is marked to run outside one. -#}
{{ config(
    enabled=poststrat.is_on(),
    post_hook={
        'sql': '{{ poststrat.raise_problems(this) }}',
        'transaction': target.type not in ['duckdb', 'postgres', 'redshift'],
    },
) }}

-- depends_on: {{ ref('poststrat', 'stg_poststrat__experiments') }}

{%- set population = poststrat.describe(poststrat.setting('population')) %}
{%- set experiments = poststrat.describe(poststrat.setting('experiments')) %}
{%- set thresholds = poststrat.describe(poststrat.setting('thresholds')) %}
{%- set misread = poststrat.misread_seeds() %}
{%- set segment_limit = poststrat.limits().segment_values %}

-- Rows are not judged in a table that was misread, or that lacks the columns that tell them apart.
{%- set can_judge_experiments = 'experiment_id' in experiments.columns and 'variant' in experiments.columns
    and not misread.experiments %}
{%- set can_judge_thresholds = not misread.thresholds
    and not ['experiment_id', 'metric', 'stratum', 'pre_value_above'] | reject('in', thresholds.columns) | list %}
select
    3 as kind,
    message
from {{ ref('poststrat', 'stg_poststrat__experiment_problems') }}
where {{ can_judge_experiments | lower }}

union all
select
    4 as kind,
    message
from {{ ref('poststrat', 'stg_poststrat__threshold_problems') }}
where {{ can_judge_thresholds | lower }}

{%- for kind, messages in [
    (1, poststrat.setting_problems() if execute else []),
    (2, poststrat.input_problems() + misread.experiments + misread.thresholds),
] %}
{%- for message in messages %}
union all
select
    {{ kind }} as kind,
    {{ poststrat.quote(message) }} as message
{%- endfor %}
{%- endfor %}

{%- if poststrat.setting('as_of') %}
union all
select
    1 as kind,
    {{ poststrat.quote('poststrat_as_of is "' ~ poststrat.setting('as_of') ~ '", but must be a date written as YYYY-MM-DD.') }}
        as message
from ({{ poststrat.given_as_of() }}) as setting
where given is null
{%- endif %}

{%- for segment in poststrat.setting('segments') if poststrat.column(population, segment).family != 'missing' %}
{%- set distinct_values = 'count(distinct ' ~ poststrat.column(population, segment).sql ~ ')' %}
union all
select
    1 as kind,
    {{ poststrat.quote('The column "' ~ segment ~ '" in poststrat_segments has ') }}
    || {{ poststrat.to_text(distinct_values) }}
    || ' distinct values, and the limit is {{ segment_limit }}; group the rare ones in your population model.' as message
from {{ population.relation }}
having {{ distinct_values }} > {{ segment_limit }}
{%- endfor %}

{%- for setting in poststrat.known_settings() if setting in ['aa_experiments', 'recompute'] and can_judge_experiments %}
{%- for name in poststrat.setting(setting) %}
union all
select
    1 as kind,
    {{ poststrat.quote('poststrat_' ~ setting ~ ' names "' ~ name ~ '", which is not in poststrat_experiments.') }}
        as message
from (
    select count(*) as named_rows from {{ ref('poststrat', 'stg_poststrat__experiments') }}
    where experiment_id = {{ poststrat.quote(name) }}
) as counted
where named_rows = 0
{%- endfor %}
{%- endfor %}
