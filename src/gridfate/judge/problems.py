"""Answer the three contest problems."""

from gridfate.judge._arrows import count_loops
from gridfate.judge._names import problem_name


def solve(problem: str | int, data: bytes | str, *, strict: bool = False) -> int:
    """Answer a contest problem from the text of its input.

    Parameters
    ----------
    problem : str or int
        "iceberg", "civilization" or "piper"; its number on Baekjoon (2573, 14868 or 16724); or its
        name in Korean.
    data : bytes or str
        The text of the input. Sizes and heights may go far past the judge's limits.
    strict : bool, default False
        Whether to refuse an input that breaks any promise of the problem's statement.

    Returns
    -------
    int
        The number that the judge expects.

    Raises
    ------
    InputError
        If the problem is unknown or the input is malformed.

    Warns
    -----
    InputWarning
        If the input breaks a promise that bears on the answer, such as a border of sea.

    Examples
    --------
    >>> solve("piper", "1 4\\nRLRL\\n")
    2
    """
    if problem_name(problem) == "piper" and (loops := count_loops(data)) is not None:
        return loops
    from gridfate.judge._rules import as_problem, read_checked  # These load NumPy.

    chosen = as_problem(problem)
    return chosen.answer(read_checked(chosen, data, strict))
