import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def uv(program):
    return os.environ.get("UV") or program("uv")


@pytest.mark.skipif(not os.environ.get("CI"), reason="slow, so it runs only with CI=true")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_beside_a_users_own_agents_and_physics(uv, tmp_path, source):
    if source == "wheel":
        copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
        subprocess.run([uv, "build", "-q", "--wheel", copy, "-o", tmp_path], check=True)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        requirement = f"git+{ROOT.as_uri()}"
    venv, work = tmp_path / "venv", tmp_path / "work"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, venv], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", venv, requirement], check=True)
    (work / "agents").mkdir(parents=True)
    for name in ("agents/__init__.py", "physics.py"):
        (work / name).write_text("raise RuntimeError('this is not mrtable')")
    demo = [venv / "bin" / "mrtable", "demo", "--headless", "--fast", "--seconds", "2", "--json"]
    printed = subprocess.check_output(demo, cwd=work, env=os.environ | {"PYTHONPATH": str(work)})
    assert json.loads(printed)["tracking"]["recall"] == 1
    assert (work / "mrtable-demo.png").exists()
