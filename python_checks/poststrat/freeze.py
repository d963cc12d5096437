"""`poststrat freeze`: moves an experiment's proposed thresholds into the user's seed."""

import re
from pathlib import Path
from typing import Any

import yaml

from poststrat import PoststratError, seed_file
from poststrat.warehouse import Dbt

SETTING = "poststrat_thresholds"
DEFAULT_SEED = "frozen_thresholds"
HEADER = "experiment_id,metric,stratum,pre_value_above,population_units,frozen_on,pre_period_days\n"
PROPOSAL = "+poststrat__proposed_thresholds"


def freeze(dbt: Dbt, experiment: str) -> int:
    """Brings the proposal up to date and adds it to the seed, which is created if there is none."""
    project_file = dbt.project_dir / "dbt_project.yml"
    project = yaml.safe_load(project_file.read_bytes()) if project_file.is_file() else {}
    seed_dir = dbt.project_dir / project.get("seed-paths", ["seeds"])[0]

    # dbt cannot even parse a project whose setting names a seed that is not there.
    named = _named_seed(project)
    if named and not _is_defined(dbt.project_dir, project, named):
        seed_file.rewrite(seed_dir / f"{named}.csv", lambda _: HEADER)

    seed = dbt.operation("export_seed")["seed"]
    path = dbt.project_dir / (seed["path"] or seed_dir / f"{DEFAULT_SEED}.csv")
    added: dict[str, Any] = {}

    # The build runs under the seed's lock, so what it finds provisional is what the file lacks.
    def with_additions(text: str) -> str:
        selection = [f"{PROPOSAL},package:poststrat", f"{PROPOSAL},resource_type:seed", "int_poststrat__days"]
        dbt.run("build", "--select", *selection, "--indirect-selection=empty")
        header = seed_file.parse(text, seed["delimiter"])[0]
        added.update(dbt.operation("export_additions", experiment=experiment, header=header)["additions"])
        return seed_file.extended(text, added["columns"], added["rows"], seed["delimiter"]) if added["rows"] else text

    seed_file.rewrite(path, with_additions)
    if not added["rows"]:
        print(f"{experiment} is already frozen; nothing was changed.")
        return 0
    print(f"Froze {experiment} ({', '.join(dict.fromkeys(added['metrics']))}) in {path}.")

    if not seed["has_properties"]:
        print(f"Its properties are in {_write_properties(path, seed['delimiter'], seed['text_type'])}.")
    if not seed["path"]:
        seed_file.rewrite(project_file, _with_setting)
        print(f"Added {SETTING} to {project_file}.")
    for metric in added["gaps"]:
        print(
            f"Warning: the events of {metric} do not cover the whole pre-period. "
            "If some are still to be loaded, delete the new rows and freeze again."
        )
    print("Review and commit these changes, then run dbt build.")
    return 0


def _named_seed(project: dict[str, Any]) -> str | None:
    settings = project.get("vars") or {}
    name = {**(settings.get(project.get("name")) or {}), **settings, **(settings.get("poststrat") or {})}.get(SETTING)
    return name if isinstance(name, str) and name.isidentifier() else None


def _is_defined(project_dir: Path, project: dict[str, Any], name: str) -> bool:
    folders = [*project.get("seed-paths", ["seeds"]), *project.get("model-paths", ["models"])]
    return any(
        file.suffix in {".csv", ".sql", ".py"}
        for folder in folders
        for file in (project_dir / folder).rglob(f"{name}.*")
    )


def _write_properties(seed: Path, delimiter: str, text_type: str) -> Path:
    """Loads every cell as it was typed: left to guess, dbt reads `1,5` as 15 and the id `007` as 7."""
    header = seed_file.parse(seed.read_bytes().decode(), delimiter)[0]
    properties = {
        "name": seed.stem,
        "description": "Thresholds frozen by poststrat, in version 1 of its format.",
        "config": {"full_refresh": True, "column_types": dict.fromkeys(filter(None, header), text_type)},
    }
    text = yaml.safe_dump({"version": 2, "seeds": [properties]}, sort_keys=False)
    path = seed.with_name(f"_{seed.stem}__poststrat.yml")
    seed_file.rewrite(path, lambda existing: existing or text)
    return path


def _with_setting(project: str) -> str:
    """Adds one line beside the other settings, which keeps the file's comments and layout."""
    changed = re.sub(
        r"^( +)poststrat_experiments:.*?(\r?\n)",
        rf"\1{SETTING}: {DEFAULT_SEED}\2\g<0>",
        project,
        count=1,
        flags=re.MULTILINE,
    )
    if _named_seed(yaml.safe_load(changed)) != DEFAULT_SEED:
        raise PoststratError(f"Add {SETTING}: {DEFAULT_SEED} to your vars, or the frozen rows will not be read.")
    return changed
