{{ config(enabled=poststrat.is_on() and poststrat.setting('aa_replays') > 0) }}

-- The first pass is a table of its own so that the planner knows how small it is. In one query with the second,
-- DuckDB holds every replayed unit in memory to join the two.
{{ poststrat.cell_centres(poststrat.replayed_units(), ref('poststrat', 'int_poststrat__replay_caps')) }}
