import os
import subprocess
import sys

import numpy as np
from scipy import stats

from mrtable.mr_core.world.streams import bell, branch, uniform


def test_an_edit_to_a_helper_in_another_file_is_never_served_from_the_cache(tmp_path):
    package = tmp_path / "mine"
    package.mkdir()
    (package / "outer.py").write_text(
        "from mrtable.mr_core.kernels import kernel\nfrom mine.inner import helper\n"
        "@kernel\ndef answer():\n    return helper()\n"
    )

    def run(value):
        (package / "inner.py").write_text(
            "from mrtable.mr_core.kernels import inline\n"
            f"@inline\ndef helper():\n    return {value}\n"
        )
        command = [sys.executable, "-B", "-c", "from mine.outer import answer; print(answer())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [run(1), run(1), run(2)] == [("1", True), ("1", False), ("2", True)]


def test_the_stream_is_splitmix64():
    # The first outputs of the reference generator for seed 0.
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [branch(0, k) % 2**64 for k in range(3)] == published


def test_draws_have_their_stated_distributions():
    assert stats.kstest([uniform(7, k) for k in range(5000)], "uniform").pvalue > 0.01
    draws = np.array([bell(7, k) for k in range(20000)])
    assert abs(draws.mean()) < 0.02
    assert abs(draws.std() - 1) < 0.02


def test_processes_that_compile_for_different_arguments_never_share_a_cache_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from mrtable.mr_core.kernels import kernel\n@kernel\ndef half(x):\n    return x / 2\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for argument in ("1", "1.0"):
        command = [sys.executable, "-c", f"from mine import half; half({argument})"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        # The next process then finds what it would if both had started together.
        next(tmp_path.rglob("*.nbi")).unlink()
    assert len(list(tmp_path.rglob("*.nbc"))) == 2
