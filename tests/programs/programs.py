"""Sets up each program in an empty folder. Every row of source data carries a mark, numbered in reading order."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

NAMES = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Rowan"]
PYTHON = [sys.executable, "-m"]
ELSEWHERE = "Another article, with MARK9999, which belongs in no result.\n"


@dataclass
class Program:
    serve: list[str]
    """The server's command, in which PORT stands for its port."""
    path: str
    rows: int
    session: str | None = None
    database: Path | None = None


def mark(number: int) -> str:
    return f"MARK{number:04}"


def datasette(folder: Path) -> Program:
    database = folder / "forest.db"
    rows = [(n, mark(n), NAMES[n % 7], ["north", "south", "west"][n % 3], n * 7 % 40) for n in range(1, 1051)]
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("create table trees (id integer primary key, tag, species, plot, height)")
        connection.executemany("insert into trees values (?, ?, ?, ?, ?)", rows)
    serve = [*PYTHON, "datasette", str(database), "--port", "PORT"]
    return Program(serve, "/forest/trees?_facet=species&_facet=plot", len(rows), database=database)


def django(folder: Path) -> Program:
    database = folder / "shop.db"
    os.environ.update(DJANGO_SETTINGS_MODULE="shop.settings", SHOP_DATABASE=str(database))
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)
    from django.contrib.auth.models import User
    from django.test import Client
    from shop.models import Order

    orders = Order.objects.bulk_create(
        Order(customer=NAMES[n % 7], reference=mark(n), status=["new", "sent"][n % 2], quantity=n % 9, paid=n % 3 > 0)
        for n in range(1, 731)
    )
    client = Client()
    client.force_login(User.objects.create_superuser("admin"))
    serve = [*PYTHON, "django", "runserver", "--noreload", "127.0.0.1:PORT"]
    return Program(serve, "/admin/shop/order/", len(orders), client.cookies["sessionid"].value, database)


def built_site(folder: Path, files: dict[str, str], build: list[str], path: str) -> Program:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run([*PYTHON, *build], cwd=folder, check=True)
    serve = [*PYTHON, "http.server", "--bind", "127.0.0.1", "--directory", str(folder / "site"), "PORT"]
    return Program(serve, path, sum(text.count("MARK0") for text in files.values()))


def source(name: str) -> str:
    return (Path(__file__).parent / name).read_text()


def mkdocs(folder: Path) -> Program:
    files = {"mkdocs.yml": source("mkdocs.yml"), "docs/guide.md": source("guide.md")}
    files |= {f"docs/{name}.md": f"# {name.title()}\n\n{ELSEWHERE}" for name in ["index", "usage"]}
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    return built_site(folder, files, ["mkdocs", "build", "--quiet"], "/guide/")


def sphinx(folder: Path) -> Program:
    files = {
        "docs/conf.py": 'extensions = ["sphinx_design", "sphinx_tabs.tabs"]\nhtml_theme = "classic"',
        "docs/index.rst": f"Widget\n======\n\n{ELSEWHERE}\n.. toctree::\n\n   guide\n   usage\n",
        "docs/guide.rst": source("guide.rst"),
        "docs/usage.rst": f"Usage\n=====\n\n{ELSEWHERE}",
    }
    return built_site(folder, files, ["sphinx", "-q", "docs", "site"], "/guide.html")


PROGRAMS = {setup.__name__: setup for setup in [datasette, django, mkdocs, sphinx]}
