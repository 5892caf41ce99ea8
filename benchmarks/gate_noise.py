"""How often the regression gate fails an unchanged noisy baseline, and whether it fails a worse one.

python -m benchmarks.gate_noise
"""

import tempfile
from pathlib import Path

from tests.support.loopback import stay_on_loopback

RERUNS = 100
QUESTIONS = 60


def main(folder: Path) -> None:
    from tests.support.campaigns import run_here
    from tests.support.command import dayshift_here

    questions = folder / "sums.csv"
    questions.write_text("question,answer\n" + "".join(f"{n} + 7?,{n + 7}\n" for n in range(QUESTIONS)))

    def gate_fails(seed: int, slips_before: float, slips_after: float) -> bool:
        # A baseline's luck depends on the seed and on its name, so these two are independent.
        rates = {"before": slips_before, "after": slips_after}
        models = [
            {"name": name, "model": "baseline/sloppy", "params": {"rate": rates[name]}} for name in rates
        ]
        out = folder / f"{seed}-{slips_after}"
        run_here({"seed": seed, "models": models, "suites": [str(questions)]}, out)
        return dayshift_here("compare", out, "before", "after", "--fail-on-regression", "0").code == 1

    false_alarms = sum(gate_fails(seed, 0.3, 0.3) for seed in range(RERUNS))
    print(f"unchanged, slipping in 30% of cases: {false_alarms} of {RERUNS} reruns fail the gate")
    print(f"planted regression, slipping in 70%: {'fails' if gate_fails(0, 0.3, 0.7) else 'passes'} the gate")


if __name__ == "__main__":
    stay_on_loopback()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
