"""Scores tracks in ACTS's CSV columns against the truth, in the same way for both chains."""

import csv
import math
import statistics
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

PARAMETERS = ("d0", "z0", "phi", "theta", "qop")
MIN_HITS = 7
Row = dict[str, str]


def read(prefix: Path, stem: str) -> list[Row]:
    with Path(f"{prefix}-{stem}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def particle_id(row: Row) -> tuple[str, ...]:
    return tuple(row[f"particle_id_{part}"] for part in ("pv", "sv", "part", "gen", "subpart"))


def true_perigee(particle: Row) -> tuple[float, ...]:
    px, py, pz, vx, vy, vz = (float(particle[key]) for key in ("px", "py", "pz", "vx", "vy", "vz"))
    pt, phi = math.hypot(px, py), math.atan2(py, px)
    z0 = vz - (vx * math.cos(phi) + vy * math.sin(phi)) * pz / pt
    return (
        vy * math.cos(phi) - vx * math.sin(phi),
        z0,
        phi,
        math.atan2(pt, pz),
        float(particle["q"]) / math.hypot(pt, pz),
    )


def is_wanted(particle: Row, hits: int) -> bool:
    """Within the acceptance of ACTS's cuts."""
    pt = math.hypot(float(particle["px"]), float(particle["py"]))
    prompt = math.hypot(float(particle["vx"]), float(particle["vy"])) < 1
    return prompt and hits >= MIN_HITS and pt > 0.99 and abs(math.asinh(float(particle["pz"]) / pt)) < 2.9


def core_width(values: list[float]) -> float:
    low, _, high = statistics.quantiles(values, n=4)
    return (high - low) / 1.349


@dataclass
class Score:
    wanted: int = 0
    found: int = 0
    tracks: int = 0
    fakes: int = 0
    errors: list[list[float]] = field(default_factory=lambda: [[] for _ in PARAMETERS])
    pulls: list[list[float]] = field(default_factory=lambda: [[] for _ in PARAMETERS])

    def add(self, event: Path, output: Path, chain: str) -> None:
        """A track of 7 hits matches the particle that made more than half of them, and is otherwise a fake."""
        true_hits = read(event, "hits")
        links = reversed(read(event, "measurement-simhit-map"))
        owner = {link["measurement_id"]: particle_id(true_hits[int(link["hit_id"])]) for link in links}
        hits = Counter(owner.values())
        particles = {particle_id(row): row for row in read(event, "particles_simulated")}
        unfound = {key for key, particle in particles.items() if is_wanted(particle, hits[key])}
        self.wanted += len(unfound)
        fits = {row["trackId"]: row for row in read(output, f"track_parameters_{chain}")}
        for track in read(output, f"tracks_{chain}"):
            measurements = track["Measurements_ID"].strip("[],").split(",")
            if len(measurements) < MIN_HITS:
                continue
            self.tracks += 1
            key, shared = Counter(owner[measurement] for measurement in measurements).most_common(1)[0]
            if 2 * shared <= len(measurements):
                self.fakes += 1
            elif key in unfound:
                unfound.remove(key)
                self.found += 1
                fit = fits[track["track_id"]]
                if abs(float(fit["phi"]) - float(track["phi"])) > 1e-4:
                    raise ValueError(f"{output}: the two files of {chain} number their tracks differently")
                self.add_fit(fit, particles[key])

    def add_fit(self, fit: Row, particle: Row) -> None:
        for i, (name, truth) in enumerate(zip(PARAMETERS, true_perigee(particle), strict=True)):
            error = float(fit[name]) - truth
            if name == "phi":
                error = math.remainder(error, math.tau)
            self.errors[i].append(error / abs(truth) if name == "qop" else error)
            self.pulls[i].append(error / math.sqrt(float(fit[f"var_{name}"])))

    def cells(self) -> list[str]:
        """Efficiency, fakes, the five resolutions, and the ranges of the pulls' standard deviations and core widths."""
        scales = (1e3, 1e3, 1e3, 1e3, 100)
        widths = [[width(values) for values in self.pulls] for width in (statistics.stdev, core_width)]
        return [
            f"{100 * self.found / self.wanted:.2f}%",
            f"{100 * self.fakes / self.tracks:.2f}%",
            *(f"{scale * core_width(values):.3g}" for scale, values in zip(scales, self.errors, strict=True)),
            *(f"{min(pulls):.2f} to {max(pulls):.2f}" for pulls in widths),
        ]
