"""Where the nodes of a drawn tree go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence


def centres(
    children: Mapping[int, Sequence[int]], widths: Mapping[int, float], gap: float
) -> dict[int, float]:
    """The x of each node, with the root at 0. `children` is in preorder.

    Subtrees are pushed together until, at some depth, only `gap` is left between them.
    """
    offsets = dict.fromkeys(children, 0.0)
    # For each finished subtree, its left and right edge at each depth, relative to its top node.
    contours: dict[int, list[tuple[float, float]]] = {}
    for node in reversed(list(children)):
        joined: list[tuple[float, float]] = []
        for child in children[node]:
            contour = contours.pop(child)
            overlaps = (
                right - left for (_, right), (left, _) in zip(joined, contour, strict=False)
            )
            shift = offsets[child] = max(overlaps, default=-gap) + gap
            moved = [(left + shift, right + shift) for left, right in contour]
            shared = [(old[0], new[1]) for old, new in zip(joined, moved, strict=False)]
            joined = shared + joined[len(shared) :] + moved[len(shared) :]
        middle = offsets[children[node][-1]] / 2 if children[node] else 0.0
        for child in children[node]:
            offsets[child] -= middle
        below = [(left - middle, right - middle) for left, right in joined]
        contours[node] = [(-widths[node] / 2, widths[node] / 2), *below]
    for node, below_node in children.items():
        for child in below_node:
            offsets[child] += offsets[node]
    return offsets
