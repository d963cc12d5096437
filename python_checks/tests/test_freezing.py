"""`poststrat freeze`, the dbt-only operation, and the examples of docs/freezing.md."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from poststrat import PoststratError, seed_file
from support import warm
from support.cases import END, Cases, Readout, where
from support.pages import blocks
from support.project import ROOT, metric, source

ODD_NAME = 'O\'Brien, "变体" {{ 007 }}'
VERSION_1 = Path(__file__).parent / "fixtures" / "thresholds_version_1.csv"
WITH_PYTHON, WITH_DBT = blocks("freezing.md", "sh")
HAND_TYPED = '\ufeffStratum,Note,Pre Value Above,metric,experiment_id\r\nall,"mine, kept",,Revenue,retired'
COLUMNS = VERSION_1.read_text().splitlines()[0].split(",")


@pytest.fixture
def project(project):
    random = np.random.default_rng(1)
    cases = Cases()
    for name in ["new_ranker", ODD_NAME, "007"]:
        before = (random.lognormal(3, 2, (2, 500)) * (random.random((2, 500)) < 0.5)).round(2)
        cases.add(name, *(before * random.lognormal(size=(2, 500))), before=list(before))
    cases.load(project)
    del project.vars["poststrat_thresholds"]
    (project.path / "seeds").mkdir()
    return project


def shell(project, command):
    """Runs a documented command."""
    env = os.environ | {"PATH": f"{warm.scripts()}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["sh", "-c", command], cwd=project.path, env=env, capture_output=True, encoding="utf-8", check=False
    )


def freeze(project, name):
    return shell(project, "poststrat freeze '{}'".format(name.replace("'", "'\\''")))


def tiers(project, experiment="new_ranker"):
    rows = where(project.read("proposed_thresholds"), experiment_id=experiment).sort_values("tier", ignore_index=True)
    return rows[["stratum", "pre_value_above", "population_units"]]


def weights(readout):
    rows = where(readout.strata, experiment_id="new_ranker", variant="A")
    return rows.set_index("stratum").population_units.to_dict()


def test_a_first_freeze_before_the_start_holds_when_the_pre_period_is_rewritten(project):
    done = shell(project.set(as_of="2026-03-01", method="post_stratified").save(), WITH_PYTHON)
    assert done.returncode == 0, done.stderr
    assert "poststrat_thresholds: frozen_thresholds" in (project.path / "dbt_project.yml").read_text()
    proposed = tiers(project)
    assert len(proposed) == 9

    before = Readout(project.set(thresholds="frozen_thresholds", as_of=END).build())
    pd.testing.assert_frame_equal(tiers(project), proposed)
    assert before.check("new_ranker", "thresholds_frozen").status == "pass"
    assert before.check("new_ranker", "stratum_drift").status == "pass"
    provisional = tiers(project, "007")

    project.load(events="select * replace (amount * 50 as amount) from app.events").dbt("run")
    after = Readout(project)
    pd.testing.assert_frame_equal(tiers(project), proposed)
    assert weights(after) == weights(before)
    assert after.check("new_ranker", "stratum_drift").status == "warn"
    assert list(tiers(project, "007").pre_value_above[2:]) == pytest.approx(list(50 * provisional.pre_value_above[2:]))


def test_a_freeze_warns_of_a_pre_period_that_the_events_do_not_cover(project):
    project.load(daily="select unit_id, event_at + to_days(unit_id % 30) as event_at, amount from app.events")
    done = freeze(project.set(metrics=[metric(), metric("daily", events=source("daily"))]).save(), "007")
    assert re.findall("the events of (.*) do not cover", done.stdout) == ["revenue"], done


def test_a_named_seed_is_created_and_neither_a_repeat_nor_an_unknown_name_changes_it(project):
    done = freeze(project.set(thresholds="cuts").save(), ODD_NAME)
    assert done.returncode == 0, done.stderr
    seed = project.path / "seeds" / "cuts.csv"
    frozen = seed.read_bytes()
    assert set(pd.read_csv(seed).experiment_id) == {ODD_NAME}

    assert "already frozen" in freeze(project, ODD_NAME).stdout
    done = freeze(project, "absent")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'There is no experiment "absent"' in done.stderr
    assert seed.read_bytes() == frozen


def test_a_name_that_would_not_survive_in_a_seed_is_refused(project):
    names = "case experiment_id when '007' then 'NULL' when 'new_ranker' then '=1+1' else '@home' end"
    seed = project.write("seeds/cuts.csv", HAND_TYPED)
    project.load(experiments=f"select * replace ({names} as experiment_id) from app.experiments").set(thresholds="cuts")
    project.save()
    assert 'The name "NULL" cannot be frozen' in freeze(project, "NULL").stderr
    assert (seed.read_bytes(), list(seed.parent.iterdir())) == (HAND_TYPED.encode(), [seed])
    for name in ["=1+1", "@home"]:
        done = project.dbt("run-operation", "poststrat.freeze", "--args", f"{{experiment: '{name}'}}", check=False)
        assert f'The name "{name}" cannot be frozen' in done.stdout


@pytest.mark.parametrize("command", [WITH_PYTHON, WITH_DBT], ids=["python", "dbt"])
def test_a_hand_typed_seed_keeps_its_rows_and_gains_the_counts(project, command):
    seed = project.write("seeds/frozen_thresholds.csv", HAND_TYPED)
    if command == WITH_DBT:
        project.write("seeds/properties.yml", "seeds: [{name: frozen_thresholds, config: {full_refresh: true}}]")
    project.set(thresholds="frozen_thresholds").dbt("build", "--select", "+poststrat__proposed_thresholds")
    proposed = tiers(project)

    done = shell(project, command)
    assert done.returncode == 0, done.stderr
    header, kept, *added = csv.reader(seed.read_text(encoding="utf-8-sig").splitlines())
    assert header == ["Stratum", "Note", "Pre Value Above", "metric", "experiment_id", *COLUMNS[4:]]
    assert kept == ["all", "mine, kept", "", "Revenue", "retired", "", "", ""]
    assert [int(row[5]) for row in added] == list(proposed.population_units)

    project.dbt("build", "--warn-error", "--select", "+poststrat__proposed_thresholds")
    pd.testing.assert_frame_equal(tiers(project), proposed)
    assert set(where(project.read("proposed_thresholds"), experiment_id="new_ranker").thresholds_status) == {"frozen"}


def test_the_dbt_command_starts_a_seed_and_is_safe_to_repeat_or_get_wrong(project):
    project.dbt("run", "--select", "+poststrat__proposed_thresholds")
    proposed = tiers(project)
    assert shell(project, WITH_DBT).returncode == 0
    seed = project.path / "seeds" / "frozen_thresholds.csv"
    frozen = seed.read_bytes()

    # Until the var is set, the operation cannot know what the seed holds.
    assert shell(project, WITH_DBT).returncode != 0
    project.write("seeds/properties.yml", blocks("freezing.md", "yaml")[0])
    project.set(thresholds="frozen_thresholds").save()
    assert shell(project, WITH_DBT).returncode == 0
    assert shell(project, WITH_DBT.replace("new_ranker", "absent")).returncode != 0
    assert seed.read_bytes() == frozen

    project.dbt("build", "--select", "+poststrat__proposed_thresholds")
    pd.testing.assert_frame_equal(tiers(project), proposed)


def test_a_version_1_seed_and_the_documented_hand_typed_strata_are_read(project):
    typed = blocks("freezing.md", "csv")[0].replace("revenue", "typed").splitlines()[1:]
    project.write("seeds/cuts.csv", VERSION_1.read_text() + "".join(f"{line},,,\n" for line in typed))
    readout = Readout(project.set(thresholds="cuts", metrics=[metric(), metric("typed")]).build())
    strata = where(readout.strata, experiment_id="new_ranker", variant="A").set_index(["metric", "stratum"])
    assert strata.population_units["revenue"].to_dict() == {"non_spender": 700, "regular": 250, "tail": 50}
    assert strata.pre_value_above["revenue", "tail"] == 212.4

    spent = project.sql("select amount from app.events where event_at < '2026-03-02'").amount
    counts = pd.cut(spent, [0, 20, 99.5, 1000, np.inf], labels=["light", "medium", "heavy", "whale"]).value_counts()
    assert strata.population_units["typed"].to_dict() == {"none": 3000 - len(spent), **counts}
    assert readout.result("new_ranker", "post_stratified", "typed").thresholds_status == "frozen"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("has_last_end", [True, False])
def test_rows_are_added_after_the_very_same_bytes(end, has_last_end):
    text = "\ufeff" + end.join([",".join(COLUMNS), '"old",1,1,1.50,1,1,1'])
    assert seed_file.extended(text + end * has_last_end, [], [["new", *"111111"]]) == f"{text}{end}new,1,1,1,1,1,1{end}"


def test_a_crash_while_writing_loses_nothing(tmp_path):
    seed = tmp_path / "cuts.csv"
    seed.write_text("frozen")
    crash = (
        "import os, sys, pathlib; from poststrat import seed_file; os.fsync = lambda _: os._exit(9); "
        "seed_file.rewrite(pathlib.Path(sys.argv[1]), lambda text: 'half written')"
    )
    assert subprocess.run([sys.executable, "-c", crash, seed], cwd=ROOT / "python_checks", check=False).returncode == 9
    with pytest.raises(PoststratError, match=r"cuts\.csv\.lock exists"):
        seed_file.rewrite(seed, str.upper)
    assert seed.read_text() == "frozen"

    (tmp_path / "cuts.csv.lock").unlink()
    with pytest.raises(ValueError, match="frozen"):
        seed_file.rewrite(seed, int)
    seed_file.rewrite(seed, str.upper)
    assert (seed.read_text(), list(tmp_path.iterdir())) == ("FROZEN", [seed])
