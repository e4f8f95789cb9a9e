"""A skeleton from the nodes and edges that animal trackers store."""

from collections.abc import Sequence
from dataclasses import replace

from jointwise.data import Skeleton, skeleton_for_names
from jointwise.io.options import ReadOptions


def joined_nodes(nodes: Sequence[str], edges: Sequence[Sequence[int]], options: ReadOptions) -> Skeleton | list[str]:
    """The skeleton of the nodes' names, joined by the edges if they form a tree.

    Beside a given skeleton, only the names count: they say in which order the file has its joints.
    """
    if options.skeleton is not None:
        return list(nodes)
    named = skeleton_for_names(nodes)
    parents = _tree(len(named), edges)
    return named if parents is None else replace(named, parents=parents)


def _tree(count: int, edges: Sequence[Sequence[int]]) -> tuple[int, ...] | None:
    """Each node's parent, from a root that no edge points to; None unless the edges join all nodes without a loop."""
    if len(edges) != count - 1:
        return None
    root = min(set(range(count)) - {target for _, target in edges})
    parents, reached = {root: -1}, [root]
    for node in reached:
        children = {other for edge in edges if node in edge for other in edge} - parents.keys()
        parents |= dict.fromkeys(children, node)
        reached += children
    return tuple(parents[node] for node in range(count)) if parents.keys() == set(range(count)) else None
