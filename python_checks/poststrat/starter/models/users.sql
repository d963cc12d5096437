-- One row for each user of the platform, whether or not they were in an experiment.
select
    user_id as unit_id,
    cast(created_at as timestamptz) as created_at,
    device
from read_csv('data/users.csv', header = true, all_varchar = true, quote = '"', escape = '"')
