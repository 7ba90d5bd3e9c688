"""Saying in words which run to use, why, and what the reader should not conclude."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from clustrum import Findings
from clustrum.helpers import counted, listing
from clustrum_plugins.judging.criteria import DEGENERATE, Criterion, clusters_in, shown
from clustrum_plugins.judging.entries import Entry, grouped, has_terms
from clustrum_plugins.judging.holdout import HELD_OUT_GAIN
from clustrum_plugins.judging.leaderboard import caption, chosen_run, leaderboard, second_score, standing_for
from clustrum_plugins.judging.ranking import Group, Ranking

NAMED_GROUPS = 4
NAMED_ERRORS = 3
FEW_DOCUMENTS = 50
MORE_SEEDS = "seed=0,1,2,3,4"


def verdict(ranking: Ranking, *, leads: bool = True) -> Findings:
    """Return the leaderboard, the notes and the best run. Unless it `leads`, another note is the headline."""
    if ranking.criterion is None:
        notes = [f"These runs have no score in common that can rank them. {_mend(ranking) or 'Leave out metrics=.'}"]
    elif len(ranking.groups) > 1:
        notes = [*([_no_single_winner(ranking)] if leads else []), *_winners(ranking), *_caveat(ranking)]
    elif ranking.is_second_opinion:
        notes = [_second_opinion(ranking.groups[0])]
    elif ranking.gaps and ranking.gaps.convincing is not ranking.groups[0].ranked[0]:
        notes = [ranking.gaps.headline(), *ranking.gaps.remarks(), *_caveat(ranking)]
    else:
        (group,) = ranking.groups
        notes = [_headline(group), *_confirmation(group), *_margin(group), *_set_aside(group)]
        notes += ranking.gaps.remarks() if ranking.gaps else ()
        notes += [*_dissent(ranking), *_missed(ranking), *_caveat(ranking)]
    notes += [*_failures(ranking), *_unranked(ranking)]
    best = standing_for(ranking.winner, ranking) if ranking.winner else None
    tables, captions = {"leaderboard": leaderboard(ranking)}, {"leaderboard": caption(ranking)}
    return Findings(tables=tables, captions=captions, notes=notes, best=best)


def _names(entries: Sequence[Entry]) -> str:
    return listing([entry.name for entry in entries])


def _headline(group: Group) -> str:
    first, criterion = group.ranked[0], group.criterion
    if group.is_chance:
        text = f"No run does clearly better than chance by {criterion.words}, so trust none."
        if criterion.name == HELD_OUT_GAIN and (tested := first.mean("held_out_documents") or 0) < FEW_DOCUMENTS:
            text += f" The score rests on only {max(1, round(tested))} of the documents: give it more records."
        return text
    if group.is_degenerate:
        text = f"No run can be advised: {first.name} ranks first by {criterion.words}, but is degenerate."
    elif len(group.ranked) == 1:
        scores = first.by_seed(criterion.name).values()
        text = f"{first.name} is the only setting with a rank. Its {criterion.words} is {shown(group.score(first))}"
        text += (
            f", from {shown(min(scores))} to {shown(max(scores))} over {len(scores)} seeds." if len(scores) > 1 else "."
        )
    else:
        among = "Of the sound results, its" if _outscoring(group) else "Its"
        text = f"Use {first.name}. {among} {clusters_in(chosen_run(first, criterion)):,} clusters {criterion.praise}."
        text += _setting(first)
        if criterion.declared.chance_level is not None and group.score(first) <= 0:
            text += " They are faint: a single cluster scores more."
        text += f" It is level with {_names(group.level)}." if group.level else ""
        text += f" Its lead over {_names(lucky)} may be luck." if (lucky := group.close[len(group.level) :]) else ""
    return " ".join([text, *_flagged(group)])


def _setting(entry: Entry) -> str:
    """Give the granularity that the entry ran at, if neither its name nor the default does."""
    if entry.clusterer is None or entry.clusterer.granularity is None or entry.params["match_k"]:
        return ""
    name = entry.clusterer.granularity.parameter
    value = entry.clusterer.flat_values()[name]
    is_known = value == entry.clusterer.declared(name).default or f"{name}=" in entry.name
    return "" if is_known else f" It needs clusterer.{name}={value}."


def _dissent(ranking: Ranking) -> Iterator[str]:
    """Say so if the next score would advise other clusters. Against the labels, no score of fit has a say."""
    group, first, name = ranking.groups[0], ranking.winner, second_score(ranking)
    if first is None or name is None or group.criterion.declared.evidence == "labels":
        return
    other = Criterion.named(name)
    means = {entry: mean for entry in (first, *group.contenders) if (mean := entry.mean(name)) is not None}
    rival = max(means, key=lambda entry: other.sign * means[entry], default=first)
    if first in means and rival not in group.level and other.matters(means[rival], means[first]):
        clusters = counted(clusters_in(chosen_run(rival, group.criterion)), "clusters")
        yield (
            f"The scores disagree: {other.words} prefers {rival.name}, with {clusters} ({shown(means[rival])} against "
            f"{shown(means[first])}). {other.declared.caveat}"
        ).strip()


def _flagged(group: Group) -> Iterator[str]:
    for flag, why in group.ranked[0].flags.items():
        is_harmless = flag in DEGENERATE and not group.is_degenerate
        excuse = f"{why.removesuffix('.')}, but {group.criterion.words} gives no credit for that."
        yield excuse if is_harmless else f"Flagged: {why}"


def _second_opinion(group: Group) -> str:
    first, criterion = group.ranked[0], group.criterion
    text = f"The leaderboard ranks by {criterion.words}, and puts {first.name} first ({shown(group.score(first))})"
    text += f", level with {_names(group.close)}." if group.close else "."
    text += " That is no better than chance." if group.is_chance else ""
    return " ".join([text, *_confirmation(group), *_flagged(group), criterion.declared.caveat]).strip()


def _confirmation(group: Group) -> Iterator[str]:
    """Give the winner's score on the part of a split that did not choose it."""
    first, criterion = group.ranked[0], group.criterion
    name = criterion.declared.confirmed_by
    if name is None or not all(name in run.metrics for entry in group.ranked for run in entry.runs):
        return
    words = Criterion.named(name).words
    text = f"{first.name} was chosen by {criterion.words} alone. Its {words} is {shown(first.mean(name) or 0)}"
    if len(first.runs) == 1 or not group.contenders:
        yield f"{text}."
        return
    # What one split holds out, the others train on, so only a choice made within a split is blind.
    splits = zip(*(entry.runs for entry in (first, *group.contenders)), strict=True)
    blind = fmean(
        max(runs, key=lambda run: criterion.sign * run.metrics[criterion.name]).metrics[name] for runs in splits
    )
    yield f"{text}. The splits overlap, so report {shown(blind)}: the mean when each split chooses its own winner."


def _margin(group: Group) -> Iterator[str]:
    """Say how sure the first place is."""
    first, behind = group.ranked[0], group.behind
    if not group.contenders or group.is_chance or group.is_degenerate:
        return
    scored = f"{first.name} scores {shown(group.score(first))}"
    if group.close:
        why = "the gap is too small to matter" if group.close == group.level else "the gap is within the seeds' noise"
        if all(group.score(entry) == group.score(first) for entry in group.close):
            why = "the scores are equal"
        ahead = f" It is clearly ahead of {behind[0].name} ({shown(group.score(behind[0]))})." if behind else ""
        yield f"{scored}, and does not clearly differ from {_names(group.close)}: {why}.{ahead}"
        return
    second = group.contenders[0]
    text = f"{scored}, against {shown(group.score(second))} for {second.name}."
    if second in behind:
        is_split = group.criterion.declared.split
        yield f"{text} {'The gap holds across the splits.' if is_split else 'The gap is not due to the seed.'}"
    else:
        yield f"{text} One seed cannot show whether that gap is noise: add {MORE_SEEDS}."


def _outscoring(group: Group) -> list[Entry]:
    sign, first = group.criterion.sign, group.ranked[0]
    return [entry for entry in group.ranked if sign * group.score(entry) > sign * group.score(first)]


def _set_aside(group: Group) -> Iterator[str]:
    objections = group.criterion.objections
    if aside := _outscoring(group) or [entry for entry in group.ranked if group.is_set_aside(entry)]:
        why = next(why for flag, why in objections(aside[0]).items() if flag not in objections(group.ranked[0]))
        despite = ", despite a better score" if _outscoring(group) else ""
        example = f"In {aside[0].name}, {why[0].lower()}{why[1:]}" if len(aside) > 1 else why
        yield f"Set aside{despite}: {_names(aside)}. {example}"


def _missed(ranking: Ranking) -> Iterator[str]:
    """Say which methods did not make the number of clusters that all were asked for."""
    aims = {entry.params["match_k"] for entry in ranking.entries} - {None}
    if len(aims) == 1:
        (k,) = aims
        made = {entry: clusters_in(chosen_run(entry, ranking.criterion)) for entry in ranking.entries}
        missed = [f"{entry.name} ({n:,})" for entry, n in made.items() if n != k and entry.params["match_k"]]
        free = [f"{entry.name} ({n:,})" for entry, n in made.items() if not entry.params["match_k"]]
        text = f"The methods were asked for {counted(k, 'clusters')}"
        text += " (match_k=N for another number, match_k=null for their own)."
        text += f" Could not reach it: {listing(missed, 5)}." if missed else ""
        yield text + (f" Not steered: {listing(free)}." if free else "")


def _caveat(ranking: Ranking) -> Iterator[str]:
    assert ranking.criterion is not None
    if caveat := ranking.criterion.declared.caveat:
        yield f"{caveat} {_mend(ranking) if len(ranking.groups) == 1 else ''}".strip()


def _mend(ranking: Ranking) -> str:
    """Say what would give a fairer ranking."""
    run = ranking.entries[0].runs[0]
    if all(has_terms(entry.runs[0]) for entry in ranking.entries):
        if reason := run.record.missing.get("holdout"):
            return f"There is no held-out gain: {reason.removesuffix('.')}."
        return "Add holdout=0.2 to rank them on unseen documents."
    if "labelled_nodes" in run.record.counts:
        return ""
    return "If you know the groups of some nodes, add dataset.labels=FILE to rank by those."


def _no_single_winner(ranking: Ranking) -> str:
    criterion = ranking.criterion
    assert criterion is not None
    scopes = [criterion.scope(group.ranked[0].runs[0]) for group in ranking.groups]
    parted = {key for key in scopes[0] if len({repr(scope.get(key)) for scope in scopes}) > 1}
    if parted == {"dataset"}:
        return "These runs are on different data, so they cannot be ranked against each other."
    text, declared = f"There is no single best run: {criterion.words} cannot rank", criterion.declared
    if declared.split and all(declared.split in key for key in parted):
        return f"{text} different splits against each other."
    if declared.evidence == "unseen":
        return f"{text} different corpora or vocabularies against each other."
    if parted == {"clusters"}:
        return f"{text} runs with different numbers of clusters. {_mend(ranking) or 'Add match_k=N.'}"
    return f"{text} runs with different {'graphs' if declared.depends_on_graph else 'nodes'}. {_mend(ranking)}".strip()


def _winners(ranking: Ranking) -> Iterator[str]:
    contested = [group for group in ranking.groups if len(group.ranked) > 1]
    for group in contested[:NAMED_GROUPS]:
        first = group.ranked[0]
        flags = f", flagged {', '.join(first.flags)}" if first.flags else ""
        level = f", level with {listing([_within(group, entry) for entry in group.close])}" if group.close else ""
        score = f"{group.criterion.words} {shown(group.score(first))}{flags}"
        if (name := group.criterion.declared.confirmed_by) and (confirming := first.mean(name)) is not None:
            score += f", {Criterion.named(name).words} {shown(confirming)}"
        score += ", no better than chance" if group.is_chance else ""
        yield f"With {group.name}, {_within(group, first)} ranks first ({score}){level}."


def _within(group: Group, entry: Entry) -> str:
    """Return an entry's name less the words that name its group."""
    return " ".join(word for word in entry.name.split() if word not in group.name.split()) or entry.name


def _failures(ranking: Ranking) -> Iterator[str]:
    """Say what failed and why, and on how many splits the rest are compared."""

    def named(entry: Entry) -> str:
        seeds = listing([str(run.params["seed"]) for run in entry.failed])
        return f"{entry.name} (seed {seeds})" if entry.runs else entry.name

    failing = grouped((entry for entry in ranking.in_order if entry.failed), lambda entry: entry.failed[0].record.error)
    for entries in failing[:NAMED_ERRORS]:
        error = (entries[0].failed[0].record.error or "").partition("\n")[0]
        yield f"Failed: {listing(list(dict.fromkeys(map(named, entries))))}. {error}".strip()
    if rest := [entry for entries in failing[NAMED_ERRORS:] for entry in entries]:
        yield f"Also failed: {_names(rest)}."
    for group in ranking.groups[:NAMED_GROUPS]:
        if group.criterion.declared.split and any(entry.failed for entry in group.ranked):
            where = f"With {group.name}, the" if group.name else "The"
            yield f"{where} ranks rest on the {counted(len(group.ranked[0].runs), 'splits')} that all rows finished."


def _unranked(ranking: Ranking) -> Iterator[str]:
    if (criterion := ranking.criterion) is None:
        return
    if partial := [entry for entry in ranking.unranked if entry.by_seed(criterion.name)]:
        yield f"Not ranked, for sharing too few splits with the others: {_names(partial)}."
    if unscored := [entry for entry in ranking.unranked if entry.runs and entry not in partial]:
        reason = unscored[0].runs[0].record.missing.get(criterion.declared.split or criterion.name)
        because = f" ({reason.removesuffix('.')})" if reason else ""
        yield f"Not ranked, for want of a {criterion.words} score: {_names(unscored)}{because}."
