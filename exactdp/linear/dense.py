"""Exact elimination by FLINT, for small systems and for those that floats cannot approach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpz_mat

from exactdp.linear.equations import Equations


def eliminate(
    equations: Equations, rows: Sequence[int], constants: Sequence[int]
) -> tuple[list[Any], Any]:
    """Solve some rows for one another, given their right sides: numerators and a denominator."""
    position = {row: i for i, row in enumerate(rows)}
    first, column, weight = equations.first, equations.column, equations.weight
    matrix = fmpz_mat(len(rows), len(rows))
    for i, row in enumerate(rows):
        matrix[i, i] = equations.diagonal[row]
        for edge in range(first[row], first[row + 1]):
            if (j := position.get(column[edge])) is not None:
                matrix[i, j] -= weight[edge]
    solution: Any = matrix.solve(fmpz_mat(len(rows), 1, list(constants)))
    numerators, denominator = solution.numer_denom()
    return numerators.entries(), denominator
