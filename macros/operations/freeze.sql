{#-
    Prints the whole thresholds seed as CSV, with the experiment's proposed rows added. Printing all of it lets the
    shell replace the file in one step, and only if this succeeds: appending would add an error message to the seed.
-#}
{% macro freeze(experiment) %}
    {% set seed = poststrat.thresholds_seed() %}
    {% set file = poststrat.read_seed_file(seed) if seed else {'header': [], 'rows': []} %}
    {% if file is none %}
        {{ exceptions.raise_compiler_error("This version of dbt cannot read a seed's file: use the command poststrat freeze.") }}
    {% endif %}
    {% set added = poststrat.seed_additions(experiment, file.header, file.rows) %}
    {% set header = file.header + added.columns %}
    {% for cells in [header] + file.rows + added.rows %}
        {% do print(poststrat.csv_line(cells + [''] * (header | length - cells | length), seed.config.delimiter if seed else ',')) %}
    {% endfor %}
{% endmacro %}


{% macro csv_line(cells, delimiter) %}
    {% set fields = [] %}
    {% for text in cells | map('default', '', true) %}
        {% set needs_quotes = delimiter in text or modules.re.search('["\r\n]', text) %}
        {% do fields.append('"' ~ text | replace('"', '""') ~ '"' if needs_quotes else text) %}
    {% endfor %}
    {{ return(fields | join(delimiter)) }}
{% endmacro %}


{#- The node of the seed to add to, or none while there is none. -#}
{% macro thresholds_seed() %}
    {% do poststrat.require_on() %}
    {% set input = poststrat.setting('thresholds') %}
    {% if input and not poststrat.seed_node(input) %}
        {{ exceptions.raise_compiler_error(
            'poststrat_thresholds names ' ~ input ~ ', which is not a seed of this project: '
            ~ 'add the rows of poststrat__proposed_thresholds to it yourself.'
        ) }}
    {% elif not input and graph.nodes.values() | selectattr('name', 'eq', 'frozen_thresholds') | list %}
        {{ exceptions.raise_compiler_error(
            'poststrat_thresholds is not set: set it to frozen_thresholds, or to the name for a new seed.'
        ) }}
    {% endif %}
    {{ return(poststrat.seed_node(input)) }}
{% endmacro %}


{#-
    What freezing an experiment adds to a seed with this header: the `columns` that it lacks, and the new `rows` as
    lists of cells, for these `metrics`. A metric that has rows among those `unbuilt` is left alone too.
-#}
{% macro seed_additions(experiment, header, unbuilt=[]) %}
    {% set columns = ['experiment_id', 'metric', 'stratum', 'pre_value_above', 'population_units', 'frozen_on', 'pre_period_days'] %}
    {% set keys = [] %}
    {% for name in header %}
        {% do keys.append(poststrat.column_key(name)) %}
    {% endfor %}
    {% if header and columns[:4] | reject('in', keys) | list %}
        {{ exceptions.raise_compiler_error("The seed's header must have " ~ columns[:4] | join(', ') ~ ', separated by commas.') }}
    {% endif %}
    {% set taken = [] %}
    {% for row in unbuilt if row[keys.index('experiment_id')] | trim == experiment | string %}
        {% do taken.append(row[keys.index('metric')] | trim | lower) %}
    {% endfor %}

    {% set added = {'columns': columns | reject('in', keys) | list, 'rows': [], 'metrics': []} %}
    {% for metric, stratum, above, units, day, days in poststrat.provisional_tiers(experiment) if metric | lower not in taken %}
        {% for name in [experiment | string, metric] if modules.re.match('[=@+-]|null$', name | lower) %}
            {{ exceptions.raise_compiler_error(
                'The name "' ~ name ~ '" cannot be frozen: in a seed, dbt reads null as an empty cell, and a spreadsheet reads '
                ~ 'what begins with =, @, + or - as a formula. Rename it.'
            ) }}
        {% endfor %}
        {% set cells = dict(zip(columns, [experiment, metric, stratum, poststrat.threshold_cell(above), units | int, day, days | int])) %}
        {% set row = [] %}
        {% for key in keys + added.columns %}
            {% do row.append(cells.get(key, '') | string) %}
        {% endfor %}
        {% do added.rows.append(row) %}
        {% do added.metrics.append(metric) %}
    {% endfor %}
    {{ return(added if added.rows else dict(added, columns=[])) }}
{% endmacro %}


{#- Twelve digits drop the noise of summing, and are well inside the slack of is_above. -#}
{% macro threshold_cell(threshold) %}
    {% if threshold is none %}
        {{ return('') }}
    {% endif %}
    {% set rounded = threshold | float | round([12 - threshold | int | string | length, 0] | max) %}
    {{ return(rounded | int if rounded == rounded | int else rounded) }}
{% endmacro %}


{% macro provisional_tiers(experiment) %}
    {% set proposal = poststrat.built_model('poststrat__proposed_thresholds') %}
    {% set is_wanted = 'experiment_id = ' ~ poststrat.quote(experiment) %}
    {% set query %}
        select metric, stratum, pre_value_above, population_units, frozen_on, pre_period_days from {{ proposal }}
        where {{ is_wanted }} and thresholds_status = 'provisional'
        order by metric, tier
    {% endset %}
    {% set tiers = poststrat.fetch_rows(proposal, query) %}
    {% if not poststrat.fetch_values(proposal, 'metric', is_wanted) %}
        {{ exceptions.raise_compiler_error(
            'There is no experiment "' ~ experiment ~ '": add it to the experiments table, and build again.'
        ) }}
    {% elif tiers and not tiers | selectattr(3) | list %}
        {{ exceptions.raise_compiler_error(
            'The population has no units before "' ~ experiment ~ '" starts, so there is nothing to freeze.'
            if poststrat.setting('population') else
            '"' ~ experiment ~ '" has no exposed units yet. To freeze its thresholds before it has, set poststrat_population.'
        ) }}
    {% endif %}
    {{ return(tiers) }}
{% endmacro %}
