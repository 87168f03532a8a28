"""The hierarchy, the humanoid's lists, its level of articulation, its size and its symmetry."""

from collections.abc import Iterator

import numpy as np

from formats.x3d.check.findings import Finding, Subject, error, some, warning
from formats.x3d.figure.rest_pose import PLAUSIBLE_HEIGHTS_M, height_of, unit_m, upright_turn
from formats.x3d.figure.strays import doubly_placed
from humanoid.joints import JOINTS, LIMB_BONES, SEGMENT_NAMES, SEGMENTS, STANDARD_HEIGHT_M, ancestors, opposite

# Shares of the height. The standard's own centres differ between the sides by up to 1.5% of it.
_MAX_ASYMMETRY = 0.03
_LENGTH_FACTOR = 2.0  # A limb's bone this many times longer or shorter than usual is a slip.


def check_hierarchy(subject: Subject) -> Iterator[Finding]:
    if not subject.joints:
        yield error(subject.humanoid, "hierarchy", "The humanoid has no joints.", "Put humanoid_root in its skeleton.")
    if not (subject.joints and subject.is_human):
        return
    if "humanoid_root" not in subject.standard:
        message = f"There is no humanoid_root. The first joint is {subject.joints[0].name or 'unnamed'}."
        yield error(subject.joints[0], "hierarchy", message, "Rename it, or put humanoid_root above it.")
    names = {joint: name for name, joint in subject.standard.items()}
    for joint, found, wanted in subject.rest.misplaced(subject.standard):
        # Published figures hang the spine and the collarbones either way.
        is_usual = (
            found and wanted and (names[found], names[wanted]) in (("sacroiliac", "humanoid_root"), ("vc7", "vt1"))
        )
        message = f"{joint.name} hangs from {found.name if found else 'no joint'}."
        cure = f"Move it into {wanted.name}." if wanted else "Make it the top of the skeleton."
        yield (warning if is_usual else error)(joint, "hierarchy", message, cure)
    for joint, name in names.items():
        for segment in joint.held("children"):
            if segment.kind != "HAnimSegment" or segment.name not in SEGMENT_NAMES:
                continue
            home = SEGMENTS[SEGMENT_NAMES[segment.name]].name
            if home != name:
                message = f"The segment {segment.name} is in {joint.name}, but belongs to {home}."
                report = error if home in subject.standard else warning
                yield report(segment, "hierarchy", message, f"Move it, or rename it {JOINTS[name].segment}.")


def check_lists(subject: Subject) -> Iterator[Finding]:
    humanoid = subject.humanoid
    for field, parts in ("joints", subject.joints), ("segments", subject.segments), ("sites", subject.sites):
        listed = humanoid.held(field)
        known, there = {*listed, *humanoid.held("viewpoints")}, {*parts, *humanoid.held("viewpoints")}
        # An empty list is the field's default, and harms only a motion.
        report = error if field == "joints" and (listed or humanoid.held("motions")) else warning
        if missing := [part.name for part in parts if part not in known]:
            cure = f'Add a USE of each to the humanoid, with containerField="{field}".'
            yield report(humanoid, f"{field}-list", f"The {field} list lacks {some(missing)}.", cure)
        for stray in (part for part in listed if part not in there):
            message = f"{stray.name or stray.kind} is in the {field} list, but is not one of the skeleton's {field}."
            yield report(stray, f"{field}-list", message, "List only USEs of nodes in the skeleton.")


def check_limits(subject: Subject) -> Iterator[Finding]:
    for joint in subject.joints:
        low, high, stiffness = (joint.numbers(name) for name in ("llimit", "ulimit", "stiffness"))
        if {len(low), len(high), len(stiffness)} - {0, 3}:
            message = f"The llimit, ulimit or stiffness of {joint.name} is not three numbers."
            yield error(joint, "limits", message, "Give one for each of X, Y and Z, or none.")
        elif len(low) and len(high) and (low > high).any():
            yield warning(joint, "limits", f"The llimit of {joint.name} is above its ulimit.", "Swap them.")
        if ((stiffness < 0) | (stiffness > 1)).any():
            yield error(joint, "limits", f"The stiffness of {joint.name} is out of range.", "Give 0 to 1.")


def check_placement(subject: Subject) -> Iterator[Finding]:
    for transform, joint in doubly_placed(subject.joints):
        message = f"{transform.label or 'A Transform'} moves shapes that are already at {joint.name} by its center."
        yield warning(transform, "placement", message, "Remove its translation.")


def loa_reached(subject: Subject) -> tuple[int | None, list[str]]:
    """The highest level whose joints are all there, and the joints that the next one needs."""
    for loa in range(5):
        if lacking := [name for name, joint in JOINTS.items() if joint.loa == loa and name not in subject.standard]:
            return (loa - 1 if loa else None), lacking
    return 4, []


def check_loa(subject: Subject) -> Iterator[Finding]:
    claimed, (reached, lacking) = subject.humanoid.vector("loa", (-1,))[0], loa_reached(subject)
    if claimed not in range(-1, 5):
        yield error(subject.humanoid, "loa", f"There is no LOA {claimed:g}.", "Give 0 to 4, or -1 for none.")
    elif subject.is_human and claimed > (-1 if reached is None else reached):
        message = f"It claims LOA {claimed:g}, but lacks {some(lacking)}."
        yield warning(subject.humanoid, "loa", message, "Add the joints, or lower loa.")


def check_proportions(subject: Subject) -> Iterator[Finding]:
    centers = {name: subject.rest.center(joint) for name, joint in subject.standard.items()}
    if not subject.is_human or not (height := height_of(centers)):
        return
    if not PLAUSIBLE_HEIGHTS_M[0] <= height <= PLAUSIBLE_HEIGHTS_M[1]:
        cure = f"Lengths are metres: scale the humanoid by {unit_m(height):.4g}."
        yield warning(subject.humanoid, "size", f"Its bones make it about {height:.3g} m tall.", cure)
    turn = upright_turn(centers)
    if not np.allclose(turn, np.eye(3)):
        cure = "Build it with +Y up, facing +Z, with its left at +X. Are the sides swapped?"
        yield warning(subject.humanoid, "axes", "It does not stand as the standard's default pose does.", cure)
    for start, end in LIMB_BONES.items():
        if start in centers and end in centers:
            usual = (
                np.linalg.norm(np.subtract(JOINTS[start].center_m, JOINTS[end].center_m)) * height / STANDARD_HEIGHT_M
            )
            if not 1 / _LENGTH_FACTOR < (factor := subject.length(start, end) / usual) < _LENGTH_FACTOR:
                message = f"From {start} to {end} is {factor:.2g} times the usual length."
                yield warning(subject.standard[end], "size", message, "Give centres in the humanoid's space.")
    pairs = {
        name: (turn @ centers[name], turn @ centers[opposite(name)])
        for name in JOINTS
        if name[:2] == "l_" and {name, opposite(name)} <= centers.keys()
    }
    middle = np.median([left[0] + right[0] for left, right in pairs.values()] or [0.0])
    gaps = {
        name: float(np.linalg.norm(left - right * (-1, 1, 1) - (middle, 0, 0))) for name, (left, right) in pairs.items()
    }
    uneven = {name for name, gap in gaps.items() if gap > _MAX_ASYMMETRY * height}
    for name in gaps:
        if name in uneven and uneven.isdisjoint(ancestors(name)):
            left, right = subject.standard[name], subject.standard[opposite(name)]
            message = f"{left.name} is {gaps[name]:.3g} m from the mirror image of {right.name}, at line {right.line}."
            yield warning(left, "asymmetry", message, "Correct the centre of one, unless this is meant.")
