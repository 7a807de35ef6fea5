"""The LTI 1.3 tool: registrations, launches, and whom and what they stand for."""
