"""What the templates of a ranking are filled with, beside all that those of a network are."""

from functools import partial

from nmaplug.core.scale import Scale
from nmaplug.plots.abilities import ability_rows
from nmaplug.plots.mcid_path import plot_mcid_path
from nmaplug.plots.preferences import preference_pages
from nmaplug.plots.tree import plot_tree
from nmaplug.ranking.result import Ranking
from nmaplug.ranking.verdicts import RankingVerdicts
from nmaplug.report import network
from nmaplug.report.ranking.certainty import concerns_table, ratings_in_words
from nmaplug.report.ranking.hierarchy import Hierarchies
from nmaplug.report.ranking.robustness import Robustness
from nmaplug.report.ranking.slider import slider

DRAWINGS = (
    ability_rows,
    plot_mcid_path,
    plot_tree,
    preference_pages,
    slider,
)


def context(ranking: Ranking) -> dict[str, object]:
    return {
        **network.context(ranking),
        **{draw.__name__: draw for draw in DRAWINGS},
        "ranking": ranking,
        "hierarchy": ranking.hierarchy,
        "certainty": ranking.certainty,
        "concerns": partial(concerns_table, ranking),
        "ratings_in_words": partial(ratings_in_words, ranking),
        "verdicts": RankingVerdicts(ranking),
        "hierarchies": Hierarchies(ranking),
        "robustness": Robustness(ranking, Scale.of(ranking.trials)),
    }
