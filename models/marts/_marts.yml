version: 2

# A column that several models share is described where it first appears (&name), and reused after that (*name).
models:
  - name: poststrat__results
    description: >
      Every method's estimate and test. One row per experiment, metric, variant other than the control, and method.
      A ratio has no `forecast`, `post_stratified` or `precision_weighted` row. A number that cannot be computed is null.
    columns:
      - name: result_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - &comparison_key
        name: comparison_key
        description: Identifies the experiment, metric and variant. Joins decisions to results, days and segments.
      - &experiment_id
        name: experiment_id
        description: The experiment, as in your experiments table.
      - &metric
        name: metric
        description: The metric's name in `poststrat_metrics`.
      - &as_of
        name: as_of
        description: The last UTC day included. At the latest, the earlier of `end_date` and `poststrat_as_of`.
      - &variant
        name: variant
        description: The treatment that is compared with the control, spelled as in your experiments table.
      - &method
        name: method
        description: >
          `forecast`, `raw`, `cuped`, `winsorized_cuped`, `post_stratified`, `post_stratified_exposed` or
          `precision_weighted`.
      - &is_primary_method
        name: is_primary_method
        description: True for the one method to read. It is chosen without looking at outcomes.
      - &status
        name: status
        description: >
          `ok`, or why there is no test. `too_few_units`: an arm has fewer than two units, or a ratio has nothing to
          divide by. `no_variance`: the adjusted outcome is constant, or no tier has a precision weight.
          `non_finite_values`: a unit's total is NaN or infinite.
      - &thresholds_status
        name: thresholds_status
        description: >
          `frozen` if the thresholds come from `poststrat_thresholds`, `provisional` if they were worked out in the build.
      - &control_units
        name: control_units
        description: Units analysed in the control, those without events included.
      - &treatment_units
        name: treatment_units
        description: Units analysed in the variant, those without events included.
      - &control_mean
        name: control_mean
        description: >
          The control's mean per unit, or its ratio, after the method's capping, adjustment and weighting. Under `raw` each
          arm reconciles with your own totals, and under `forecast` all arms together do.
          Null for `precision_weighted`, whose means are not in the metric's units.
      - &treatment_mean
        name: treatment_mean
        description: The same as `control_mean`, for the variant.
      - &effect
        name: effect
        description: "`treatment_mean - control_mean`. Null for `precision_weighted`."
      - &std_error
        name: std_error
        description: The standard error of `effect`. Null for `precision_weighted`.
      - &effect_lower
        name: effect_lower
        description: >
          The lower bound of `effect` at the experiment's alpha, corrected for skew. Null for `precision_weighted`.
      - &effect_upper
        name: effect_upper
        description: The upper bound that goes with `effect_lower`. The two need not be equally far from `effect`.
      - &lift
        name: lift
        description: The effect over the size of the control's mean, as a fraction (0.05 is +5%). Null if that mean is 0.
      - &lift_lower
        name: lift_lower
        description: >
          Fieller's lower bound of `lift` at the experiment's alpha. Null unless the control's mean is clearly above 0.
      - &lift_upper
        name: lift_upper
        description: The upper bound that goes with `lift_lower`, null under the same condition.
      - &z_score
        name: z_score
        description: The effect over its standard error, before the correction for skew.
      - &corrected_z_score
        name: corrected_z_score
        description: "`z_score` corrected for the skew that arms of unequal size bring. The p-value comes from this."
      - &p_value
        name: p_value
        description: Two-sided, and not adjusted for other tests or earlier looks. It stops falling at about 1e-299.
      - &relative_mde
        name: relative_mde
        description: The smallest lift that a test of this size and variance detects with the chance `poststrat_power`.
      - &variance_reduction
        name: variance_reduction
        description: >
          The share of `raw`'s variance that the method removes, each taken relative to its own control mean.
          0.5 is the precision of twice the traffic. Negative if the method is less precise than `raw`.
      - &unscaled_variance_reduction
        name: unscaled_variance_reduction
        description: >
          `1 - (std_error / raw std_error)^2`, the paper's figure. It also rises when weights merely shrink the mean,
          so judge sensitivity by `variance_reduction`. Null for `precision_weighted`.
      - &muted_share
        name: muted_share
        description: >
          The share of the metric's total, over all arms, that the method's cap and the forecast's weights take away.
          Null for a ratio and for `precision_weighted`.

  - name: poststrat__decisions
    description: The verdicts. One row per experiment, metric and variant other than the control.
    columns:
      - <<: *comparison_key
        data_tests: [unique]
      - *experiment_id
      - *metric
      - *as_of
      - name: start_date
        description: The experiment's first day.
      - name: end_date
        description: The experiment's last day. Null if it is open-ended.
      - *variant
      - name: is_primary_metric
        description: True for the experiment's `primary_metric`, by default the first of `poststrat_metrics`.
      - name: lower_is_better
        description: True if a fall in the metric is a `win`.
      - name: verdict
        description: >
          `invalid` (a check failed, or there is no test), `running` (no decision is allowed yet), `review` (significant,
          but a guard points the other way), `win`, `loss` or `inconclusive`.
      - name: reason
        description: The verdict in a sentence, with its numbers.
        data_tests: [not_null]
      - name: method
        description: The primary method, which the verdict, the lift and the p-value come from.
      - *lift
      - name: lift_lower
        description: >
          The lower bound of `lift` at `confidence_level`, so it can be wider than in `poststrat__results`.
          Null unless the control's mean is clearly above 0.
      - *lift_upper
      - &alpha
        name: alpha
        description: The two-sided significance level, before any adjustment.
      - name: confidence_level
        description: The level of the interval, after allowing for the other comparisons and for earlier looks.
      - *p_value
      - name: adjusted_p_value
        description: >
          The p-value that the verdict compares with alpha. Adjusted by Holm across the variants of the primary metric,
          by Benjamini-Hochberg across the other comparisons, and for the looks of a `sequential` test.
      - name: raw_lift
        description: The lift of the plain means.
      - name: raw_p_value
        description: The p-value of the plain means, not adjusted.
      - name: raw_disagrees
        description: True if the raw effect and the primary method's have opposite signs, significant or not.
      - name: post_stratified_lift
        description: The lift under the paper's method. Null for a ratio.
      - name: post_stratified_p_value
        description: Its p-value, not adjusted.
      - *muted_share

  - name: poststrat__checks
    description: Whether the results can be trusted. One row per experiment and check, and per metric where that applies.
    columns:
      - name: check_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - *experiment_id
      - name: metric
        description: The metric that was checked. Null if the check concerns the whole experiment, or a cause that its metrics share.
      - *as_of
      - name: check_name
        description: What was checked, such as `sample_ratio`. The package's docs/checks.md lists them all.
      - name: status
        description: "`pass`, `warn` or `fail`. A failure makes the verdicts that it concerns `invalid`."
      - name: value
        description: The check's own figure, such as a p-value, a share or a count. Null if there was nothing to measure.
      - name: message
        description: What was found, with numbers, and what to do about it.
        data_tests: [not_null]

  - name: poststrat__strata
    description: >
      What the two post-stratified methods are made of. One row per experiment, metric, stratum and variant,
      the control included.
    columns:
      - name: stratum_key
        description: Identifies the row, and stays the same from build to build while the thresholds do.
        data_tests: [unique]
      - *experiment_id
      - *metric
      - *as_of
      - *thresholds_status
      - name: stratum_number
        description: The number of the stratum's lowest tier. Sort by this.
      - &stratum
        name: stratum
        description: "`non_spender`, `regular` or `tail`, or your own label in frozen thresholds."
      - &arm
        name: variant
        description: The arm, spelled as in your experiments table.
      - &is_control
        name: is_control
        description: True for the control arm.
      - &pre_value_above
        name: pre_value_above
        description: Units here have a pre-period value, of the metric that sets the strata, above this. Null for the lowest.
      - name: pre_value_up_to
        description: The highest pre-period value that belongs to the stratum. Null for the highest stratum.
      - name: merged_into
        description: The stratum that this one joined because an arm had too few units in it. Null if it joined none.
      - &population_units
        name: population_units
        description: Units of the whole platform in this range, as frozen or as counted over the pre-period.
      - name: platform_weight
        description: >
          The weight under `post_stratified`, the same for every arm. 0 for a merged stratum, whose host carries it.
          Null for a ratio.
      - name: exposed_weight
        description: The weight under `post_stratified_exposed`, which is the share of the analysed units. 0 if merged.
      - name: units
        description: The arm's analysed units in the stratum, before any merging.
      - name: payers
        description: Those of `units` whose outcome, or numerator, is above 0.
      - name: mean
        description: The plain mean of their outcome. Null for a ratio.
      - name: adjusted_mean
        description: The mean after capping and CUPED, with the strata that joined this one. Null if merged, and for a ratio.
      - &theta
        name: theta
        description: CUPED's slope of the outcome on the pre-period value, over all arms. 0 where nothing is adjusted.
      - name: cap
        description: >
          Outcomes are clipped to this size in every stratum and arm. For a ratio it limits a unit's distance from the
          pooled ratio, in the numerator's units. Null if nothing is capped.
      - name: capped_units
        description: Those of `units` whose outcome, or numerator, the cap changed.
      - name: removed_by_cap
        description: The total that capping took off their outcomes. A clipped refund counts as negative.
      - name: effect
        description: "`adjusted_mean` less the control's. Null for the control, for a merged stratum and for a ratio."
      - name: variance_share
        description: >
          This stratum and arm's share of the variance of all the arms' means, under `post_stratified`, or under
          `post_stratified_exposed` for a ratio.

  - name: poststrat__proposed_thresholds
    description: >
      Thresholds in the form that `poststrat_thresholds` takes, for experiments that have not started too. One row per
      experiment, tier and metric that sets strata. Rows that are already frozen pass through.
    columns:
      - *experiment_id
      - *metric
      - *stratum
      - *pre_value_above
      - *population_units
      - name: frozen_on
        description: The date in the frozen row, or for a proposal the day after `poststrat_as_of`.
      - name: pre_period_days
        description: The length of the pre-period that the thresholds are for.
      - name: tier
        description: The tier's place, from 0 for the lowest. Neighbouring tiers with one label form a stratum.
      - *thresholds_status
      - *as_of
      - name: tier_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]

  - name: poststrat__daily_results
    description: >
      `poststrat__results` as it stood at the end of each day, cumulative from the start. One row per experiment,
      metric, variant, method and `as_of`. Built when `poststrat_daily` is true.
    columns:
      - name: daily_result_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - *comparison_key
      - *experiment_id
      - *metric
      - *as_of
      - *variant
      - *method
      - *is_primary_method
      - *status
      - *thresholds_status
      - *control_units
      - *treatment_units
      - *control_mean
      - *treatment_mean
      - *effect
      - *std_error
      - *effect_lower
      - *effect_upper
      - *lift
      - *lift_lower
      - *lift_upper
      - *z_score
      - *corrected_z_score
      - *p_value
      - *relative_mde
      - *variance_reduction
      - *unscaled_variance_reduction
      - *muted_share

  - name: poststrat__segment_results
    description: >
      `poststrat__results` for the units of each segment. One row per experiment, metric, variant, method, segment
      column and value. Built when `poststrat_segments` names columns.
    columns:
      - name: segment_result_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - *comparison_key
      - *experiment_id
      - *metric
      - *as_of
      - name: segment
        description: The column of the population table.
      - name: segment_value
        description: Its value, as text. Null is a value of its own, and takes in units that the population table lacks.
      - *variant
      - *method
      - *is_primary_method
      - *status
      - *thresholds_status
      - *control_units
      - *treatment_units
      - *control_mean
      - *treatment_mean
      - *effect
      - *std_error
      - *effect_lower
      - *effect_upper
      - *lift
      - *lift_lower
      - *lift_upper
      - *z_score
      - *corrected_z_score
      - *p_value
      - *relative_mde
      - *variance_reduction
      - *unscaled_variance_reduction
      - *muted_share
      - name: rest_lift
        description: The lift in the column's other values that have a test, added up by their units.
      - name: difference_p_value
        description: >
          Tests whether `lift` and `rest_lift` differ. Multiplied (Bonferroni) by the number of segment values tested for
          this experiment, metric, variant and method, over all columns. Null without a test on both
          sides, or if a control mean is negative.
      - name: differs_from_rest
        description: True if `difference_p_value` is below the experiment's alpha.

  - name: poststrat__group_statistics
    description: >
      The moments behind every test, from which `poststrat check` recomputes it. One row per analysis (an experiment and
      metric, whole or on a day or in a segment), method, group and arm.
    columns:
      - *experiment_id
      - *metric
      - *as_of
      - name: slice_kind
        description: "`whole`, `segment`, or `day` for the days before the last."
      - name: segment
        description: The column of the population table. Null unless `slice_kind` is `segment`.
      - name: segment_value
        description: The segment's value, as text.
      - *method
      - name: group_number
        description: The lowest tier of the viable stratum or tier that hosts the group. 0 where there is one group.
      - *arm
      - *is_control
      - *alpha
      - name: weight
        description: The group's weight. An arm's weights sum to 1, or are null if the method gives no group any.
      - name: units
        description: The arm's units in the group.
      - *theta
      - name: adjusted_mean
        description: The mean of their adjusted outcome.
      - name: adjusted_variance
        description: The sample variance (divisor n - 1) of their adjusted outcome.
      - name: group_variance
        description: The sample variance of the adjusted outcome over all arms of the group.
      - name: group_third_moment
        description: The third central moment (divisor n) of the adjusted outcome over all arms of the group.

  - name: poststrat__aa_calibration
    description: >
      How often each method finds an effect when the experiment's own units are split again at random. One row per
      experiment, metric and method. Built when `poststrat_aa_replays` is above 0.
    columns:
      - name: calibration_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - *experiment_id
      - *metric
      - *as_of
      - *method
      - *alpha
      - name: replays
        description: The random splits that were made.
      - name: tested_replays
        description: The splits that allowed a test. The rates are taken over these.
      - name: false_positive_rate
        description: The share of tests with a p-value below `alpha`. It should be near `alpha`, or lower.
      - name: false_positive_rate_lower
        description: &wilson_lower Wilson's 95% lower bound of the rate.
      - name: false_positive_rate_upper
        description: &wilson_upper Wilson's 95% upper bound of the rate.
      - name: false_win_rate
        description: The share of tests that were significant in the good direction. It should be near half of `alpha`.
      - name: false_win_rate_lower
        description: *wilson_lower
      - name: false_win_rate_upper
        description: *wilson_upper
      - name: false_loss_rate
        description: The share of tests that were significant in the bad direction. It should be near half of `alpha`.
      - name: false_loss_rate_lower
        description: *wilson_lower
      - name: false_loss_rate_upper
        description: *wilson_upper

  - name: poststrat__power
    description: >
      The smallest lift that a planned test would detect, from trials on the platform's recent past. One row per metric,
      method, traffic share and length. Built when `poststrat_planning` is true.
    columns:
      - name: power_key
        description: Identifies the row, and stays the same from build to build.
        data_tests: [unique]
      - *metric
      - name: as_of
        description: The last UTC day of the history that the trials use.
      - *method
      - name: traffic_share
        description: The share of the platform in the test, split evenly between two arms.
      - name: days
        description: The length of the test.
      - name: units
        description: The units in both arms together.
      - *alpha
      - name: power
        description: The chance of detecting a lift of `relative_mde`.
      - name: relative_mde
        description: The smallest detectable lift as a fraction, the median over the trials. Null if most allow no test.
      - name: missing_days
        description: The days of the history on which the metric's events are missing. Above 0, the plan is unreliable.

  - name: poststrat__kept_results
    description: >
      The store of finished experiments, which cannot be rebuilt from your inputs: do not drop it. Read the other models,
      which include its rows. Besides these columns it has theirs, null where a row's model has no such column.
    columns:
      - *experiment_id
      - name: keep_number
        description: Which of the experiment's kept results the row belongs to. The highest is in use.
      - name: kept_from
        description: The published model that the row is from, without `poststrat__`, or `ledger`.
      - name: format_version
        description: The version of this table's format.
      - name: kept_on
        description: The UTC day of the build that kept the row.
      - name: kept_by
        description: The dbt invocation that kept the result. Of two builds that overlapped, only one's rows are in use.
      - name: fingerprint
        description: On a `ledger` row, a hash of the metric's keys, or for the assignments, of the experiment's rows and thresholds.
      - name: subject
        description: On a `ledger` row, the input that was read.
      - name: read_on
        description: On a `ledger` row, the day that the input's rows are dated.
      - name: rows_read
        description: On a `ledger` row, how many rows were read.
      - name: checksum
        description: On a `ledger` row, a number that changes with the units, times and values of those rows.
