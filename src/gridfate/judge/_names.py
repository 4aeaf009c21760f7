"""What the contest problems are called, and how long an input may be. This needs no NumPy."""

from gridfate.errors import InputError, quote

MOST_BYTES = 2_000_000_000
# Each problem's number on Baekjoon, and its names in Korean.
OTHER_NAMES = {
    "iceberg": ("2573", "빙산"),
    "civilization": ("14868", "문명"),
    "piper": ("16724", "피리", "피리 부는 사나이"),
}


def problem_name(problem: str | int) -> str:
    """The English name of a contest problem.

    Parameters
    ----------
    problem : str or int
        Its name, in English or Korean, or its number.

    Returns
    -------
    str
        ``"iceberg"``, ``"civilization"`` or ``"piper"``. Any other problem is an `InputError`.
    """
    for name, others in OTHER_NAMES.items():
        if str(problem).lower() in (name, *others):
            return name
    known = ", ".join(f"{name} ({', '.join(others[:2])})" for name, others in OTHER_NAMES.items())
    raise InputError(f"unknown problem {quote(str(problem))}: choose from {known}")
