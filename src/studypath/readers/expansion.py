"""Parquet and XLSX store a repeated string once, so a small file can hold more text than fits in memory."""

from studypath.errors import StudypathError

MAX_TEXT_BYTES, MAX_RATIO = 500_000_000, 100


def allowed_text(file_bytes: int) -> int:
    return max(MAX_TEXT_BYTES, MAX_RATIO * file_bytes)


def check_text(name: str, text_bytes: int, file_bytes: int) -> None:
    """`text_bytes` is of the cells that are held at one time."""
    if text_bytes > allowed_text(file_bytes):
        raise StudypathError(
            f"{name} repeats text that expands to more than the limit of {MAX_TEXT_BYTES // 10**6} MB "
            f"and {MAX_RATIO} times the file's size. Save it as CSV."
        )
