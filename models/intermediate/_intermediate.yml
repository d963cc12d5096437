version: 2

models:
  - name: int_poststrat__experiments
    description: One row per experiment, with its dates worked out, its defaults filled in, and whether its kept result holds.
  - name: int_poststrat__plan
    description: One row per experiment to compute and metric, with its window, aggregation, role and thresholds.

  - name: int_poststrat__input_days
    description: The rows on each day of each event table, and of each spelling of an experiment and variant in the log.
  - name: int_poststrat__history
    description: Each unit's totals in each calendar week, which overlapping periods share.
  - name: int_poststrat__units
    description: The units of each experiment and of the platform, and the days on which they count.
  - name: int_poststrat__unit_totals
    description: Each analysed unit's total of every metric, before the start and since its assignment.
  - name: int_poststrat__platform_totals
    description: Each platform unit's total in each period, of every metric that sets strata.

  - name: int_poststrat__analyses
    description: One row per metric and slice of an experiment, which is the whole, a segment, a day, a replay or a trial.
  - name: int_poststrat__thresholds
    description: The tiers in force for each experiment and metric that sets strata, frozen or proposed.
  - name: int_poststrat__tiers
    description: The tiers of each analysis, with the platform's size in each.
  - name: int_poststrat__unit_values
    description: The outcome, covariate and tier of each unit in each analysis.

  - name: int_poststrat__caps
    description: The caps of the outcome and the covariate, one row per analysis.
  - name: int_poststrat__replay_centres
    description: The size and means of each A/A replay's tiers and arms, which its moments are taken about.
  - name: int_poststrat__moments
    description: The central moments of each analysis, tier and arm, uncapped and capped.
  - name: int_poststrat__group_statistics
    description: Theta, the weight and the adjusted moments of each analysis, method or guard, group and arm.
  - name: int_poststrat__tests
    description: The test and intervals of each analysis, method or guard, and treatment.
  - name: int_poststrat__strata
    description: The sizes, means, weights, capping and largest unit of each stratum and arm of a whole experiment.
  - name: int_poststrat__segment_contrasts
    description: The test of each segment's lift against that of its column's other values.

  - name: int_poststrat__assignment_checks
    description: The checks `sample_ratio`, `multiple_variants` and `early_exposure`.
  - name: int_poststrat__row_checks
    description: The check `unusable_rows`.
  - name: int_poststrat__event_checks
    description: The checks `data_coverage` and `non_finite_values`.
  - name: int_poststrat__strata_checks
    description: The checks `exposure_mix`, `stratum_drift`, `thin_strata` and `thresholds_frozen`.
  - name: int_poststrat__tier_checks
    description: The checks `tail_concentration` and `pre_period_balance`.
  - name: int_poststrat__effect_checks
    description: The checks `early_harm`, `large_lift` and `dominant_unit`.
  - name: int_poststrat__comparisons
    description: Each comparison's test, adjusted for the others and for earlier looks, and any guard that objects to it.
  - name: int_poststrat__kept_in_use
    description: The experiments whose kept result is published in this build, and any rows that they have lost.
