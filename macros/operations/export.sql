{#-
    Prints published models as JSON, a line each, for the Python layer. Models that are turned off are left out.

    tables   for each name without its `poststrat__` prefix, the `columns` to read and optionally a `where`
-#}
{% macro export(tables) %}
    {% do poststrat.require_on() %}
    {% for name, query in tables.items() if 'model.poststrat.poststrat__' ~ name in graph.nodes %}
        {% set rows = run_query(
            'select ' ~ query.columns | join(', ') ~ ' from ' ~ poststrat.built_model('poststrat__' ~ name)
            ~ ' where ' ~ query.get('where', '1 = 1')
        ) %}
        {% do print('poststrat:' ~ name ~ '\n' ~ poststrat.as_json(rows)) %}
    {% endfor %}
{% endmacro %}


{#- For `poststrat freeze`: where the seed is. -#}
{% macro export_seed() %}
    {% set seed = poststrat.thresholds_seed() %}
    {% do print('poststrat:seed\n' ~ tojson({
        'path': seed and seed.original_file_path,
        'has_properties': seed is not none and seed.patch_path is not none,
        'delimiter': (seed and (seed.config.delimiter or seed.unrendered_config.get('delimiter'))) or ',',
        'text_type': dbt.type_string() | trim,
    })) %}
{% endmacro %}


{#- For `poststrat freeze`: the seed's additions, and the metrics whose pre-period has missing days. -#}
{% macro export_additions(experiment, header) %}
    {% set plan = poststrat.built_model('int_poststrat__plan') %}
    {% set query %}
        select distinct plan_rows.metric
        from {{ plan }} as plan_rows
        inner join {{ poststrat.built_model('int_poststrat__days') }} as days on {{ poststrat.is_part_of('days', 'plan_rows') }}
        where plan_rows.experiment_id = {{ poststrat.quote(experiment) }} and not days.is_in_test
            and (days.is_missing or (days.is_lull and days.read_on = {{ poststrat.add_days('plan_rows.pre_period_end', -1) }}))
    {% endset %}
    {% set added = poststrat.seed_additions(experiment, header) %}
    {% set gaps = poststrat.fetch_rows(plan, query) | map('first') | select('in', added.metrics) | sort %}
    {% do print('poststrat:additions\n' ~ tojson(dict(added, gaps=gaps))) %}
{% endmacro %}


{#- A query's rows as lists. JSON has neither decimals nor dates, so these become floats and text. -#}
{% macro as_json(result) %}
    {% set rows = [] %}
    {% for row in result.rows %}
        {% set cells = [] %}
        {% for cell in row %}
            {% set is_plain = cell is none or cell is string or cell is boolean or cell is integer %}
            {% do cells.append(cell if is_plain else cell | float if cell is number else cell | string) %}
        {% endfor %}
        {% do rows.append(cells) %}
    {% endfor %}
    {{ return(tojson(rows)) }}
{% endmacro %}


{% macro require_on() %}
    {% if not poststrat.is_on() %}
        {{ exceptions.raise_compiler_error(
            'poststrat is not set up: add poststrat_experiments and the other settings under vars in dbt_project.yml.'
        ) }}
    {% endif %}
{% endmacro %}


{#- One of the package's tables. An operation may not ref a private model, so it is found through the graph. -#}
{% macro built_model(name) %}
    {% set relation = poststrat.existing_model(name) %}
    {% if not relation %}
        {{ exceptions.raise_compiler_error(name ~ ' has not been built: run dbt build first.') }}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}
