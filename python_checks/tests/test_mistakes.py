"""Mistakes in the settings and the hand-kept tables stop the build, with one sentence each and no others."""

import pytest
from scipy import stats

from support.cases import Cases, mistakes, steady
from support.project import metric, source

EXPERIMENTS = """\
experiment_id,variant,is_control,planned_share,start_date,end_date,primary_metric,stopping_rule,alpha,pre_period_days
good,A,true,1,2026-03-02,2026-03-15,Revenue,,,
good,B,,1,2026/3/2,2026-03-15 00:00:00,,,,
no_control,A,false,1,2026-03-02,2026-03-15,,,,
no_control,B,false,1,2026-03-02,2026-03-15,,,,
two_controls,A,true,1,2026-03-02,2026-03-15,,,,
two_controls,B,true,1,2026-03-02,2026-03-15,,,,
two_dates,A,true,1,2026-03-02,2026-03-15,,,,
two_dates,B,false,1,2026-03-03,2026-03-15,,,,
backwards,A,true,1,2026-03-02,2026-03-01,,,,
backwards,B,false,1,2026-03-02,2026-03-01,,,,
repeat,A,true,1,2026-03-02,2026-03-15,,,,
repeat,a,true,1,2026-03-02,2026-03-15,,,,
repeat,B,false,1,2026-03-02,2026-03-15,,,,
alone,A,true,1,2026-03-02,2026-03-15,,,,
dates,A,true,1,02/03/2026,2026-02-30,,,,
dates,B,false,1,02/03/26,2026-03-15 12:00,,,,
cells,A,maybe,n/a,2026-03-02,2026-03-15,profit,,5,
cells,B,false,0,2026-03-02,2026-03-15,,often,,7.5
endless,A,true,1,2026-03-02,,,sequential,,
endless,B,false,,2026-03-02,,,,,
"""
THRESHOLDS = """\
experiment_id,metric,stratum,pre_value_above,population_units,frozen_on,pre_period_days
good,revenue,low,,10,2026-03-02,30
good,revenue,comma,"1,5",10,,
good,revenue,high,7,-1,,
good,revenue,higher,7.0,10,yesterday,
good,revenue,highest,n/a,10,,14
good,profit,all,,,,
alone,revenue,no_lowest,0,,,
Backwards,revenue,all,,,,
repeat,revenue,Low,,,,
repeat,revenue,low,1,,,
cells,revenue,all,,,,30
retired,profit,never_read,,abc,,
god,revenue,mistyped,99,,,
"""
ROW_MISTAKES = [
    '"no_control" has no control',
    '"two_controls" has 2 controls',
    '"two_dates" differ in start_date ("2026-03-02" and "2026-03-03")',
    '"backwards" has an end_date (2026-03-01) before',
    '"repeat" and variant "a" has a repeat',
    '"alone" has only one variant',
    '"dates" and variant "A" has start_date "02/03/2026"',
    '"dates" and variant "B" has start_date "02/03/26"',
    'end_date "2026-02-30"',
    'end_date "2026-03-15 12:00"',
    'is_control "maybe"',
    'planned_share "n/a"',
    'planned_share "0"',
    'primary_metric "profit"',
    'stopping_rule "often"',
    'alpha "5"',
    'pre_period_days "7.5"',
    '"endless" has the sequential stopping_rule but no end_date',
    '"endless" and variant "B" has no planned_share',
    'stratum "comma" has pre_value_above "1,5"',
    'population_units "-1"',
    "the repeated threshold 7",
    'frozen_on "yesterday"',
    'pre_value_above "n/a"',
    'pre_period_days "14", but the analysis uses 30',
    'metric "profit" and stratum "all" has an unknown metric',
    '"alone" and metric "revenue" have 0 rows with an empty pre_value_above',
    '"god" and metric "revenue" have 0 rows',
    'differs only in case from "backwards"',
    'the strata "Low" and "low"',
]
GARBAGE = ["nonsense (", -1.5, True, [["a"], None], {1: 2, "a": None}]


@pytest.fixture
def project(project):
    cases = Cases()
    cases.add("good", steady(20), steady(30), tiers=[("all", None, 1)])
    return cases.load(project)


def assert_exactly(sentences, expected):
    assert [words for words in expected if sum(words in sentence for sentence in sentences) != 1] == [], sentences
    assert [sentence for sentence in sentences if not any(words in sentence for words in expected)] == []


def test_every_mistake_in_the_seeds_is_listed_at_once_by_build_and_by_run(project):
    project.write("seeds/plan.csv", EXPERIMENTS)
    project.write("seeds/cuts.csv", THRESHOLDS)
    project.set(experiments="plan", thresholds="cuts")
    for command in ["build", "run"]:
        assert_exactly(mistakes(project.dbt(command, check=False)), ROW_MISTAKES)
    assert project.sql("from information_schema.tables where table_name like 'poststrat%'").empty


def test_mistakes_in_metrics_and_columns(project):
    project.load(
        assignments="select * exclude (variant) replace (assigned_at::varchar as assigned_at) from app.assignments",
        experiments="select *, true as target_tail, 'me' as owner from app.experiments",
    ).set(
        alfa=0.1,
        as_of="2026-02-30",
        segments=["unit_id"],
        aa_experiments=["absent"],
        metrics=[
            metric(),
            metric("Revenue", aggregation="count"),
            metric("typo", value="amuont", colour="red"),
            metric("mean", aggregation="avg"),
            metric("dotted", events="analytics.orders"),
            metric("lost", events=source("nowhere")),
            {"name": "ratio", "numerator": "revenue", "denominator": "visits", "filter": "true"},
            {"name": "nested", "numerator": "ratio"},
        ],
    )
    project.tables.add("nowhere")
    expected = [
        "poststrat_alfa is not a setting",
        'poststrat_as_of is "2026-02-30"',
        '"unit_id" in poststrat_segments has 400 distinct values',
        'names "absent"',
        'no column "variant"',
        '"target_tail", which would be ignored; name it targets_tail',
        'holds "assigned_at" as',
        "More than one metric is named",
        'no column "amuont"',
        'The key "colour"',
        'The aggregation of metric "mean" is "avg"',
        'The events of metric "dotted"',
        'app.nowhere" (the events of metric "lost") was not found',
        'The denominator of metric "ratio" is "visits"',
        'The key "filter" does not apply',
        'The key "denominator" is missing from metric "nested"',
        'The numerator of metric "nested" is "ratio", which is a ratio',
    ]
    assert_exactly(mistakes(project.dbt("run", check=False)), expected)


@pytest.mark.parametrize("shift", range(3))
def test_garbage_in_any_setting_is_named_without_a_traceback(project, shift):
    """The metrics take every kind of garbage in every key, and the other settings take the kinds in turn."""
    numbers = ["pre_period_days", "tail_percentile", "winsor_percentile", "min_stratum_units", "alpha", "power"]
    names = [*numbers, "as_of", "aa_replays", "planning_days", "planning_shares", "population", "thresholds", "method"]
    settings = {name: GARBAGE[(number + 2 * shift) % len(GARBAGE)] for number, name in enumerate(names)}
    settings |= dict.fromkeys(["segments", "aa_experiments", "daily", "planning"], GARBAGE[3 + shift % 2])
    keys = ["name", "events", "unit_id", "timestamp", "value", "filter", "aggregation", "numerator", "denominator"]
    keys += ["stratify_by", "lower_is_better", "winsor_percentile"]
    metrics = [[*GARBAGE, None, {}], {"name": "revenue"}, [metric(**{"name": key, key: GARBAGE[3]}) for key in keys]]
    metrics[0] += [dict.fromkeys(some, garbage) for garbage in GARBAGE for some in (keys[:7], keys[7:])]

    printed = mistakes(project.set(**settings, metrics=metrics[shift]).dbt("run", check=False))
    sentences = list(project.sql("select distinct message from stg_poststrat__problems").message)
    assert len(printed) == min(100, len(sentences))
    assert [name for name in settings if sum(text.startswith(f"poststrat_{name} is") for text in sentences) != 1] == []
    # A list or a mapping suits no key. Other garbage can pass for a name or an expression, and true is a boolean.
    refused = [(key, garbage) for key in keys for garbage in GARBAGE[3:]]
    refused += [(key, garbage) for key in ["events", "aggregation", "winsor_percentile"] for garbage in GARBAGE[:3]]
    refused += [("lower_is_better", garbage) for garbage in GARBAGE[:2]]
    expected = [
        [(f"Item {place + 1} of poststrat_metrics", item) for place, item in enumerate(GARBAGE[:4])]
        + [(f"The {key} of ", garbage) for key, garbage in refused],
        [("poststrat_metrics", metrics[1])],
        [(f"The {key} of ", GARBAGE[3]) for key in keys],
    ]
    for opening, garbage in expected[shift]:
        named = [text for text in sentences if text.startswith(opening) and f'is "{garbage}", but must be' in text]
        assert named, (opening, garbage)
    assert not any(text.startswith("In poststrat_") for text in sentences), sentences


def test_a_project_past_a_limit_is_refused(project):
    project.load(
        experiments="""
            select 'test_' || number as experiment_id, arm as variant, arm = 0 as is_control, 1 as planned_share,
                date '2026-03-15' - case number when 1 then 3660 when 2 then 3659 else 1 end as start_date,
                null as end_date
            from range(2001) as tests (number), range(101) as arms (arm)
            where arm < case number when 3 then 101 when 4 then 100 else 2 end"""
    ).set(metrics=[metric("revenue"), *(metric(f"other_{number}") for number in range(200))])
    expected = [
        "poststrat_metrics has 201 metrics, and the limit is 200",
        "has 2001 experiments without a kept result, and the limit is 2000",
        '"test_1" has run for 3661 days, and the limit is 3660',
        '"test_3" has 101 variants, and the limit is 100',
    ]
    assert_exactly(mistakes(project.dbt("run", check=False)), expected)


def test_traits_that_no_table_has_and_planning_without_a_population(project):
    project.set(segments=["country"], covariates=["score"], planning=True).vars.pop("poststrat_population")
    expected = [
        '"country" in poststrat_segments is not',
        '"score" in poststrat_covariates is not',
        "poststrat_planning",
    ]
    assert_exactly(mistakes(project.dbt("run", check=False)), expected)


def test_settings_that_are_missing(project):
    project.vars = {"poststrat_thresholds": source("thresholds"), "poststrat_experiments": source("experiments")}
    expected = [f"poststrat_{name} is not set" for name in ["assignments", "metrics"]]
    assert_exactly(mistakes(project.dbt("build", check=False)), expected)


def test_a_var_holds_under_either_scope_and_an_ignored_value_is_named(project):
    project.load(units="select unit_id, variant, amount from app.assignments join app.events using (unit_id)")
    project.write("models/own.sql", "{{ poststrat.analyze(source('app', 'units'), 'variant', 'A', 'amount') }}")
    project.set(metrics=[metric(), metric("orders", aggregation="count", value="amount")])
    project.vars |= {"host": {"poststrat_alpha": 0.01}, "poststrat": {"poststrat_power": 0.5}}
    assert 'metric "orders" counts rows and ignores its value' in project.dbt("run", "--warn-error").stdout
    for table in ("poststrat__results", "own"):
        raw = project.sql(f"from {table} where method = 'raw' and status = 'ok'").iloc[0]
        assert raw.relative_mde * raw.control_mean / raw.std_error == pytest.approx(stats.norm.isf(0.005), rel=1e-6)
