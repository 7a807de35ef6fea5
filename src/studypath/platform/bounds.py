"""What both databases can hold, for checking a request before it reaches one."""

NO_NUL = r"^[^\x00]*$"
"""PostgreSQL holds no NUL in a text."""


def is_row_number(number: int) -> bool:
    return 0 < number < 2**63
