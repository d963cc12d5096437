{#-
    Holds a value to a rule. Returns its `value`, none if it is impossible, and what was `expected`.
    Numbers and booleans may come as text, which is all that env_var gives.
-#}
{% macro read_value(given, rule) %}
    {% set numbers = {
        'days': (1, 3660, true, 'a whole number of days from 1 to 3660'),
        'late_days': (0, 36600, true, 'a whole number of days, 0 or more'),
        'units': (2, 1000000000, true, 'a whole number, 2 or more'),
        'replays': (0, 100000, true, 'a whole number from 0 to 100000'),
        'tail_percentile': (0.5, 1, false, 'a fraction from 0.5 to 1, such as 0.9999'),
        'winsor_percentile': (0.5, 1, false, 'a fraction from 0.5 to 1, such as 0.99999'),
        'alpha': (0.000000001, 0.5, false, 'a fraction above 0 and at most 0.5, such as 0.05'),
        'power': (0.5, 0.999999999, false, 'a fraction from 0.5 up to 1, such as 0.8'),
        'shares': (0.000001, 1, false, 'a fraction above 0 and at most 1'),
    } %}
    {% set is_list = given is sequence and given is not string and given is not mapping %}
    {% set text = given | string | trim %}
    {#- dbt leaves the Jinja inside a list var as it is. Other braces, as in an array literal, are SQL. -#}
    {% set text = render(text) | trim if given is string and modules.re.search('[{][{]-? *([\\w.]+ *[(]|target[.])', text) else text %}

    {% if rule in numbers %}
        {% set lowest, highest, whole, expected = numbers[rule] %}
        {% set number = text | float if modules.re.fullmatch('[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?', text) else -1 %}
        {% set fits = lowest <= number and number <= highest and (not whole or number == number | int) %}
        {% set value = (number | int if whole else number) if fits else none %}

    {% elif rule.startswith('list_of_') %}
        {% set items = [] %}
        {% for item in (given if is_list else [given]) %}
            {% do items.append(poststrat.read_value(item, rule[8:]).value) %}
        {% endfor %}
        {% set expected = 'a list, each item ' ~ numbers[rule[8:]][3] %}
        {% set value = items | unique | list if items and none not in items else none %}

    {% elif rule == 'boolean' %}
        {% set expected = 'true or false' %}
        {% set value = {'true': true, 'false': false}.get(text | lower) %}

    {% elif rule == 'date' %}
        {#- It is read in SQL, like a date in a seed. -#}
        {% set expected = 'a date written as YYYY-MM-DD' %}
        {% set value = text or none %}

    {% elif rule == 'input' %}
        {% set expected = "a model's or seed's name, {source: a, table: b} or {package: a, model: b}" %}
        {% set is_pair = given is mapping and given | map('string') | sort in [['source', 'table'], ['model', 'package']]
            and given.values() | select('string') | list | length == 2 %}
        {% set is_name = given is string and modules.re.fullmatch('[\\w -]+', text) %}
        {% set value = given if is_pair else text if is_name else none %}

    {% elif rule == 'names' %}
        {% set expected = 'a list of names' %}
        {% set names = given if is_list else [given] %}
        {% set value = names | map('trim') | unique(case_sensitive=true) | list
            if not names | select('iterable') | reject('string') | list and none not in names else none %}

    {% elif rule == 'list' %}
        {% set expected = 'a list' %}
        {% set value = given if is_list else none %}

    {% elif rule in ['aggregation', 'method'] %}
        {% set choices = ['sum', 'count', 'any'] if rule == 'aggregation' else poststrat.methods() | map('first') | list %}
        {% set expected = choices[:-1] | join(', ') ~ ' or ' ~ choices[-1] %}
        {% set value = text | lower if text | lower in choices else none %}

    {% else %}
        {% set expected = 'a name' if rule == 'name' else 'a SQL expression' %}
        {% set value = text if text and not is_list and given is not mapping else none %}
    {% endif %}

    {{ return({'value': value, 'expected': expected}) }}
{% endmacro %}
