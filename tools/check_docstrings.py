"""Hold the docstring of every public function, class and member against numpydoc's rules."""

import dataclasses
import inspect
import sys
from collections.abc import Iterator

from numpydoc.validate import validate

import gridfate as gf

# numpydoc's codes for what is optional here: a longer summary, See Also and examples. The last is
# its wish for an empty first line.
OPTIONAL = {"ES01", "SA01", "SA04", "EX01", "GL01"}
# A summary here may be a noun phrase, such as "The cells of the largest piece."
OPTIONAL |= {"SS05"}
ONE_LINER = "GL02"  # It wants the closing quotes on a line of their own.
PARAMETERS, RETURNS, YIELDS = "PR01", "RT01", "YD01"


def public_objects() -> Iterator[tuple[str, object]]:
    """Each function, class and member that a user can reach, by a name that imports it."""
    names = [(package, name) for package in (gf, gf.io, gf.judge) for name in package.__all__]
    for package, name in [*names, (gf.history, "Clock")]:
        target, path = getattr(package, name), f"{package.__name__}.{name}"
        if callable(target):
            yield path, target
        for owner in target.__mro__ if inspect.isclass(target) else ():
            for member, value in vars(owner).items():
                is_own = owner.__module__.startswith("gridfate") and not member.startswith("_")
                if is_own and hasattr(value, "__get__"):
                    yield f"{owner.__module__}.{owner.__name__}.{member}", getattr(owner, member)


def faults(path: str, target: object) -> list[str]:
    excused = set(OPTIONAL)
    if "\n" not in (target.__doc__ or ""):
        excused.add(ONE_LINER)
    if inspect.isclass(target) and not dataclasses.is_dataclass(target):
        excused.add(PARAMETERS)  # Results and errors are made by the library.
    if not callable(target):
        excused |= {PARAMETERS, RETURNS}  # The summary of a property says what it is.
    if getattr(target, "__annotations__", {}).get("return") == Iterator[None]:
        excused.add(YIELDS)  # A context manager that gives nothing.
    errors = validate(path)["errors"]
    return [f"{path}: {code} {message}" for code, message in errors if code not in excused]


if __name__ == "__main__":
    public = dict(public_objects())
    found = [fault for path, target in public.items() for fault in faults(path, target)]
    print(*found, f"{len(public)} public docstrings, {len(found)} faults", sep="\n")
    sys.exit(bool(found))
