"""What the key phrase peers share. Arguments: a JSON file of texts, then a JSON list of settings."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path


def report(rank: Callable[..., list[list[str]]]) -> None:
    """Prints the processor time and each text's ranked phrases, for each of the settings."""
    texts = json.loads(Path(sys.argv[1]).read_text())
    results = []
    for settings in json.loads(sys.argv[2]):
        started = time.process_time()
        phrases = rank(texts, **settings)
        results.append((time.process_time() - started, phrases))
    print(json.dumps(results))
