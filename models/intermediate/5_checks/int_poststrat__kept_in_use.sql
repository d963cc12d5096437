{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}

with rows_now as (
    {{ poststrat.rows_read(ref('poststrat', 'int_poststrat__plan'), ref('poststrat', 'int_poststrat__input_days')) }}
),

subjects_now as (
    select distinct
        experiment_number,
        subject
    from rows_now
),

-- Day by day, over the days and tables that both the kept result and this build read.
losses as (
    select
        experiments.experiment_id,
        ledger.subject,
        sum(ledger.rows_read - coalesce(rows_now.rows_read, 0)) as rows_lost,
        min(ledger.read_on) as first_lost_on,
        row_number() over (partition by experiments.experiment_id order by ledger.subject) as place
    from {{ experiments }} as experiments
    inner join ({{ poststrat.kept_ledger() }}) as ledger
        on {{ poststrat.same_keys('experiments', 'ledger', ['experiment_id', 'keep_number']) }}
    inner join subjects_now
        on experiments.experiment_number = subjects_now.experiment_number and ledger.subject = subjects_now.subject
    left join rows_now
        on
            experiments.experiment_number = rows_now.experiment_number
            and {{ poststrat.same_keys('ledger', 'rows_now', ['subject', 'read_on']) }}
    where
        experiments.state = 'started'
        and ledger.read_on between experiments.pre_period_start and experiments.as_of
        and ledger.rows_read > coalesce(rows_now.rows_read, 0)
        and not {{ poststrat.is_one_of('experiments.experiment_id', poststrat.setting('recompute')) }}
    group by experiments.experiment_id, ledger.subject
)

select
    experiments.experiment_id,
    experiments.keep_number,
    experiments.as_of,
    losses.subject,
    losses.rows_lost,
    losses.first_lost_on
from {{ experiments }} as experiments
left join losses on experiments.experiment_id = losses.experiment_id and losses.place = 1
where experiments.state = 'kept' or losses.experiment_id is not null
