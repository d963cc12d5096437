{{ config(enabled=poststrat.is_on()) }}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__decisions'), {
    'p-values and intervals agree':
        'abs(p_value + confidence_level - 1) > 1e-6 * p_value + 1e-15 and lift_lower < lift_upper'
        ~ ' and (p_value < 1 - confidence_level) <> (lift_lower > 0 or lift_upper < 0)',
}) }}
