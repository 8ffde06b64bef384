"""Every check, over every file of a game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pixelwright.game.check import arguments, flow, keys, names, ranges, strings
from pixelwright.game.check.anti_patterns import AntiPatterns
from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.assets import AssetFiles
from pixelwright.game.check.categories import Category, Mistake, Severity
from pixelwright.game.check.project import Project
from pixelwright.game.check.resolver import Resolver
from pixelwright.game.check.stubs import PyxelApi, installed_api
from pixelwright.game.contract.results import invalid
from pixelwright.game.process.launch import Launch, find_entry, unpack_app

_FILE_CHECKS = (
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


def review_game(script: Path, roots: Sequence[Path] = ()) -> Review:
    """A file, a package's folder or a .pyxapp. Raises `GameFailure` if it cannot be read."""
    try:
        if not Launch(script).is_app:
            return review_script(find_entry(script).file, roots)
        with TemporaryDirectory(prefix="pixelwright-") as name:
            folder = Path(name)
            review = review_script(unpack_app(script, folder).file, [folder])
    except OSError as error:
        raise invalid(f"Cannot read {error.filename}: {error.strerror}.", path=script) from None
    issues = [replace(each, path=script / each.path.relative_to(folder)) for each in review.issues]
    return replace(review, issues=issues)


def review_script(script: Path, roots: Sequence[Path] = (), api: PyxelApi | None = None) -> Review:
    project = Project(script, roots)
    resolver = Resolver(project, api or installed_api())
    views = {path: ApiCalls(source, resolver) for path, source in project.sources.items()}
    issues = [_syntax_issue(path, error) for path, error in project.broken.items()]
    if script in views:
        issues += [_issue(view, finding) for view, finding in _findings(views, views[script])]
    issues = sorted(
        set(issues), key=lambda i: (i.path != script, i.path, i.line, i.col or 0, i.message)
    )
    return Review(issues, len(project.sources) + len(project.broken), project.cut_short)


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
            *anti_patterns.find(view),
        ]
        yield from ((view, finding) for finding in found)
    yield from flow.init_order(views, script)
    yield from flow.uncleared_screen(views)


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
