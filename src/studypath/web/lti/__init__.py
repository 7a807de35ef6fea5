"""The LTI 1.3 tool's routes, and the sessions that launches open."""
