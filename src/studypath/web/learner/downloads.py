"""Headers for content that people supplied."""

INERT = {"content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; font-src data:"}
"""Opened by itself, the content runs no script and has no origin."""


def attached(name: str) -> dict[str, str]:
    """`name` is one of our own."""
    return {"content-disposition": f'attachment; filename="{name}"'}
