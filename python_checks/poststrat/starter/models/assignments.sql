-- One row for each time that a user was shown a variant. Repeats are fine.
select
    experiment_id,
    user_id as unit_id,
    variant,
    cast(assigned_at as timestamptz) as assigned_at
from read_csv('data/assignments.csv', header = true, all_varchar = true, quote = '"', escape = '"')
