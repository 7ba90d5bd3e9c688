"""The kernels of one round: square the matrix, then prune and inflate each column.

Sums are taken in fixed point. Integer addition gives the same result in any order, so a column does not depend on
how it was computed or on how nodes are numbered, and nodes that the graph treats alike get exactly equal flows.
"""

import math
from typing import NamedTuple

import numpy as np

from clustrum_plugins.numerics import kernel, lowest_lane, prefetch
from clustrum_plugins.papers.subject_codes.mcl.flow import Flow
from clustrum_plugins.papers.subject_codes.mcl.lanes import LANES, add_rounded, lanes_at_least

LARGEST_SUM = 2**30
NEVER = 2**31 - 1  # a floor that no sum reaches
NEGLIGIBLE = 1e-12  # as a share of a column's largest entry; far below what a sum can resolve

# These kernels allocate nothing. Without reference counts, threads do not contend for those of the arrays they share.
step = kernel(_nrt=False)
inner_step = kernel(inner=True, _nrt=False)


class Rules(NamedTuple):
    """How columns are pruned and inflated."""

    inflation: float
    cutoff: float
    select: int
    recover: int
    recover_below: float
    longest: int  # no column grows past this, however many entries tie at a cut


class Outcome(NamedTuple):
    """What a round finds out about each column."""

    lengths: np.ndarray
    chaos: np.ndarray
    lost: np.ndarray


class Workspace(NamedTuple):
    """One thread's scratch arrays. Sums and slots are all zero between blocks."""

    sums: np.ndarray  # one column of the square
    spare: np.ndarray
    block_sums: np.ndarray  # LANES columns of the square, side by side
    slots: np.ndarray  # for each node, its row of block_weights, or 0
    sources: np.ndarray  # the node of each slot
    block_weights: np.ndarray
    scales: np.ndarray  # for each lane, the integer that stands for a flow of 1
    floors: np.ndarray
    counts: np.ndarray
    found_rows: np.ndarray  # for each lane, the entries that reach its floor
    found_sums: np.ndarray
    rows: np.ndarray  # finished columns, end to end
    values: np.ndarray


@step
def advance(flow: Flow, columns: np.ndarray, rules: Rules, work: Workspace, outcome: Outcome) -> tuple[int, int]:
    """Compute the next state of `columns` until the workspace is full. Return the columns and entries written."""
    done, end = 0, np.int64(0)  # for a plain 0, Numba would compile `_finish` a second time
    while done < len(columns) and end + LANES * rules.longest < len(work.rows):
        block = columns[done : done + LANES]
        for lane in range(len(block)):
            work.scales[lane] = _scale(flow, block[lane])
        together = _expand_together(flow, block, rules, work)
        for lane in range(len(block)):
            if not together:
                _expand_alone(flow, block[lane], lane, rules, work)
            end = np.int64(_finish(block[lane], lane, int(end), rules, work, outcome))
        done += len(block)
    return done, int(end)


@inner_step
def _column(flow: Flow, node: int) -> tuple[np.ndarray, np.ndarray]:
    start = flow.starts[node]
    stop = start + flow.lengths[node]
    return flow.rows[start:stop], flow.values[start:stop]


@inner_step
def _fetch(flow: Flow, node: int) -> None:
    """Start loading a column that is needed soon. On a large graph, waiting for memory would take half the time."""
    start = flow.starts[node]
    for entry in range(start, start + min(flow.lengths[node], 256), LANES):
        prefetch(flow.rows, entry)
        prefetch(flow.values, entry)


@inner_step
def _scale(flow: Flow, node: int) -> float:
    """The largest power of two by which this column of the square can be multiplied without overflow."""
    sources, weights = _column(flow, node)
    bound = 0.0
    for entry in range(len(sources)):
        bound += weights[entry] * flow.peaks[sources[entry]]
    scale = float(LARGEST_SUM)
    while scale * bound < 0.7 * LARGEST_SUM:
        scale *= 2
    return scale


@inner_step
def _expand_alone(flow: Flow, node: int, lane: int, rules: Rules, work: Workspace) -> None:
    """Find one column of the square, at a cost that follows the entries it touches and not the graph's size."""
    sums, n_terms = work.sums, 0
    sources, weights = _column(flow, node)
    for source in range(len(sources)):
        weight = np.float32(weights[source] * work.scales[lane])
        rows, values = _column(flow, sources[source])
        _fetch(flow, sources[min(source + 2, len(sources) - 1)])
        for entry in range(len(rows)):
            sums[rows[entry]] += np.int32(weight * values[entry] + np.float32(0.5))
        n_terms += len(rows)
    if 24 * n_terms < len(sums):
        _collect_touched(flow, sources, lane, work)
    else:
        _collect_all(lane, rules, work)


@inner_step
def _collect_touched(flow: Flow, sources: np.ndarray, lane: int, work: Workspace) -> None:
    """Move a column's sums to its lane by visiting its terms again."""
    sums, found_rows, found_sums, n_terms = work.sums, work.found_rows[lane], work.found_sums[lane], np.uint64(0)
    for source in range(len(sources)):
        rows, _ = _column(flow, sources[source])
        for entry in range(len(rows)):
            row = rows[entry]
            found_rows[n_terms], found_sums[n_terms], sums[row] = row, sums[row], 0
            n_terms += np.uint64(1)
    count = np.uint64(0)
    for term in range(np.int64(n_terms)):  # a row that was met again has left a zero
        row, total = found_rows[term], found_sums[term]
        found_rows[count], found_sums[count] = row, total
        count += np.uint64(total > 0)
    work.counts[lane] = count


@inner_step
def _collect_all(lane: int, rules: Rules, work: Workspace) -> None:
    """Move a column's larger sums to its lane by scanning all rows, LANES at a time."""
    sums, floors, found_rows, found_sums = work.sums, work.floors, work.found_rows[lane], work.found_sums[lane]
    floor = _first_floor(lane, rules, work)
    while floor != NEVER:
        for other in range(LANES):
            floors[other] = floor
        count = np.uint64(0)
        for group in range(len(sums) // LANES):
            reached = lanes_at_least(sums, group, floors)
            while reached:
                row = np.uint64(group * LANES + lowest_lane(reached))
                reached &= reached - 1
                found_rows[count], found_sums[count] = row, sums[row]
                count += np.uint64(1)
        work.counts[lane] = count
        floor = _next_floor(floor, lane, rules, work)
    for entry in range(len(sums)):
        sums[entry] = 0


@inner_step
def _expand_together(flow: Flow, block: np.ndarray, rules: Rules, work: Workspace) -> bool:
    """Find a block of columns of the square at once, if they share enough sources for that to be faster."""
    n_slots, cost_alone, cost_together = 0, 0, len(work.sums)
    for lane in range(len(block)):
        sources, weights = _column(flow, block[lane])
        for entry in range(len(sources)):
            source = sources[entry]
            cost_alone += flow.lengths[source]
            if work.slots[source] == 0:
                n_slots += 1
                work.slots[source], work.sources[n_slots] = n_slots, source
                cost_together += flow.lengths[source]
                for other in range(LANES):
                    work.block_weights[n_slots, other] = 0
            work.block_weights[work.slots[source], lane] = weights[entry] * work.scales[lane]
    for slot in range(1, n_slots + 1):
        work.slots[work.sources[slot]] = 0
    # A vector step costs 1.5 scalar ones, and up to 8 once the block's sums have outgrown the processor's cache.
    if cost_together * min(1.5 + len(work.sums) / 10_000, 8.0) > cost_alone:
        return False

    sums, block_weights = work.block_sums, work.block_weights
    for slot in range(1, n_slots + 1):
        rows, values = _column(flow, work.sources[slot])
        _fetch(flow, work.sources[min(slot + 2, n_slots)])
        for entry in range(len(rows)):
            add_rounded(sums, rows[entry], block_weights, slot, values[entry])
    _collect_lanes(len(block), rules, work)
    for row in range(len(sums)):
        for lane in range(LANES):
            sums[row, lane] = 0
    return True


@inner_step
def _collect_lanes(n_lanes: int, rules: Rules, work: Workspace) -> None:
    sums, floors, counts = work.block_sums, work.floors, work.counts
    for lane in range(LANES):
        floors[lane] = _first_floor(lane, rules, work) if lane < n_lanes else NEVER
    searching = True
    while searching:
        for lane in range(n_lanes):
            if floors[lane] != NEVER:
                counts[lane] = 0
        for row in range(len(sums)):
            reached = lanes_at_least(sums, row, floors)
            while reached:
                hit = np.uint64(lowest_lane(reached))
                reached &= reached - 1
                place = np.uint64(counts[hit])
                work.found_rows[hit, place], work.found_sums[hit, place] = row, sums[row, hit]
                counts[hit] += 1
        searching = False
        for lane in range(n_lanes):
            if floors[lane] != NEVER:
                floors[lane] = _next_floor(floors[lane], lane, rules, work)
                searching |= floors[lane] != NEVER


@inner_step
def _first_floor(lane: int, rules: Rules, work: Workspace) -> int:
    return math.ceil(min(rules.cutoff * work.scales[lane], NEVER - 1.0))


@inner_step
def _next_floor(floor: int, lane: int, rules: Rules, work: Workspace) -> int:
    """Lower the floor while a column has to recover entries and has not found enough. NEVER ends the search."""
    count = work.counts[lane]
    if floor == 1 or count >= max(rules.recover, 1):
        return NEVER
    if count and floor == _first_floor(lane, rules, work):
        _, mass = _at_least(work.found_sums[lane, :count], floor)
        if mass >= rules.recover_below * work.scales[lane]:
            return NEVER
    return max(floor // 4, 1)


@inner_step
def _at_least(sums: np.ndarray, floor: int) -> tuple[int, int]:
    count, mass = 0, 0
    for entry in range(len(sums)):
        reached = sums[entry] >= np.int32(floor)
        count += reached
        mass += sums[entry] * reached
    return count, mass


@inner_step
def _cut(sums: np.ndarray, wanted: int) -> int:
    """A floor that the `wanted` largest sums reach, with those tied to them. Bisection vectorises; sorting does not."""
    low, high = NEVER, 0
    for entry in range(len(sums)):
        low, high = min(low, sums[entry]), max(high, sums[entry] + 1)
    middle = low + 1  # around a hub most sums tie for the lowest, and one step finds that
    while len(sums) > wanted and high - low > 1:
        count = np.int32(0)
        for entry in range(len(sums)):
            count = np.int32(count + (sums[entry] >= np.int32(middle)))
        if count == wanted:
            return middle
        low, high = (middle, high) if count > wanted else (low, middle)
        middle = max(int(math.sqrt(low * high)), low + 1)
    return low


@inner_step
def _prune(sums: np.ndarray, lane: int, rules: Rules, work: Workspace) -> int:
    """Return the least sum that stays, by the cutoff, selection and recovery of the `mcl` program."""
    floor, enough = _first_floor(lane, rules, work), rules.recover_below * work.scales[lane]
    count, mass = _at_least(sums, floor)
    if count == 0 or (mass < enough and count < rules.recover):
        return _cut(sums, max(rules.recover, 1))
    if count <= rules.select:
        return floor
    selected = _cut(sums, rules.select)
    count, mass = _at_least(sums, selected)
    return max(floor, _cut(sums, rules.recover)) if mass < enough and count < rules.recover else selected


@inner_step
def _thin_ties(rows: np.ndarray, sums: np.ndarray, floor: int, top: int, rules: Rules, spare: np.ndarray) -> None:
    """Shorten a column in which too many entries tie at the cut, as a hub's neighbours do.

    The lowest-numbered stay, or none if inflation would leave them under 1% of the column.
    """
    room, n_tied = rules.longest // 2, 0
    for entry in range(len(sums)):
        room -= sums[entry] > floor
        if sums[entry] == floor:
            spare[n_tied] = NEVER - 1 - rows[entry]
            n_tied += 1
    matter = room > 0 and room * (floor / top) ** rules.inflation >= 0.01
    last_row = NEVER - 1 - _cut(spare[:n_tied], room) if matter else -1
    for entry in range(len(sums)):
        if sums[entry] == floor and rows[entry] > last_row:
            sums[entry] = 0


@inner_step
def _finish(node: int, lane: int, end: int, rules: Rules, work: Workspace, outcome: Outcome) -> int:
    """Prune and inflate the entries found in a lane, write them from `end` on, and return the new end."""
    rows, sums = work.found_rows[lane, : work.counts[lane]], work.found_sums[lane, : work.counts[lane]]
    top, squares = 0, 0
    for entry in range(len(sums)):
        top, squares = max(top, sums[entry]), squares + (sums[entry] * sums[entry] >> 24)
    floor = _prune(sums, lane, rules, work)
    if len(sums) > rules.longest and _at_least(sums, floor)[0] > rules.longest:
        _thin_ties(rows, sums, floor, top, rules, work.spare)
    count, mass = _at_least(sums, floor)
    scale = work.scales[lane]
    outcome.chaos[node] = (top / scale - squares * 2.0**24 / scale**2) * count
    outcome.lost[node] = 1 - mass / scale

    floor = max(floor, math.ceil(top * NEGLIGIBLE ** (1 / rules.inflation)))
    kept_rows, values, length = work.rows[end:], work.values[end:], np.uint64(0)
    for entry in range(len(sums)):
        kept_rows[length], values[length] = rows[entry], sums[entry]
        length += np.uint64(sums[entry] >= floor)
    _inflate(values[:length], np.float32(top), np.float32(rules.inflation))
    outcome.lengths[node] = length
    return end + len(values[:length])


@inner_step
def _inflate(values: np.ndarray, top: np.float32, inflation: np.float32) -> None:
    for entry in range(len(values)):
        share = values[entry] / top
        if inflation == 2:
            values[entry] = share * share
        elif inflation == 1.5:
            values[entry] = share * np.sqrt(share)
        else:
            values[entry] = share**inflation
    total = np.int64(0)
    for entry in range(len(values)):
        total += np.int64(values[entry] * np.float32(2**36))
    for entry in range(len(values)):
        values[entry] *= np.float32(2**36 / total)
