"""Valhalla's walking matrix. Runs in an environment of its own, which has only `pyvalhalla`.

Usage: valhalla_peer.py EXTRACT POINTS_JSON WORK_DIRECTORY. Prints `metres` and `cpu_seconds`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import valhalla


def main(extract_path: str, points_path: str, work_directory: str) -> None:
    tile_directory = Path(work_directory)
    tile_directory.mkdir(parents=True, exist_ok=True)
    config = valhalla.get_config(tile_extract="", tile_dir=tile_directory)
    config["service_limits"]["pedestrian"]["max_matrix_location_pairs"] = 100_000
    config["mjolnir"]["concurrency"] = 1
    config_path = tile_directory / "valhalla.json"
    if not config_path.exists():
        config_path.write_text(json.dumps(config), encoding="utf-8")
        search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = "-m", "valhalla", "valhalla_build_tiles", "-c", config_path, extract_path
        environment = os.environ | {"PATH": search_path}
        subprocess.run([sys.executable, *command], check=True, capture_output=True, env=environment)
    actor = valhalla.Actor(config_path)
    points = json.loads(Path(points_path).read_text(encoding="utf-8"))
    request = {"sources": points, "targets": points, "costing": "pedestrian", "verbose": False}
    request["costing_options"] = {"pedestrian": {"use_ferry": 0}}
    start = time.process_time()
    kilometres = actor.matrix(request)["sources_to_targets"]["distances"]
    cpu_seconds = time.process_time() - start
    metres = [[distance and distance * 1000 for distance in row] for row in kilometres]
    print(json.dumps({"metres": metres, "cpu_seconds": cpu_seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
