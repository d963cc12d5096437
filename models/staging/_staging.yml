version: 2

models:
  - name: stg_poststrat__experiments
    description: Your experiments table read cell by cell, one row per experiment and variant. The control is arm 1.
  - name: stg_poststrat__thresholds
    description: Your frozen thresholds read cell by cell. Empty if you name none.
  - name: stg_poststrat__assignments
    description: Your exposure log under fixed names and types, with times in UTC.
  - name: stg_poststrat__events
    description: Your event tables stacked, with times in UTC and a value column for each metric that is not a ratio.
  - name: stg_poststrat__population
    description: Your population table with one row per unit, and its segment columns as text.

  - name: stg_poststrat__problems
    description: Every mistake in the settings and inputs. If there is any, this model stops the build and prints them.
  - name: stg_poststrat__setting_problems
    description: One sentence for each mistake in the vars, or in the columns of the tables that they name.
  - name: stg_poststrat__experiment_problems
    description: One sentence for each mistake in the experiments table.
  - name: stg_poststrat__threshold_problems
    description: One sentence for each mistake in the frozen thresholds.
