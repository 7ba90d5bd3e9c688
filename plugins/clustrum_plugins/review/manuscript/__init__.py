"""A draft of a review's methods and results."""

from clustrum import Draft, Sweep
from clustrum_plugins.review.manuscript.material import Material
from clustrum_plugins.review.manuscript.methods import write_methods
from clustrum_plugins.review.manuscript.results import write_results


def draft_review(sweep: Sweep) -> Draft | None:
    """Return the draft, unless the job on the papers themselves has failed."""
    if not sweep.results[0].finished:
        return None
    material, draft = Material(sweep), Draft("A bibliometric review: draft of methods and results")
    draft.placeholder(
        "Software drafted this text from the results of the analysis. It reports what was measured, and interprets "
        "nothing. Check it, and replace the highlighted passages. Add the title, the abstract and the introduction."
    )
    write_methods(draft, material)
    write_results(draft, material)
    draft.heading("Discussion")
    draft.placeholder("Say what these results mean for the field.")
    draft.heading("Supplementary material")
    draft.paragraph(
        "The supplement has the result tables (review.xlsx), of which very long ones are shortened, and all figures, "
        "maps and parameters of the methods (report.html). It holds no abstracts or addresses."
    )
    return draft
