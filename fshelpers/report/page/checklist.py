"""The items of TRIPOD+AI (Collins et al., 2024) in our own words, and how far a study's page answers each."""

from typing import NamedTuple

from fshelpers.report.findings import Findings
from fshelpers.report.sentences import horizon

METHODS, PARTICIPANTS, COLUMNS = "Methods", "Participants", "How each column was read"
MODEL, SIZE, GROUPS = "Using the model", "Is the sample large enough?", "Does it hold everywhere?"
PERFORMANCE, TOP = "Where the model is right and wrong", "The first screen"


class Item(NamedTuple):
    """What is asked, the section that answers it if any does, and what is `left` for the author."""

    number: str
    asks: str
    section: str = ""
    left: str = ""


def checklist(found: Findings) -> list[Item]:
    """All items in their order. Neighbours that get the same answer share a line."""
    has_model, tables = found.verdict.has_model, found.tables
    model, performance = (MODEL, PERFORMANCE) if has_model else ("", "")
    people, size = (PARTICIPANTS, SIZE) if "participants" in tables else ("", "")
    groups, no_groups = (GROUPS, "") if len(tables.get("subgroups", ())) else ("", "Not examined; --by does that.")
    cohorts, one_cohort = (PARTICIPANTS, "") if "cohort_participants" in tables else ("", "No second cohort (--test).")
    sites, no_sites = (GROUPS, "") if _has_unmet_sites(found) else ("", "Not examined for sites (--by).")
    formula, as_a_file = (
        ("The formula", "") if "formula" in tables else (model, "There is no formula; supply the model.")
    )
    output = next((title for name, title in _outputs(found).items() if name in tables), model)
    no_model = "" if has_model else "There is no model."
    return [
        Item("1, 2", "A title and an abstract that name the population, the outcome and the kind of study"),
        Item("3a–c, 4", "Why a model is needed, for whom, any known inequalities, and the aims"),
        Item("5a, 5b", "Where the data come from, and from which dates"),
        Item("6a–c", "The centres, who could take part, and any treatments"),
        Item("7", "How the data were checked and prepared", COLUMNS, "Add what was done before this file."),
        Item("8a", "The outcome, and by when", METHODS, "Add how and when it was assessed."),
        Item("8b, 8c", "Who judged the outcome, and whether they were blinded"),
        Item("9a", "Which predictors were candidates", COLUMNS, "Add why those."),
        Item("9b, 9c", "How, when and by whom the predictors were measured"),
        Item("10", "Whether the sample is large enough", size, "Add how its size came about."),
        Item("11", "What was done about missing values", METHODS),
        Item("12a–c", "How the rows were split, the predictors coded, and the model built and tuned", METHODS),
        Item("12d", "How differences between centres or other clusters were examined", sites, no_sites),
        Item("12e", "The measures of performance", METHODS),
        Item("12f, 24", "Any updating of the model after its evaluation", "", "None was done here."),
        Item("12g", "How the predictions were worked out", formula, no_model or as_a_file),
        Item(
            "13", "What was done about uneven classes", METHODS if found.setting.class_counts else "", _classes(found)
        ),
        Item(
            "14",
            "What was done for fairness",
            groups,
            f"Nothing was done here{' but to compare groups' if groups else ''}.",
        ),
        Item("15", "What the model gives, and how any threshold was set", output, no_model),
        Item("16, 20c", "How the second cohort differs", cohorts, one_cohort or "Add its setting and eligibility."),
        Item("17", "Ethical approval and consent"),
        Item("18a–d", "Funding, competing interests, the protocol and the registration"),
        Item("18e, 18f", "Where the data and the code can be had"),
        Item("19", "The part that patients and the public played"),
        Item("20a, 20b", "The participants, their outcomes and missing values", people, "Add earlier exclusions."),
        Item("21", "The rows and outcomes in each analysis", _all_of(METHODS, people)),
        Item("22", "The full model", formula, no_model or as_a_file or "Add its terms of use."),
        Item("23a", "The performance, with intervals", _all_of(TOP, "" if output == model else output, performance)),
        Item("23b", "How the performance differs between centres or groups", groups, no_groups),
        Item("25, 26", "What the results mean, and their limits"),
        Item("27a", "What to do with missing or poor inputs in use", model, no_model or "Add your own rules."),
        Item("27b, 27c", "What users must be able to do, and what research comes next"),
    ]


def _has_unmet_sites(found: Findings) -> bool:
    """Whether sites were scored by models that never met them: left out in turn, or as the groups of the folds."""
    if not len(table := found.tables.get("subgroups", ())):
        return False
    return "left_out" in table or table.loc[table["column"] == found.setting.groups, "high"].count() > 1


def _outputs(found: Findings) -> dict[str, str]:
    """By its table, the section on what the model gives."""
    sections = {"decision": "The decision", "coverage": "The range of a prediction"}
    return sections | ({} if found.setting.horizon is None else {"at_horizon": f"The risk by {horizon(found.setting)}"})


def _all_of(*sections: str) -> str:
    return "; ".join(filter(None, sections))


def _classes(found: Findings) -> str:
    return "" if found.setting.class_counts else "Not applicable."
