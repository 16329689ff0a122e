import re
import subprocess
import sys

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_document(server, tmp_path):
    token = server.owner.tokens.add("fuzzer", access="review").token
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/openapi.json"]
    options = ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "4", "--seed", "1"]
    header = ["--header", f"Authorization: Bearer {token}"]
    ran = subprocess.run([*command, *options, *header], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert re.search(r"Selected: (\d+)/\1\s+Tested: \1", ran.stdout)
