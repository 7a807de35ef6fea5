"""Real `studypath serve` processes on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile

import httpx2


@contextmanager
def serving(*arguments, database=""):
    """Gives a client and the link that was printed. The server must end cleanly, having logged nothing."""
    command = [sys.executable, "-m", "studypath", "serve", "--port", "0", "--json", *arguments]
    environment = os.environ | {"STUDYPATH_DATABASE": database}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            started = json.loads("".join(takewhile("}\n".__ne__, process.stdout)) + "}")
            with httpx2.Client(base_url=started["url"], trust_env=False, timeout=60) as client:
                yield client, started["link"]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")
