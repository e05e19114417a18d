"""Cases in which a peer is at fault, with what shows it. These rows inform; they cannot fail."""

import nmaplug as nm
from nmaplug.datasets import published_trials
from tests.paths import CASES
from validation.findings import record
from validation.peers import r_version_of, run_r
from validation.simulate import CRITERION, random_arms

RUNS = 20


def of_netmeta():
    trials = nm.read_trials(CASES / "13_large_units.csv", "MD")
    rows = trials.contrasts
    in_millions = rows.assign(effect=rows["effect"] / 1e6, se=rows["se"] / 1e6)
    large, small = (
        run_r("netmeta", "first_common_effect", contrasts=c) for c in (rows, in_millions)
    )
    ours = nm.fit_network(trials, engine="native").fit.arrays("common").effect[0]
    case = "An effect in millions, fitted in units and fitted in millions"
    yield "netmeta", case, f"{large / 1e6:.4f} and {small:.4f}", f"{ours / 1e6:.4f}"

    trials = nm.read_trials(random_arms(3, 4, 12, multiarm=0.7), "OR")
    ends = trials.treatments[0], trials.treatments[-1]
    one, other = run_r("netmeta", "reml_by_reference", contrasts=trials.contrasts, references=ends)
    ours = nm.fit_network(trials, engine="native", estimator="REML").heterogeneity.tau
    case = "τ by REML, with the first and with the last treatment as the reference"
    yield "netmeta", case, f"{one:.4f} and {other:.4f}", f"{ours:.4f}"


def of_plackettluce():
    plain = nm.rank(published_trials("antidepressants"), CRITERION, evidence="study", pseudo=0)
    theirs = run_r("davidson", "faults", preferences=plain.preferences, runs=RUNS)
    case = "The unpenalised estimate of ν for the antidepressants"
    yield "PlackettLuce", case, theirs["plain"], f"{plain.hierarchy.nu:.2f}"
    case = "Runs in which one of two noise covariates is significant, on the antidepressants"
    yield "pltree", case, f"{theirs['significant']} of {RUNS}", "See the tree's simulations"


def main():
    rows = [*of_netmeta(), *(of_plackettluce() if r_version_of("PlackettLuce") else ())]
    columns = "peer", "case", "peer_gives", "nmaplug_gives"
    record("peer_faults", [dict(zip(columns, row, strict=True), passed=None) for row in rows])


if __name__ == "__main__":
    main()
