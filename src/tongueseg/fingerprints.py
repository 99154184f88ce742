"""Hashes of the code that a stage runs, so that an upgrade reruns only what it changed."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tongueseg.files import digest

PACKAGE = Path(__file__).parent
STAGES = ("prepare", "split", "pretrain", "finetune", "evaluate", "export", "register")


@cache
def code_fingerprint(stage: str) -> str:
    """Covers the stage's module and all of the package that it imports. Comments do not count."""
    code: dict[str, str] = {}
    waiting = [f"stages.{stage}"]
    while waiting:
        module = waiting.pop()
        path = PACKAGE.joinpath(*module.split(".")).with_suffix(".py")
        # Other stages only fetch models through the registry, and those are hashed themselves.
        aside = module == "progress" or (module.startswith("registry.") and stage != "register")
        if module in code or aside or not path.is_file():
            continue
        tree = ast.parse(path.read_bytes())
        template = path.with_suffix(".html")
        code[module] = ast.unparse(tree) + (
            template.read_text("utf-8") if template.exists() else ""
        )
        waiting.extend(imported(tree))
    return digest(code)


def imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tongueseg"):
            for name in (str(node.module), *(f"{node.module}.{each.name}" for each in node.names)):
                yield name.removeprefix("tongueseg.")
