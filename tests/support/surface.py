"""Hold the package against what was released. Anything may be added, and nothing taken away."""

import inspect


def missing(names, found):
    return set(names.split()) - set(found)


def assert_columns(found, names):
    """The old columns are all there, in their old order."""
    assert [name for name in found if name in names.split()] == names.split()


def assert_still_called_as(function, call):
    """Each old parameter keeps its kind, place and any default, and each new one is optional."""
    parameters = " ".join(call.partition("(")[2].removesuffix(")").split())
    old = inspect.signature(eval(f"lambda {parameters}: None")).parameters
    new = inspect.signature(function).parameters
    for name, parameter in old.items():
        assert new[name].kind == parameter.kind, call
        assert parameter.default in (parameter.empty, new[name].default), call
    positional = [name for name in old if old[name].kind != inspect.Parameter.KEYWORD_ONLY]
    assert list(new)[: len(positional)] == positional, call
    named = [name for name in old if old[name].kind != inspect.Parameter.VAR_POSITIONAL]
    inspect.signature(function).bind(**dict.fromkeys(named))
