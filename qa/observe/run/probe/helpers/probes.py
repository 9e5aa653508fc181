"""Runs probes inside a test, and records what they give.

The test file executes this text with COUNT set to its number of probes. 1001 and 1002 stand for the limits.
"""

from __future__ import annotations

import builtins
import contextlib
import io
import itertools
import random
import re
import signal
import sys
import time
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

COUNT: int = globals()["COUNT"]
EACH, ALL = 1001 / 1000, 1002 / 1000
MOST_RESULTS, LONGEST = 60, 200
RECORDS = Path.home() / ".qtr/records"

done: set[int] = set()
spent = 0.0


class Endless(BaseException):
    pass


def show(value: object) -> str:
    if isinstance(value, Iterator):
        value = list(itertools.islice(value, 20))
    text = repr(value)
    if " object at 0x" in text and hasattr(value, "__dict__"):
        text = type(value).__name__ + repr(vars(value))
    text = re.sub(r"\d+\.\d{9,}(e[-+]?\d+)?", lambda number: f"{float(number[0]):.8g}", text)
    text = re.sub(r" at 0x[0-9a-f]+|(?<=Dummy)_\d+", "", re.sub(r"\s*[\t\n\r]\s*", " ", text))
    if len(text) > LONGEST:
        text = f"{text[:LONGEST]}... ({zlib.crc32(text.encode(errors='replace')):08x})"
    return text


def literal(value: object) -> str:
    def is_plain(part: object) -> bool:
        if isinstance(part, (list, tuple)) and type(part) in (list, tuple):
            return all(map(is_plain, part))
        return part is None or type(part) in (bool, int, float, str, bytes)

    return repr(value) if is_plain(value) and len(repr(value)) < 60 else ""


def find(name: str, module: dict[str, Any]) -> object:
    """Finds a name that a report uses without defining it, among the project's loaded modules."""
    root, scopes = str(Path.cwd()), []
    for key in sorted(sys.modules, key=lambda key: (key.count("."), key)):
        names = getattr(sys.modules[key], "__dict__", {})
        file = str(names.get("__file__"))
        if file.startswith(root) and "site-packages" not in file:
            if key == name:
                return sys.modules[key]
            scopes.append(names)
    if re.fullmatch(r"[a-z]\d?", name):
        # Where the project has a variable x that stands for itself, any other letter is one too.
        for names in [module, *scopes]:
            if repr(names.get("x")) == "x":
                return type(names["x"])(name)
    for names in scopes:
        if name in names:
            return names[name]
    raise NameError(name)


class Probe:
    def __init__(self, number: int) -> None:
        self.number = number
        self.lines: list[str] = []
        self.arguments: list[str] = []
        self.printed = io.StringIO()
        self.printed_before = 0

    def begin(self, _check: int, *arguments: object) -> None:
        self.arguments = [literal(argument) for argument in arguments]
        self.printed_before = self.printed.tell()

    def see(self, value: object) -> None:
        printed = self.printed.getvalue()[self.printed_before :]
        self.note("prints " + show(printed) if value is None and printed else show(value))

    def note(self, result: str) -> None:
        if len(self.lines) < MOST_RESULTS:
            self.lines.append("\t".join(["R", str(self.number), "0", result, *self.arguments]) + "\n")

    def execute(self, source: str, module: dict[str, Any], fixtures: dict[str, Any]) -> None:
        found: dict[str, Any] = {}
        while True:
            self.lines = []
            names = {
                **module,
                **found,
                **fixtures,
                "qtr_begin": self.begin,
                "qtr_see": self.see,
            }
            try:
                exec(source, names)
                return
            except NameError as error:
                name = re.findall(r"'(\w+)'", str(error))[:1]
                if not name or name[0] in found or not re.search(rf"\b{name[0]}\b", source):
                    raise
                found[name[0]] = find(name[0], module)


def run(probes: list[tuple[int, int, str]], module: dict[str, Any], fixtures: dict[str, Any]) -> None:
    global spent
    for number, patience, source in probes:
        if number in done:
            continue
        done.add(number)
        if patience == 1 and spent > ALL * (0.25 + 0.75 * len(done) / COUNT):
            continue
        probe, modules, start = Probe(number), len(sys.modules), time.process_time()
        vars(builtins).update(qtr_reached1=False, qtr_reached2=False)
        random.seed(0)

        def expire(*_: object, modules: int = modules, start: float = start) -> None:
            # An import that is cut short would spoil every later probe.
            if len(sys.modules) == modules or time.process_time() - start > 4:
                raise Endless

        signal.signal(signal.SIGPROF, expire)
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, EACH * patience, 0.05)
                with contextlib.redirect_stdout(probe.printed), warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    probe.execute(source, module, fixtures)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except Endless:
            probe.note("does not end")
        except BaseException as error:
            probe.note("throws " + type(error).__name__)
        took = time.process_time() - start
        if len(sys.modules) == modules and patience == 1:
            spent += took
        reached = 2 if vars(builtins)["qtr_reached2"] else int(vars(builtins)["qtr_reached1"])
        with RECORDS.open("a", encoding="utf-8", errors="replace") as records:
            records.write("".join(probe.lines) + f"E\t{number}\t{reached}\t{int(took * 1e6)}\n")
