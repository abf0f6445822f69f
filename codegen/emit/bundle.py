"""Making generated code standalone, by copying in the parts of `codegen.runtime` that it uses."""

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("codegen.runtime", "derive.standalone")
_TOP_LEVEL = re.compile(r"^(?:def|class|type) (\w+)|^(\w+(?:, \w+)*)(?::[^=\n]+)? = ", re.MULTILINE)
_AMBIGUOUS_NAME = re.compile(r"\b[lIO](?:: float|(?:, \w+)*,?\)? = [a-z])")
"""Linters object to a variable named l, I or O, but `Network(l=1)` must take the name that the user typed."""

type Import = tuple[str, str]
"""A module, and the name taken from it; or the text after `import`, and nothing."""

_COMMON: dict[str, Import] = {
    "torch": ("torch", ""),
    "math": ("math", ""),
    "Tensor": ("torch", "Tensor"),
    "nn": ("torch", "nn"),
    "Any": ("typing", "Any"),
    "Sequence": ("collections.abc", "Sequence"),
    "Mapping": ("collections.abc", "Mapping"),
}


@dataclass(frozen=True)
class _Definition:
    """Compared by value, since two threads may each read a module before either has cached it."""

    text: str
    uses: tuple[str, ...]
    imports: frozenset[Import]


def standalone(header: str, body: str, data: str = "") -> str:
    """A whole file: `header`, imports, the runtime definitions that `body` needs, `body`, and `data`.

    `data` is not searched for names, so it may be long.
    """
    if _AMBIGUOUS_NAME.search(body):
        header = header.rstrip() + "\n\n# ruff: noqa: E741, RUF100"
    opening = header.rstrip() + "\n\n" + _prelude(_needs(body))
    return "\n\n\n".join(part.strip("\n") for part in (opening, body, data) if part) + "\n"


def linked(body: str) -> str:
    """`body` after imports of the runtime definitions that it needs."""
    origins = (_COMMON.get(name) or (homes()[name], name) for name in _needs(body))
    return _import_lines(set(origins)) + "\n" + body


def _needs(body: str) -> frozenset[str]:
    tree = ast.parse(body)
    defined = {name for node in tree.body for name in _defined(node)}
    return frozenset(name for name in _free(tree.body) - defined if name in _COMMON or name in homes())


@cache
def homes() -> dict[str, str]:
    """The runtime module that defines each name."""
    return {
        name: f"{package}.{path.stem}"
        for package in PACKAGES
        for path in sorted(ROOT.joinpath(*package.split(".")).glob("*.py"))
        for match in _TOP_LEVEL.finditer(path.read_text(encoding="utf-8"))
        for name in (match[1] or match[2]).split(", ")
    }


@lru_cache(maxsize=64)
def _prelude(names: frozenset[str]) -> str:
    needed: set[_Definition] = set()
    pending = [name for name in names if name not in _COMMON]
    modules: dict[str, None] = {}
    while pending:
        name = pending.pop()
        if (definition := _module(homes()[name])[name]) not in needed:
            needed.add(definition)
            pending += definition.uses
    for module in sorted({homes()[name] for name in names if name not in _COMMON}):
        _after_its_imports(module, modules, needed)
    ordered = dict.fromkeys(d for module in modules for d in _module(module).values() if d in needed)
    imports = {_COMMON[name] for name in names if name in _COMMON}.union(*(d.imports for d in needed))
    gap = "\n\n\n" if ordered and next(iter(ordered)).text.startswith(("def ", "class ", "@")) else "\n\n"
    return _import_lines(imports) + gap + "\n\n\n".join(definition.text for definition in ordered)


def _after_its_imports(module: str, order: dict[str, None], needed: set[_Definition]) -> None:
    if module not in order:
        used = {homes()[name] for d in _module(module).values() if d in needed for name in d.uses}
        for other in sorted(used - {module}):
            _after_its_imports(other, order, needed)
        order[module] = None


@cache
def _module(dotted: str) -> dict[str, _Definition]:
    text = ROOT.joinpath(*dotted.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    lines, nodes = text.split("\n"), ast.parse(text).body
    imported = [pair for node in nodes for pair in _imports(node)]
    borrowed = {name for name, (module, _) in imported if module.startswith(PACKAGES)}
    local = borrowed | {name for node in nodes for name in _defined(node)}
    definitions: dict[str, _Definition] = {}
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        if names := _defined(node):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            last = following if isinstance(following, ast.Expr) else node  # An attribute's docstring.
            used = _free([node])
            imports = frozenset(origin for name, origin in imported if name in used - borrowed)
            written = "\n".join(lines[first - 1 : last.end_lineno])
            # Python 3.11 has no `type` statement, and a plain assignment means the same to it.
            definition = _Definition(written.removeprefix("type "), tuple(sorted(used & local)), imports)
            definitions |= dict.fromkeys(names, definition)
    return definitions


def _imports(node: ast.stmt) -> list[tuple[str, Import]]:
    if isinstance(node, ast.Import):
        return [(a.asname or a.name.split(".")[0], (ast.unparse(a), "")) for a in node.names]
    if isinstance(node, ast.ImportFrom):
        return [(a.asname or a.name, (node.module or "", ast.unparse(a))) for a in node.names]
    return []


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.TypeAlias):
        return [node.name.id]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]


def _free(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that are read, less those that the function reading them binds."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            names |= _free(ast.iter_child_nodes(node))
            continue
        parts = list(ast.walk(node))
        bound = {part.arg for part in parts if isinstance(part, ast.arg)}
        bound |= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        names |= {part.id for part in parts if isinstance(part, ast.Name)} - bound
    return names


def _import_lines(imports: set[Import]) -> str:
    """Sorted as isort would: the standard library first, and plain imports before `from`."""
    sections = []
    for standard in (True, False):
        chosen = [pair for pair in imports if (re.split(r"[. ]", pair[0])[0] in sys.stdlib_module_names) == standard]
        lines = sorted(f"import {module}" for module, name in chosen if not name)
        for module in sorted({module for module, name in chosen if name}):
            taken = sorted(
                (n for m, n in chosen if m == module and n), key=lambda n: (not n.isupper(), n[0].islower(), n.lower())
            )
            lines.append(f"from {module} import {', '.join(taken)}")
        sections.append("\n".join(lines))
    return "\n\n".join(filter(None, sections))
