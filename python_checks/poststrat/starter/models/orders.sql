-- One row for each order, from at least 30 days before the first experiment. A refund is a negative amount.
select
    user_id,
    -- If yours are days without a time, cast them to date: an order on the day of assignment then counts.
    cast(ordered_at as timestamptz) as ordered_at,
    cast(amount as double) as amount
from read_csv('data/orders.csv', header = true, all_varchar = true, quote = '"', escape = '"')
