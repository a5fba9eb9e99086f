"""Models from PyTorch's two exporters, against the shapes that ONNX Runtime gave them."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = Path(os.environ["BUILD"]) / "dimexpr"
MODELS = sorted((Path(__file__).resolve().parents[1] / "data" / "onnx").glob("*.onnx"))


def dimexpr(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)


class Exported(unittest.TestCase):
    def check_runs(self, program: Path, model: Path) -> None:
        recorded = json.loads(model.with_suffix(".json").read_text(encoding="utf-8"))
        for run in recorded["runs"]:
            done = dimexpr("run", program, *(f"--in={sizes}" for sizes in run["inputs"].values()))
            self.assertEqual(done.returncode, int("refused" in run), (run["inputs"], done.stderr))
            printed = dict(line.split(" = ") for line in done.stdout.splitlines())
            for name, shape in run.get("shapes", {}).items():
                pattern = re.escape(printed[name])
                if name in recorded.get("after_data", []):
                    pattern = pattern.replace(r"\?", r"\d+")
                self.assertRegex(str(shape), f"^{pattern}$", f"{name} at {run['inputs']}")

    def check_each(self, make_program: str) -> None:
        """`make_program` is a shell command, from the model $1 to the file $2."""
        self.assertTrue(MODELS)
        for model in MODELS:
            with self.subTest(model.stem), tempfile.TemporaryDirectory() as folder:
                program = Path(folder, "program")
                subprocess.run(["sh", "-ec", make_program, COMMAND, model, program], check=True)
                self.check_runs(program, model)

    def test_compiled(self) -> None:
        self.check_each('"$0" compile "$1" --all -o "$2"')

    def test_as_source(self) -> None:
        self.check_each('"$0" check "$1" --all | "$0" compile - -o "$2"')

    def test_written_again(self) -> None:
        self.check_each('"$0" compile "$1" --emit onnx -o - | "$0" compile - --all -o "$2"')


if __name__ == "__main__":
    unittest.main()
