"""ACTS's side of the comparison: it simulates and digitizes its generic detector, and reconstructs the events."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import acts
import acts.examples
import acts.examples.json
import acts.json
from acts.examples import reconstruction, simulation

UNIT = acts.UnitConstants
TESLA = 2
PIXEL_VOLUMES = (7, 8, 9)
# The generic detector's pitches and sensor thickness in mm, by volume.
SENSORS = {
    **dict.fromkeys(PIXEL_VOLUMES, (0.05, 0.05, 0.15)),
    **dict.fromkeys((12, 13, 14), (0.08, 1.2, 0.25)),
    **dict.fromkeys((16, 17, 18), (0.12, 10.8, 0.35)),
}
NOISE = {"type": "Gauss", "mean": 0, "stddev": 0.01}  # of a cell's charge, in mm of path


@dataclass(frozen=True)
class Sample:
    name: str
    events: int
    pt: float = 0  # of single muons in GeV; 0 for pile-up 200


def hierarchy_map(entries: list[dict[str, Any]]) -> str:
    header = {"format-version": 0, "value-identifier": "digitization-configuration"}
    return json.dumps({"acts-geometry-hierarchy-map": header, "entries": entries})


def smearing() -> str:
    """Gaussian errors of pitch / sqrt(12)."""
    entries = []
    for volume, sensor in SENSORS.items():
        axes = [{"index": i, "mean": 0, "stddev": sensor[i] / 12**0.5, "type": "Gauss"} for i in (0, 1)]
        entries.append({"volume": volume, "value": {"smearing": axes}})
    return hierarchy_map(entries)


def segmentation(detector_file: Path) -> str:
    """Cells that cover each module's bounding box."""
    entries = []
    with detector_file.open() as file:
        for row in csv.DictReader(file):
            if row["module_id"] == "0":
                continue
            bounds = [float(row[f"bound_param{i}"]) for i in range(4)]
            halves = bounds[2:] if row["bounds_type"] == "6" else [max(bounds[:2]), bounds[2]]
            *pitches, thickness = SENSORS[int(row["volume_id"])]
            axes = [
                {"bins": round(2 * half / pitch), "min": -half, "max": half, "value": name}
                | {"option": "open", "type": "equidistant"}
                for half, pitch, name in zip(halves, pitches, ("binX", "binY"), strict=True)
            ]
            geometric = {"indices": [0, 1], "segmentation": {"binningdata": axes}, "thickness": thickness}
            geometric |= {"digital": False, "threshold": 0, "charge-smearing": NOISE}
            place = {key: int(row[column]) for key, column in (("volume", "volume_id"), ("layer", "layer_id"))}
            entries.append(place | {"sensitive": int(row["module_id"]), "value": {"geometric": geometric}})
    return hierarchy_map(entries)


class GenericDetector:
    def __init__(self, folder: Path) -> None:
        """Writes detectors.csv, material.json, and smearing.json and cells.json for the two kinds of digitization."""
        self.folder = folder
        self.detector = acts.examples.GenericDetector(logLevel=acts.logging.ERROR)
        self.geometry = self.detector.trackingGeometry()
        self.field = acts.ConstantBField(acts.Vector3(0, 0, TESLA * UNIT.T))
        sequencer = self.sequencer(1)
        writer = acts.examples.CsvTrackingGeometryWriter
        sequencer.addWriter(writer(level=acts.logging.ERROR, trackingGeometry=self.geometry, outputDir=str(folder)))
        sequencer.run()
        acts.examples.json.JsonMaterialWriter(
            level=acts.logging.ERROR,
            converterCfg=acts.json.MaterialMapJsonConverter.Config(
                context=acts.GeometryContext.dangerouslyDefaultConstruct()
            ),
            fileName=str(folder / "material"),
            writeFormat=acts.examples.json.JsonFormat.Json,
        ).write(self.geometry)
        (folder / "smearing.json").write_text(smearing())
        (folder / "cells.json").write_text(segmentation(folder / "detectors.csv"))
        (folder / "seeding.json").write_text(json.dumps([{"volume": volume} for volume in PIXEL_VOLUMES]))

    def sequencer(self, events: int) -> Any:
        return acts.examples.Sequencer(
            events=events, logLevel=acts.logging.FATAL, trackFpes=False, outputDir=str(self.folder)
        )

    def run(self, sample: Sample, digitization: str, out: Path) -> None:
        """Writes a sample's events, and ACTS's tracks, into a folder."""
        sequencer = self.sequencer(sample.events)
        random = acts.examples.RandomNumbers(seed=1)
        add_particles(sequencer, sample, random)
        simulation.addFatras(sequencer, self.geometry, self.field, random, outputDirCsv=out)
        simulation.addDigitization(
            sequencer, self.geometry, self.field, self.folder / f"{digitization}.json", outputDirCsv=out, rnd=random
        )
        simulation.addDigiParticleSelection(sequencer, simulation.ParticleSelectorConfig(removeNeutral=True))
        self.add_reconstruction(sequencer, out)
        sequencer.run()

    def add_reconstruction(self, sequencer: Any, out: Path) -> None:
        """The cuts are those of ACTS's own example for this detector."""
        finder = reconstruction.SeedFinderConfigArg(
            r=(None, 200),
            deltaR=(1, 300),
            collisionRegion=(-250, 250),
            z=(-2000, 2000),
            maxSeedsPerSpM=1,
            sigmaScattering=5,
            radLengthPerSeed=0.1,
            minPt=0.5,
            impactMax=3,
        )
        reconstruction.addSeeding(
            sequencer,
            self.geometry,
            self.field,
            finder,
            reconstruction.SeedFinderOptionsArg(bFieldInZ=TESLA * UNIT.T, beamPos=(0, 0)),
            initialSigmas=[1, 1, UNIT.degree, UNIT.degree, 0, UNIT.ns],
            initialSigmaQoverPt=0.1,
            initialSigmaPtRel=0.1,
            initialVarInflation=[1] * 6,
            geoSelectionConfigFile=self.folder / "seeding.json",
        )
        quiet = {"writeTrackSummary": False, "writePerformance": False}
        reconstruction.addCKFTracks(
            sequencer,
            self.geometry,
            self.field,
            reconstruction.TrackSelectorConfig(
                pt=(0.5, None), absEta=(None, 3), loc0=(-4, 4), nMeasurementsMin=7, maxHoles=2, maxOutliers=2
            ),
            reconstruction.CkfConfig(seedDeduplication=True, stayOnSeed=True),
            **quiet,
        )
        resolution = reconstruction.AmbiguityResolutionConfig(3, 7, 1000000)
        reconstruction.addAmbiguityResolution(sequencer, resolution, **quiet)
        common = {"level": acts.logging.ERROR, "inputTracks": "tracks", "outputDir": str(out)}
        sequencer.addWriter(
            acts.examples.CsvTrackWriter(
                fileName="tracks_acts.csv", inputMeasurementParticlesMap="measurement_particles_map", ptMin=0, **common
            )
        )
        sequencer.addWriter(acts.examples.CsvTrackParameterWriter(outputStem="track_parameters_acts", **common))


def add_particles(sequencer: Any, sample: Sample, random: Any) -> None:
    """One muon, or 200 vertices of 47 pions from 0.2 to 2.5 GeV out to |eta| = 4, as many hits as TrackML's events."""
    beam = acts.examples.GaussianVertexGenerator(
        mean=acts.Vector4(0, 0, 0, 0), stddev=acts.Vector4(0.015, 0.015, 55, 0)
    )
    muons = sample.pt > 0
    simulation.addParticleGun(
        sequencer,
        simulation.MomentumConfig(sample.pt or 0.2, sample.pt or 2.5, transverse=True, logUniform=not muons),
        simulation.EtaConfig(*((-2.5, 2.5) if muons else (-4, 4)), uniform=True),
        simulation.ParticleConfig(
            *((1, acts.PdgParticle.eMuon) if muons else (47, acts.PdgParticle.ePionPlus)), randomizeCharge=True
        ),
        multiplicity=1 if muons else 200,
        vtxGen=beam,
        rnd=random,
    )
