{{ config(enabled=poststrat.is_on() and poststrat.setting('segments') != []) }}

with results as (
    {{ poststrat.result_rows(
        ref('poststrat', 'int_poststrat__tests'), ['segment'], 'segment_result_key', ['segment', 'segment_value']
    ) }}
),

computed as (
    select
        results.*,
        contrasts.rest_lift,
        contrasts.difference_p_value,
        coalesce(contrasts.difference_p_value < results.alpha, false) as differs_from_rest
    from results
    left join {{ ref('poststrat', 'int_poststrat__segment_contrasts') }} as contrasts
        on {{ poststrat.same_keys('results', 'contrasts', ['analysis_id', 'arm', 'method']) }}
)

{{ poststrat.with_kept_rows('computed') }}
