"""Made-up papers on known subjects."""

import numpy as np
import polars as pl

SUBJECTS = {
    "coral reefs": "bleaching lagoon polyps algae plankton atoll symbiosis tide spawning seagrass urchin sponge",
    "solar cells": "silicon photon voltage perovskite wafer electrode bandgap doping inverter cathode film panel",
    "bird migration": "flyway swallow wintering plumage nesting flock stopover compass stork ringing fledgling roost",
}
OTHERS = {
    "glacier melting": "moraine crevasse firn meltwater icefall serac ablation snowline calving cirque esker drumlin",
    "tyrosine kinase": "tumour receptor enzyme protein inhibitor mutation peptide ligand assay cancer signal gene",
}
COMMON = "study method result sample effect model trend value factor survey measure process region period"
SPANISH = "los datos de la encuesta y el estudio que se hizo en las escuelas para una muestra con sus alumnos"


def papers(sizes=(40, 30, 20), seed=0, length=24):
    """Papers whose column `subject` says which of SUBJECTS they draw on. All hold the search term "field work"."""
    rng, rows = np.random.default_rng(seed), []
    for (subject, vocabulary), size in zip((SUBJECTS | OTHERS).items(), sizes, strict=False):
        own, common = vocabulary.split(), COMMON.split()
        for _ in range(size):
            drawn = [rng.choice(own if rng.random() < 0.5 else common) for _ in range(length)]
            rows.append(
                {
                    "id": f"p{len(rows)}",
                    "title": f"The {rng.choice(own)} of {subject}",
                    "keywords": [subject, "field work"],
                    "abstract": "In field work, " + " and the ".join(drawn) + ".",
                    "year": 2000 + len(rows) % 20,
                    "citations": len(rows),
                    "subject": subject,
                }
            )
    return pl.DataFrame(rows)


def with_a_false_hit():
    """Five subjects. The last has authors and journals of its own, as a false hit has."""
    frame, rng = papers((60, 50, 40, 30, 20)), np.random.default_rng(0)
    strays = frame["subject"] == "tyrosine kinase"
    return frame.with_columns(
        title=pl.format("{}, case {}", "title", pl.row_index() * 7919),
        authors=pl.Series(
            [[f"Stray{n}, A" if stray else f"Name{rng.integers(30)}, B"] for n, stray in enumerate(strays)]
        ),
        venue=pl.Series(["Oncology" if stray else f"Nature {'ABCD'[rng.integers(4)]}" for stray in strays]),
    )


def with_rows(frame, *rows):
    return pl.concat([frame, pl.DataFrame(rows)], how="diagonal_relaxed")


def shuffled(frame, seed=0):
    """The same words, dealt out anew among the abstracts."""
    words = frame["abstract"].str.split(" ").explode().shuffle(seed).to_numpy()
    return frame.select("id", abstract=pl.Series([" ".join(part) for part in np.array_split(words, len(frame))]))
