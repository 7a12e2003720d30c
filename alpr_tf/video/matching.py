"""Which of a frame's readings belongs to which track. Distances are in plate widths."""

from collections import Counter
from collections.abc import Sequence

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.video.motion import centre, shift, width
from alpr_tf.video.tracks import SAME_SPOT, Track
from alpr_tf.video.vote import is_within

_POOR = 0.6
"""A reading under this confidence may be wrong in any way."""
_SAME_PLACE, _CLOSE, _NEARBY, _FAR = 0.7, 1.5, 3.0, 4.0
_FIRST_LEAP = 5.0
"""How far a plate may go after its first frame, which gives no speed."""
_JUST_NOW, _LATELY = 0.5, 1.0
"""Seconds since a track's last reading."""
_ALIKE, _HALF_ALIKE, _SOMEWHAT_ALIKE = 0.3, 0.5, 0.6
"""Shares of two texts that differ."""
_MISREAD_CHARACTERS = 2
_BEFORE_ALL_OTHERS = -1.0


def assign(
    tracks: Sequence[Track], plates: Sequence[Plate], time: float, gap: float
) -> dict[int, Track]:
    """The track of each plate that has one, by the plate's index. The best fits choose first."""
    fits = []
    for t, track in enumerate(tracks):
        is_lost = track.is_lost(time, gap)
        for p, plate in enumerate(plates):
            cost = _cost_if_parked(track, plate) if is_lost else _cost(track, plate, time)
            if cost is not None:
                fits.append((cost, t, p))
    owners: dict[int, Track] = {}
    for _, t, p in sorted(fits):
        if p not in owners and tracks[t] not in owners.values():
            owners[p] = tracks[t]
    return owners


def _cost(track: Track, plate: Plate, time: float) -> float | None:
    """How badly `plate` fits a track that is in view, or None if it is another vehicle's."""
    unseen = time - track.last_seen
    ahead = centre(track.plate) + track.velocity * min(unseen, _LATELY)
    nearest = min(abs(centre(plate) - at) for at in (ahead, centre(track.plate)))
    distance = nearest / max(width(plate), width(track.plate))
    lesser = min(plate.confidence, track.verdict.confidence)
    text, voted = fold(plate.text), fold(track.verdict.text)
    known = {voted}
    if unseen < _JUST_NOW and distance < _CLOSE:
        known.add(fold(track.plate.text))
    if distance > _FAR and all(len(set(text) - set(k)) > _MISREAD_CHARACTERS for k in known):
        return None
    edits = min(edit_distance(text, other) for other in known)
    longer = max(len(text), len(voted))
    unlike = edits / longer
    if lesser < _POOR and distance < _NEARBY:  # A poor view may jumble two rows.
        shared = (Counter(text) & Counter(voted)).total()
        unlike = min(unlike, 1.1 - shared / longer)
    if edits == 0 or (distance < _CLOSE and any(_one_holds_other(text, k) for k in known)):
        same = True
    elif lesser >= SURE:  # Two sure, different texts: a fleet's plates differ by one digit.
        reach = _SAME_PLACE if track.frames > 1 else _FIRST_LEAP
        same = edits <= _MISREAD_CHARACTERS and distance < reach and unseen < _JUST_NOW
    else:
        same = (
            unlike < _ALIKE
            or (unlike < _SOMEWHAT_ALIKE and distance < _NEARBY)
            or (lesser < _POOR and distance < _SAME_PLACE and unseen < _LATELY)
        )
    return 4 * unlike + 0.2 * min(distance, 2) if same else None


def _cost_if_parked(track: Track, plate: Plate) -> float | None:
    """The same for a track that has been out of sight, which only a parked vehicle outlasts."""
    if not track.spot or shift(track.spot.plate, plate) > SAME_SPOT:
        return None
    text, voted = fold(plate.text), fold(track.verdict.text)
    unlike = edit_distance(text, voted) / max(len(text), len(voted))
    is_unsure = min(plate.confidence, track.verdict.confidence) < SURE
    if _one_holds_other(text, voted) or (is_unsure and unlike < _HALF_ALIKE):
        return _BEFORE_ALL_OTHERS + unlike  # Before any track of scraps, read as it came clear.
    return None


def _one_holds_other(a: str, b: str) -> bool:
    return is_within(a, b) or is_within(b, a)
