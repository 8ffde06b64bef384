"""The tree of elements: its limits, and how an element in it is named."""

from typing import Any

from pixelwright.errors import InvalidArguments

MAX_TOP_LEVEL = 50
MAX_ELEMENTS = 500
MAX_NESTING = 8

# An element's index at the top level, and then among the children of each container.
TreePath = tuple[int, ...]


def dotted(path: TreePath) -> str:
    """As the layout reports it: `0.2.1`."""
    return ".".join(map(str, path))


def field_of(path: TreePath) -> str:
    """As an error names it: `elements.0.children.2`."""
    return "elements." + ".children.".join(map(str, path))


def check_place(path: TreePath, count: int) -> None:
    """Refuse the element at `path`, the scene's `count`th, if it is past a limit."""
    if count > MAX_ELEMENTS:
        raise InvalidArguments(
            f"{field_of(path)}: the scene has more than {MAX_ELEMENTS} elements in all.",
            hint='Shorten a list, as in "each": "{{ trains[:4] }}". A heatmap or a bitmap draws '
            "many cells as one element.",
        )
    if len(path) > MAX_NESTING + 1:
        raise InvalidArguments(
            f"{field_of(path)}: it is inside more than {MAX_NESTING} containers.",
            hint="Flatten the tree: a grid takes the place of a column of rows.",
        )


def check_tree(elements: Any) -> None:
    """Refuse a tree past its limits, before or after validation, without reading all of it."""
    count = 0

    def visit(listed: Any, parent: TreePath) -> None:
        nonlocal count
        for index, element in enumerate(listed if isinstance(listed, list) else ()):
            count += 1
            check_place((*parent, index), count)
            fields = element if isinstance(element, dict) else getattr(element, "__dict__", {})
            if children := fields.get("children"):
                visit(children, (*parent, index))

    # A longer list has a limit of its own to be told of.
    if isinstance(elements, list) and len(elements) <= MAX_TOP_LEVEL:
        visit(elements, ())
