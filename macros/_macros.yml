version: 2

macros:
  - name: analyze
    description: >
      Every method over a table with one row per unit, which is its own population. Selects the columns of
      `poststrat__results` from `variant` on, and needs none of the package's vars. See docs/analyze.md.
    arguments:
      - {name: relation, type: relation, description: "A `ref()`, a `source()`, or the name of a table or CTE."}
      - {name: variant, type: column, description: The column with each unit's arm.}
      - {name: control, type: any, description: The control's value in that column.}
      - {name: outcome, type: column, description: "The unit's total during the experiment, or a ratio's numerator."}
      - {name: pre_period, type: "optional[column]", description: The same total before the experiment.}
      - name: unit_id
        type: any
        description: The column that must not repeat. By default the table's id column; `false` skips the check.
      - {name: denominator, type: "optional[column]", description: "Makes the metric a ratio of totals, `outcome` over this."}
      - {name: pre_period_denominator, type: "optional[column]", description: The denominator before the experiment.}
      - name: stratify_by
        type: optional[column]
        description: The value, from before the experiment, that sets the strata. By default `pre_period`.
      - {name: alpha, type: "optional[float]", description: "By default `poststrat_alpha`."}
      - {name: power, type: "optional[float]", description: "By default `poststrat_power`."}
      - {name: tail_percentile, type: "optional[float]", description: "By default `poststrat_tail_percentile`."}
      - {name: winsor_percentile, type: "optional[float]", description: "By default `poststrat_winsor_percentile`."}
      - {name: min_stratum_units, type: "optional[integer]", description: "By default `poststrat_min_stratum_units`."}
      - {name: method, type: "optional[string]", description: "The primary method. By default `poststrat_method`."}
      - {name: covariates, type: "list[column]", description: "Numbers or categories known before exposure, for the forecast."}
      - {name: exposure, type: "optional[column]", description: "How long each unit was in the test, for the forecast."}

  - name: assign_strata
    description: Adds to each unit the `tier`, and so the stratum, that its `pre_value` falls in.
    arguments:
      - {name: units, type: relation, description: "The keys, `pre_value` and any other columns."}
      - {name: tiers, type: relation, description: From `number_tiers` or `platform_tiers`.}
      - {name: keys, type: "list[column]", description: The columns that join the two. By default `analysis_id`.}
      - {name: most_tiers, type: integer, description: "How many tiers there can be. By default 9, as in a proposal."}

  - name: winsorize
    description: Adds to each unit its values clipped to the analysis's caps.
    arguments:
      - {name: units, type: relation, description: From `assign_strata`.}
      - {name: caps, type: relation, description: From `find_caps`.}
      - {name: keep, type: "list[column]", description: Further columns to pass on.}

  - name: cuped_theta
    description: CUPED's theta in each group of each method, and the moments of the adjusted outcome in each arm.
    arguments:
      - {name: moments, type: relation, description: From `moments`.}
      - {name: tier_groups, type: relation, description: From `group_tiers`.}
      - &methods {name: methods, type: any, description: Rows of `poststrat.methods()`. By default those that need no forecast.}

  - name: post_stratify
    description: The weighted means of each treatment and its control, their variances, and the skew of their difference.
    arguments:
      - {name: weighted, type: relation, description: From `weigh_groups`.}
      - {name: arms, type: relation, description: "`analysis_id`, `arm` and `is_control` for every declared arm."}
      - {name: analyses, type: relation, description: "`analysis_id`, `is_ratio`, `named_method`, `alpha` and `power`."}
      - *methods

  - name: normal_cdf
    description: The standard normal distribution function, as a SQL expression.
    arguments:
      - {name: z, type: column, description: A column or expression.}

  - name: normal_quantile
    description: The inverse of `normal_cdf`, as a SQL expression.
    arguments:
      - {name: p, type: column, description: A chance. The result is null unless it lies strictly between 0 and 1.}
