"""Annotations mean the same on every Python, though from 3.14 they are evaluated late."""

import ast
from pathlib import Path

import gridfate as gf


def shadowed_names(source):
    """The names in a class's annotations that its own body binds, and that would then be found."""
    for kind in ast.walk(ast.parse(source)):
        if not isinstance(kind, ast.ClassDef):
            continue
        bound, annotations = set(), []
        for member in kind.body:
            if isinstance(member, ast.FunctionDef):
                bound.add(member.name)
                arguments = (node for node in ast.walk(member.args) if isinstance(node, ast.arg))
                annotations += [member.returns, *(argument.annotation for argument in arguments)]
            elif isinstance(member, ast.AnnAssign):
                bound.add(member.target.id)
                annotations.append(member.annotation)
            elif isinstance(member, ast.Assign):
                bound |= names_in(member.targets)
        yield from (f"{kind.name}.{name}" for name in sorted(bound & names_in(annotations)))


def names_in(trees):
    nodes = (node for tree in filter(None, trees) for node in ast.walk(tree))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def test_a_shadowed_name_is_found():
    source = """
class Options:
    origin: Annotated[str, places("--from")]
    file: Annotated[str, file("--out")] = ""
    int = 1
    def places(self, count: int) -> list[str]: ...
    def list(self): ...
"""
    found = [name.removeprefix("Options.") for name in shadowed_names(source)]
    assert found == ["file", "int", "list", "places"]


def test_no_class_shadows_a_name_in_its_annotations():
    files = list(Path(gf.__file__).parent.rglob("*.py"))
    assert len(files) > 100
    assert [name for file in files for name in shadowed_names(file.read_text("utf-8"))] == []
