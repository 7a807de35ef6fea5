"""A process that forks a child for each piece of work, which kills itself at a numbered step.

A step is a statement, a stretch of SQLite's work inside one, a change to a file, or a new stage of progress. The parent
loads modules and kernels but computes nothing, since Polars' and OpenMP's threads do not survive a fork.
"""

import gc
import importlib
import os
import pickle
import signal
import sqlite3
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial, wraps

from tests.faults import work

_FILE_EVENTS = ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
_SQLITE_INSTRUCTIONS = 1500
_SECONDS_TO_LIVE = 300


class Steps:
    def __init__(self, fatal, pipe):
        self._fatal, self._pipe, self._stage, self.labels = fatal, pipe, None, []

    def __call__(self, label):
        if threading.current_thread() is threading.main_thread():
            if len(self.labels) == self._fatal:
                self.send("died at", label)
                os.kill(os.getpid(), signal.SIGKILL)
            self.labels.append(label)

    def send(self, kind, value):
        pickle.dump((kind, value), self._pipe)
        self._pipe.flush()

    def acknowledge(self, value):
        self("acknowledge")
        self.send("acknowledged", value)

    def progress(self, stage, done):
        if stage != self._stage:
            self._stage = stage
            self("progress")

    def statement(self, sql):
        self(str(sql).split()[0].rstrip(";").upper())

    def before(self, owner, name, step):
        original = getattr(owner, name)

        @wraps(original)
        def counted(*arguments, **named):
            step(*arguments)
            return original(*arguments, **named)

        setattr(owner, name, counted)


def _watch(steps, folder, url):
    def connect(*arguments, original=sqlite3.connect, **named):
        connection = original(*arguments, **named)
        connection.set_trace_callback(steps.statement)
        connection.set_progress_handler(partial(steps, "inside"), _SQLITE_INSTRUCTIONS)
        return connection

    def audit(event, arguments):
        writes = event != "open" or (arguments[2] or 0) & (os.O_WRONLY | os.O_RDWR)
        if event in _FILE_EVENTS and writes and str(arguments[0]).startswith(folder):
            steps(event)

    sqlite3.connect = connect
    sys.addaudithook(audit)
    steps.before(os, "fsync", lambda descriptor: steps("fsync"))
    if url:
        import psycopg

        for name in ("execute", "executemany", "copy"):
            steps.before(psycopg.Cursor, name, lambda cursor, sql, *_: steps.statement(sql))
        steps.before(psycopg.Copy, "finish", lambda *_: steps("inside"))
        steps.before(psycopg.Connection, "commit", lambda _: steps("COMMIT"))


def _loaded():
    """What the parent should load to spare the next child the time."""
    modules = list(sys.modules)
    ours = [module for module in modules if module.startswith("studypath")]
    found = ((module, name, value) for module in ours for name, value in vars(sys.modules[module]).items())
    return modules, [(module, name, value.signatures) for module, name, value in found if hasattr(value, "py_func")]


def _warm(modules, kernels):
    for module in modules:
        # Some are put there by others, and cannot be imported by name.
        with suppress(ImportError):
            importlib.import_module(module)
    for module, name, signatures in kernels:
        for signature in signatures:
            getattr(sys.modules[module], name).compile(signature)
    gc.freeze()


def _child(name, folder, url, fatal, pipe):
    signal.alarm(_SECONDS_TO_LIVE)
    steps = Steps(fatal, pipe)
    try:
        _watch(steps, str(folder.parent), url)
        getattr(work, name)(folder, url or "", steps)
        steps.send("steps", steps.labels)
        steps.send("loaded", _loaded())
    except BaseException:
        steps.send("error", traceback.format_exc())
    finally:
        os._exit(0)


def _run(*order):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        _child(*order, os.fdopen(writing, "wb"))
    os.close(writing)
    told = {}
    with os.fdopen(reading, "rb") as pipe, suppress(EOFError):
        while True:
            kind, value = pickle.load(pipe)
            told.setdefault(kind, []).append(value)
    for loaded in told.pop("loaded", ()):
        _warm(*loaded)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), told


if __name__ == "__main__":
    gc.disable()
    with suppress(EOFError):
        while True:
            pickle.dump(_run(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
