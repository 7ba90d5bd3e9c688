"""The small real point sets that scikit-learn ships. Nothing is downloaded."""

from dataclasses import dataclass

from clustrum import Dataset, DatasetLoader, Result, parameter
from clustrum_plugins.readers.loaders import STANDARDISE_HELP, STANDARDISED


@dataclass(frozen=True)
class Bundled(DatasetLoader):
    """The set that `sklearn.datasets.load_NAME` returns, with its classes as reference labels."""

    holds = "vectors"
    default_graph = "neighbours"

    standardise: bool = parameter(False, help=STANDARDISE_HELP)

    def load(self) -> Dataset:
        from sklearn import datasets

        from clustrum_plugins.readers.point_table import standardised
        from clustrum_plugins.tables import label_each

        bunch = getattr(datasets, f"load_{self.name}")()
        note = "Read scikit-learn's copy of {}: {:,} points in {} dimensions.".format(self.name, *bunch.data.shape)
        vectors = standardised(bunch.data) if self.standardise else bunch.data
        return Dataset(vectors=vectors, labels=label_each(bunch.target_names[bunch.target]), notes=(note,))

    def methods_text(self, run: Result) -> str:
        text = f"We used the {self.name.replace('_', ' ')} dataset as distributed with scikit-learn."
        return text + (STANDARDISED if self.standardise else "")


@dataclass(frozen=True)
class Iris(Bundled):
    """150 iris flowers of three species, by four lengths."""

    name = "iris"


@dataclass(frozen=True)
class Wine(Bundled):
    """178 wines of three cultivars, by 13 chemical measurements in different units."""

    name = "wine"

    standardise: bool = parameter(True, help=STANDARDISE_HELP)


@dataclass(frozen=True)
class BreastCancer(Bundled):
    """569 malignant and benign breast masses, by 30 measurements of cell nuclei in different units."""

    name = "breast_cancer"

    standardise: bool = parameter(True, help=STANDARDISE_HELP)


@dataclass(frozen=True)
class Digits(Bundled):
    """1,797 handwritten digits, as images of 8 by 8 pixels."""

    name = "digits"
