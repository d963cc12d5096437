{%- set no_checks = "(select 0 as experiment_id, '' as metric, '' as check_name, '' as status limit 0)" %}

with decided as (
    {%- for method in ['forecast', 'precision_weighted', 'post_stratified'] %}
    {{ 'union all' if not loop.first }}
    select analysis_id, method, verdict
    from ({{ poststrat.verdicts("(select * replace (method = '" ~ method ~ "' as is_primary_method) from tests)", no_checks) }})
    {%- endfor %}
)

select
    analysis_id as run,
    method,
    verdict,
    control_mean,
    lift,
    lift_lower,
    lift_upper,
    z_score,
    corrected_z_score,
    p_value,
    relative_mde,
    muted_share,
    variance_reduction,
    unscaled_variance_reduction
from tests
left join decided using (analysis_id, method)
where method in {{ poststrat.method_names() }}
order by run, method
