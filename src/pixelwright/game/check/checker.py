"""Every check, over every file of a game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pixelwright.game.check import arguments, clearing, flow, imports, keys, names, ranges, strings
from pixelwright.game.check.anti_patterns import AntiPatterns
from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.assets import AssetFiles
from pixelwright.game.check.budget import Budget
from pixelwright.game.check.categories import Category, Mistake, Severity
from pixelwright.game.check.old_meanings import old_meanings
from pixelwright.game.check.project import Project
from pixelwright.game.check.resolver import Resolver
from pixelwright.game.check.stubs import PyxelApi, installed_api
from pixelwright.game.contract.results import invalid
from pixelwright.game.process.launch import Launch, find_entry, unpack_app

MAX_ISSUES = 5000
_PLACES_NAMED = 8
_FILE_CHECKS = (
    imports.missing_imports,
    names.unknown_names,
    names.unbound_names,
    names.misused_names,
    names.assigned_variables,
    flow.unreachable,
    arguments.wrong_arguments,
    arguments.wrong_callbacks,
    strings.bad_sounds,
    strings.bad_mml,
    strings.bad_rows,
    strings.missing_glyphs,
    keys.misused_keys,
)


@dataclass(frozen=True)
class SourceIssue:
    severity: Severity
    line: int
    col: int | None
    category: str
    message: str
    path: Path


@dataclass(frozen=True)
class Review:
    # File by file, the script first, and in each by line.
    issues: Sequence[SourceIssue]
    files: int
    # Whether the game has more files than are followed.
    cut_short: bool
    # The issues beyond `MAX_ISSUES`.
    left_out: int


def review_game(
    script: Path, roots: Sequence[Path], budget: Budget, scratch: Path | None = None
) -> Review:
    """A file, a package's folder or a .pyxapp, which is unpacked below `scratch`.

    Raises `GameFailure` if it cannot be read, and `OverBudget`.
    """
    try:
        if not Launch(script).is_app:
            return review_script(find_entry(script).file, roots, budget=budget)
        with TemporaryDirectory(prefix="pixelwright-", dir=scratch) as name:
            folder = Path(name)
            entry = unpack_app(script, folder, budget.check_time)
            review = review_script(entry.file, [folder], budget=budget)
    except OSError as error:
        raise invalid(f"Cannot read {error.filename}: {error.strerror}.", path=script) from None
    issues = [replace(each, path=script / each.path.relative_to(folder)) for each in review.issues]
    return replace(review, issues=issues)


def review_script(
    script: Path,
    roots: Sequence[Path] = (),
    api: PyxelApi | None = None,
    budget: Budget | None = None,
) -> Review:
    project = Project(script, roots, budget or Budget())
    resolver = Resolver(project, api or installed_api())
    views = {path: ApiCalls(source, resolver) for path, source in project.sources.items()}
    issues = [_syntax_issue(path, error) for path, error in project.broken.items()]
    if script in views:
        issues += [_issue(view, finding) for view, finding in _findings(views, views[script])]
    issues = sorted(
        set(issues), key=lambda i: (i.path != script, i.path, i.line, i.col or 0, i.message)
    )
    issues = _group_deprecations(issues)
    kept = set(sorted(issues, key=lambda issue: issue.severity != "error")[:MAX_ISSUES])
    return Review(
        [issue for issue in issues if issue in kept],
        len(project.sources) + len(project.broken),
        project.cut_short,
        len(issues) - len(kept),
    )


def _group_deprecations(issues: list[SourceIssue]) -> list[SourceIssue]:
    """The first use of each deprecated name stands for all."""
    groups: dict[object, list[SourceIssue]] = {}
    for issue in issues:
        key = issue.message if issue.category == Category.DEPRECATED.label else issue
        groups.setdefault(key, []).append(issue)
    return [_standing_for(*group) for group in groups.values()]


def _standing_for(first: SourceIssue, *others: SourceIssue) -> SourceIssue:
    if not others:
        return first
    places = [
        f"line {each.line}" if each.path == first.path else f"{each.path.name}:{each.line}"
        for each in others
    ]
    places = list(dict.fromkeys(places))
    named = ", ".join(places[:_PLACES_NAMED]) + (", …" if places[_PLACES_NAMED:] else "")
    return replace(first, message=f"{first.message} Used {len(others) + 1} times; also at {named}.")


def _findings(views: flow.Views, script: ApiCalls) -> Iterator[tuple[ApiCalls, Mistake]]:
    assets, anti_patterns = AssetFiles(list(views.values())), AntiPatterns(views)
    resized = ranges.resized_banks(list(views.values()))
    if assets.bring_a_palette():
        resized.add("colors")
    for view in views.values():
        found = [finding for check in _FILE_CHECKS for finding in check(view)]
        found += [
            *ranges.out_of_range(view, resized),
            *assets.missing(view),
            *assets.unopenable(view),
            *anti_patterns.find(view),
        ]
        yield from ((view, finding) for finding in found)
    yield from flow.init_order(views, script)
    yield from clearing.uncleared_screen(views)
    yield from old_meanings(views)


def _issue(view: ApiCalls, finding: Mistake) -> SourceIssue:
    node, category = finding.node, finding.category
    severity = finding.severity or category.severity
    return SourceIssue(
        severity, node.lineno, node.col_offset, category.label, finding.message, view.source.path
    )


def _syntax_issue(path: Path, error: SyntaxError) -> SourceIssue:
    message = f"{error.msg}."
    if "codec can't decode" in message or "Non-UTF-8" in message:
        message = "The file is not UTF-8 and names no other encoding. Save it as UTF-8."
    column = error.offset if error.offset and error.offset > 0 else None
    return SourceIssue("error", error.lineno or 1, column, Category.SYNTAX.label, message, path)
