"""Fetches each program with domloader and compares the rows with the source data. Run by scripts/real-programs."""

import argparse
import json
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from programs import PROGRAMS, Program, mark

RUNS = [("waterfall", "html"), ("waterfall", "clean"), ("waterfall", "markdown"), ("headless", "html")]


@contextmanager
def served(program: Program, log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [word.replace("PORT", str(port)) for word in program.serve]
    with log.open("w") as out, subprocess.Popen(command, cwd=Path(__file__).parent, stdout=out, stderr=out) as server:
        try:
            while not is_listening(port):
                if server.poll() is not None:
                    sys.exit(f"The server did not start. See {log}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}{program.path}"
        finally:
            server.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def dump(database: Path | None) -> list[str]:
    if database is None:
        return []
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


def check(binary: Path, name: str, folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    program = PROGRAMS[name](folder)
    data, passed = dump(program.database), True
    fetch = [str(binary), "fetch", "--format", "jsonl"]
    if program.session:
        (folder / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsessionid\t{program.session}\n")
        fetch += ["--cookies", "cookies.txt"]
    with served(program, folder / "server.log") as url:
        for fetcher, content in RUNS:
            command = [*fetch, "--fetcher", fetcher, "--content", content, url]
            result = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
            page = result.pop("html") or ""
            (folder / f"{fetcher}.{content}").write_text(page)
            (folder / f"{fetcher}.{content}.json").write_text(json.dumps(result))
            found = re.findall(r"MARK\d{4}", page)
            faults = {
                "not once each and in order": found != [mark(n + 1) for n in range(program.rows)],
                f"incomplete ({result['stop_reason']})": not result["complete"],
                "the database changed": dump(program.database) != data,
            }
            verdict = ", ".join(fault for fault, holds in faults.items() if holds) or "ok"
            rows = f"{len(found)} of {program.rows} rows"
            print(f"{name:10} {fetcher:10} {content:9} {rows:>18}  {result['tier']!s:9} {verdict}", flush=True)
            passed &= verdict == "ok"
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("programs", nargs="*", help=", ".join(PROGRAMS))
    args = parser.parse_args()
    results = [check(args.binary.resolve(), name, args.folder.resolve() / name) for name in args.programs or PROGRAMS]
    sys.exit(not all(results))
