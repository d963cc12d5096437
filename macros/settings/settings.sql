{#-
    Every setting, without its `poststrat_` prefix: its default, and the rule that read_value holds it to.
    They live here because vars in a package's dbt_project.yml would stay in force in the user's project.
-#}
{% macro known_settings() %}
    {{ return({
        'experiments': (none, 'input'),
        'assignments': (none, 'input'),
        'population': (none, 'input'),
        'thresholds': (none, 'input'),
        'metrics': ([], 'list'),
        'as_of': (none, 'date'),
        'method': ('forecast', 'method'),
        'history_days': (90, 'days'),
        'covariates': ([], 'names'),
        'pre_period_days': (30, 'days'),
        'tail_percentile': (0.9999, 'tail_percentile'),
        'winsor_percentile': (0.99999, 'winsor_percentile'),
        'min_stratum_units': (10, 'units'),
        'alpha': (0.05, 'alpha'),
        'power': (0.8, 'power'),
        'segments': ([], 'names'),
        'daily': (false, 'boolean'),
        'aa_replays': (0, 'replays'),
        'aa_experiments': ([], 'names'),
        'late_days': (3, 'late_days'),
        'recompute': ([], 'names'),
        'planning': (false, 'boolean'),
        'planning_days': ([7, 14, 28], 'list_of_days'),
        'planning_shares': ([0.01, 0.05, 0.1, 0.25, 0.5, 1.0], 'list_of_shares'),
    }) }}
{% endmacro %}


{#- The columns of the experiments table that describe a whole experiment. All but the first two are optional. -#}
{% macro experiment_columns() %}
    {{ return([
        'start_date', 'end_date', 'primary_metric', 'primary_method', 'stopping_rule', 'targets_tail', 'alpha', 'pre_period_days',
        'allow_unusual_days',
    ]) }}
{% endmacro %}


{#- dbt shows a var under `poststrat:` or under the user's project name to that package's nodes alone. Here both hold for all. -#}
{% macro written_setting(name) %}
    {% set key = 'poststrat_' ~ name %}
    {% set scoped = [var('poststrat', none), var(project_name, none)] | select('mapping') | selectattr(key, 'defined') | first %}
    {{ return(var(key, scoped[key] if scoped else none)) }}
{% endmacro %}


{#- What the user wrote, or the demo's value in the demo, or none. -#}
{% macro given_setting(name) %}
    {% set written = poststrat.written_setting(name) %}
    {{ return(poststrat.demo_settings().get(name) if written is none and poststrat.is_demo() else written) }}
{% endmacro %}


{#- A setting's value. An impossible one gives the default here, so that the build gets as far as naming it. -#}
{% macro setting(name) %}
    {% set default, rule = poststrat.known_settings()[name] %}
    {% set given = poststrat.given_setting(name) %}
    {% set value = none if given is none else poststrat.read_value(given, rule).value %}
    {{ return(default if value is none else value) }}
{% endmacro %}


{#- Selects the `last_day` that a build reads. A day that has not come would end a running test early, so it reads as yesterday. -#}
{% macro last_day() %}
    {%- set today = poststrat.date_literal(poststrat.today()) -%}
    select case when given <= {{ today }} then given else {{ poststrat.add_days(today, -1) }} end as last_day
    from ({{ poststrat.given_as_of() }}) as setting
{% endmacro %}


{#- Selects the day that poststrat_as_of names, as `given`. -#}
{% macro given_as_of() %}
    select {{ poststrat.read_date('cell') }} as given
    from (select {{ poststrat.to_text(poststrat.quote(poststrat.setting('as_of') or '')) }} as cell) as typed
{% endmacro %}


{% macro today() %}
    {{ return(run_started_at.strftime('%Y-%m-%d')) }}
{% endmacro %}


{#- The most that a build takes on. Past one of these, it stops before it reads any events. -#}
{% macro limits() %}
    {{ return({'experiments': 2000, 'metrics': 200, 'arms': 100, 'days': 3660, 'segment_values': 50, 'covariates': 30}) }}
{% endmacro %}


{% macro is_demo() %}
    {{ return(project_name == 'poststrat') }}
{% endmacro %}


{#- The models are off in a project that names no input: it may have installed the package for its macros alone. -#}
{% macro is_on() %}
    {% for name in ['experiments', 'assignments', 'population', 'metrics'] if poststrat.written_setting(name) is not none %}
        {{ return(true) }}
    {% endfor %}
    {{ return(poststrat.is_demo()) }}
{% endmacro %}
