#!/usr/bin/env python3
"""Runs ACTS's and Lorentz's chains on events that ACTS simulates in its generic detector, and prints a table.

It needs ACTS's own wheel: pip install pyacts
"""

import argparse
import subprocess
from pathlib import Path

from acts_chain import TESLA, GenericDetector, Sample
from score import Score

RESOLUTIONS = ("d0, µm", "z0, µm", "φ, mrad", "θ, mrad", "q/p, %")
COLUMNS = ("Sample", "Chain", "Efficiency", "Fakes", *RESOLUTIONS, "Pulls, s.d.", "Pulls, core")


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def run_lorentz(program: Path, folder: Path, digitization: str, events: Path, out: Path) -> None:
    """With default options: it is told of the detector and the field, and nothing else."""
    files = {"detector": "detectors.csv", "material": "material.json", "digitization": f"{digitization}.json"}
    command = [str(program), "track", str(events), *(f"--{option}={folder / name}" for option, name in files.items())]
    start = "cells" if digitization == "cells" else "hits"
    subprocess.run([*command, f"--field={TESLA}", f"--from={start}", f"--out={out}"], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lorentz", type=Path, help="the program")
    parser.add_argument("folder", type=Path, help="for the events; those that are there already are used again")
    parser.add_argument("--digitization", choices=("smearing", "cells"), default="smearing")
    parser.add_argument("--muons", type=int, default=4000, help="events of each momentum")
    parser.add_argument("--pileup-events", type=int, default=3)
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    detector = GenericDetector(options.folder)
    samples = [Sample(f"{pt} GeV muons", options.muons, pt) for pt in (1, 10, 100)]
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for sample in [*samples, Sample("Pile-up 200", options.pileup_events)]:
        events = options.folder / f"{options.digitization}-{sample.pt}-{sample.events}"
        if not events.exists():
            detector.run(sample, options.digitization, events)
        run_lorentz(options.lorentz, options.folder, options.digitization, events, events / "lorentz")
        for chain, output in (("ACTS", events), ("Lorentz", events / "lorentz")):
            score = Score()
            for name in (f"event{number:09}" for number in range(sample.events)):
                score.add(events / name, output / name, chain.lower())
            print_row(sample.name, chain, *score.cells())


if __name__ == "__main__":
    main()
