"""A built model's answers, in the terms that callers use: ids, titles, reasons and pages."""
