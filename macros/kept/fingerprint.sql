{#-
    Selects experiment_id and its `fingerprint`: a hash of all that its result depends on, other than the rows of the
    user's tables. Fingerprints are stored, so any change to how they are made computes every kept result again.
-#}
{% macro fingerprints(experiments, variants, thresholds) %}
select
    experiment_id,
    {{ poststrat.to_text(
        poststrat.hash_text(poststrat.join_texts('line', "' '", 'line')) ~ " || '" ~ poststrat.unbuilt_marks() ~ "'"
    ) }} as fingerprint
from (
    select
        experiment_id,
        {{ poststrat.stable_key([
            poststrat.quote(poststrat.settings_fingerprint()), 'start_date', 'end_date', 'as_of', 'pre_period_days',
            'primary_metric_number', 'named_method', 'stopping_rule', 'case when targets_tail then 1 end', 'alpha', 'replays',
        ]) }} as line
    from {{ experiments }}
    union all
    select experiment_id, {{ poststrat.stable_key(['variant', 'case when is_control then 1 end', 'planned_share']) }}
    from {{ variants }}
    union all
    select experiment_id, {{ poststrat.stable_key(['metric_key', 'stratum', 'pre_value_above', 'population_units', 'frozen_on']) }}
    from {{ thresholds }}
) as all_lines
group by experiment_id
{% endmacro %}


{#- A hash of what every result depends on: the formulas, the settings, and the code and seeds that make the inputs. -#}
{% macro settings_fingerprint() %}
    {#- Not the package's version: this changes only when kept results must be computed again. -#}
    {% set parts = ['0.2.0'] %}
    {% for name in [
        'assignments', 'population', 'tail_percentile', 'winsor_percentile', 'min_stratum_units', 'power', 'segments', 'daily',
    ] %}
        {% do parts.append(poststrat.setting(name)) %}
    {% endfor %}
    {% set checksums = {} %}
    {% for id, node in poststrat.input_nodes().items() %}
        {% do checksums.update({id: node.checksum.checksum}) %}
    {% endfor %}
    {{ return(local_md5(tojson(parts + [poststrat.metrics(), checksums], sort_keys=true))) }}
{% endmacro %}


{#-
    The user's models and seeds that feed the events, assignments and population, by id.
    The experiments and thresholds are left out, since they are compared experiment by experiment.
-#}
{% macro input_nodes() %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set compared = poststrat.ancestors(['stg_poststrat__experiments', 'stg_poststrat__thresholds'], depth=1) %}
    {% set read = poststrat.ancestors(['stg_poststrat__events', 'stg_poststrat__assignments', 'stg_poststrat__population'], compared) %}
    {% set nodes = {} %}
    {% for id, node in read.items() if '_poststrat__' not in id %}
        {% do nodes.update({id: node}) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}


{#-
    A `+` for each of those nodes that this run does not build, and whose table may so be older than its code.
    The marks end a fingerprint. A later run with fewer marks computes the result again, and one with more does not.
-#}
{% macro unbuilt_marks() -%}
    {%- for id, node in poststrat.input_nodes().items() -%}
        {{ '+' if node.config.materialized != 'ephemeral' and id not in selected_resources else '' }}
    {%- endfor -%}
{%- endmacro %}


{#- The nodes upstream of some of the package's models, by id, without going through those in `skipped`. -#}
{% macro ancestors(models, skipped=[], depth=1000) %}
    {% set found = {} %}
    {% for name in models %}
        {% for id in graph.nodes['model.poststrat.' ~ name].depends_on.nodes recursive %}
            {% if id in graph.nodes and id not in found and id not in skipped and loop.depth <= depth %}
                {% do found.update({id: graph.nodes[id]}) %}
                {% do loop(graph.nodes[id].depends_on.get('nodes', [])) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
