"""Runs one benchmark by name."""

import runpy
import sys

MODULES = {
    **{name: f"quality.{name}" for name in ("matching", "questions", "habits", "fusion", "experts", "rules")},
    **{name: f"serving.{name}" for name in ("latency", "keys", "load", "faults", "scale", "waiting")},
    **{name: f"quality.{name}" for name in ("asking", "manner", "teams")},
    **{name: f"serving.{name}" for name in ("workers", "learning")},
    "values": "quality.values",
    "language-model": "quality.language_model",
    "reuse": "quality.reuse",
    "features": "features.run",
    "speed": "speed",
    "apply": "apply",
}

if len(sys.argv) < 2 or sys.argv[1] not in MODULES:
    print(f"Name a benchmark: {', '.join(MODULES)}.", file=sys.stderr)
    sys.exit(2)
runpy.run_module(f"benchmarks.{MODULES[sys.argv.pop(1)]}", run_name="__main__", alter_sys=True)
