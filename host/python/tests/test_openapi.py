"""schemathesis against the service's own description."""

import os
import sys
from pathlib import Path

from conftest import run

# The last word on every request, however it was generated: a `url` in it is the fixture's, and nothing else is.
HOOKS = """
import os, schemathesis

def pinned(value, name=None):
    if isinstance(value, dict):
        return {name: pinned(inner, name) for name, inner in value.items()}
    if isinstance(value, bytes):
        return value.replace(b"url", b"")
    return os.environ["FIXTURE"] if name == "url" and isinstance(value, str) else value

@schemathesis.hook
def before_call(context, case, kwargs):
    case.body = pinned(case.body)
"""


def test_schemathesis_finds_no_fault(echo, serve):
    service = serve([echo.origin], "--fetcher=simple", "--token=sesame")
    Path("hooks.py").write_text(HOOKS)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance"
    checks += ",response_schema_conformance,ignored_auth,unsupported_method"
    run(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{service}/openapi.json", f"--checks={checks}", "--seed=1", "--max-examples=50"),
        *("--header=Authorization: Bearer sesame", "--suppress-health-check=all"),
        env=os.environ | {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": ".", "FIXTURE": f"{echo.origin}/page"},
    )
    assert set(echo.asked) == {"/page"}
