{{ poststrat.prepare_units('stratified', 'analyses', var('covariates'), keep=['unit_id']) }}
