version: 2

models:
  - name: int_poststrat__schedule
    description: One row per experiment, with its dates worked out, its defaults filled in, and whether its inputs must be read.
  - name: int_poststrat__input_days
    description: The rows and checksum on each day of each metric, and of each spelling of an experiment and variant in the log.
  - name: int_poststrat__experiments
    description: The schedule, with whether each kept result stands once its inputs have been compared.
  - name: int_poststrat__plan
    description: One row per experiment to compute and metric, with its window, aggregation, role and thresholds.

  - name: int_poststrat__days
    description: Each day of each experiment's metrics and assignments, beside what is usual for it.
  - name: int_poststrat__history
    description: Each unit's totals in each calendar week, which overlapping periods share.
  - name: int_poststrat__units
    description: The units of each experiment and of the platform, and the days on which they count.
  - name: int_poststrat__unit_totals
    description: Each analysed unit's total of every metric, before the start, in its own history and since its assignment.
  - name: int_poststrat__platform_totals
    description: Each platform unit's total in each period, of every metric that sets strata.

  - name: int_poststrat__analyses
    description: One row per metric and slice of an experiment, which is the whole, a segment, a day, a replay or a trial.
  - name: int_poststrat__thresholds
    description: The tiers in force for each experiment and metric that sets strata, frozen or proposed.
  - name: int_poststrat__tiers
    description: The tiers of each analysis, with the platform's size in each.
  - name: int_poststrat__covariates
    description: Whether each of the user's covariates is alike in the arms of each experiment.
  - name: int_poststrat__unit_values
    description: The outcome, covariate, predictors and tier of each unit in each analysis.

  - name: int_poststrat__caps
    description: The caps of the outcome and the covariate, and the limits of the forecast's weights, one row per analysis.
  - name: int_poststrat__forecasts
    description: The cap of the weighted outcome and the slopes of its forecast, one row per analysis.
  - name: int_poststrat__replay_caps
    description: The forecast's cap in each arm of each A/A replay.
  - name: int_poststrat__replay_centres
    description: The size and means of each A/A replay's tiers and arms, which its moments are taken about.
  - name: int_poststrat__moments
    description: The central moments of each analysis, tier and arm, for each set of values.
  - name: int_poststrat__group_statistics
    description: Theta, the weight and the adjusted moments of each analysis, method or guard, group and arm.
  - name: int_poststrat__tests
    description: The test and intervals of each analysis, method or guard, and treatment.
  - name: int_poststrat__strata
    description: The sizes, means, weights, capping and largest unit of each stratum and arm of a whole experiment.
  - name: int_poststrat__segment_contrasts
    description: The test of each segment's lift against that of its column's other values.

  - name: int_poststrat__split_checks
    description: The check `sample_ratio`, over the whole test and from day to day.
  - name: int_poststrat__assignment_checks
    description: The checks `assignment_coverage`, `multiple_variants`, `early_exposure` and `segment_values`.
  - name: int_poststrat__covariate_checks
    description: The check `covariate_balance`.
  - name: int_poststrat__row_checks
    description: The check `unusable_rows`.
  - name: int_poststrat__coverage_checks
    description: The check `data_coverage`, for days without events.
  - name: int_poststrat__load_checks
    description: The check `daily_totals`.
  - name: int_poststrat__timing_checks
    description: The check `exposure_timing`.
  - name: int_poststrat__id_checks
    description: The check `unit_ids`.
  - name: int_poststrat__event_checks
    description: The checks `non_finite_values` and, for events that reach no unit, `data_coverage`.
  - name: int_poststrat__strata_checks
    description: The checks `exposure_mix`, `stratum_drift`, `thin_strata` and `thresholds_frozen`.
  - name: int_poststrat__tier_checks
    description: The checks `tail_concentration` and `pre_period_balance`.
  - name: int_poststrat__effect_checks
    description: The checks `early_harm`, `large_lift` and `dominant_unit`.
  - name: int_poststrat__findings
    description: The checks of the computed experiments, without warnings that miss the verdict's method or repeat a cause.
