"""Where the root config and the shipped recipes are."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parents[1] / "_data"
_ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3]
CONF = _ROOT / "conf"


def recipes() -> dict[str, Path]:
    """Return the file of each recipe that `experiment=NAME` can choose."""
    return {file.stem: file for file in sorted((_ROOT / "experiments").glob("*.yaml"))}


def summary_of(recipe: Path) -> str:
    """Return the comment that describes a recipe: the line after its package directive."""
    return recipe.read_text(encoding="utf-8").splitlines()[1].lstrip("# ")
