"""Steps in a module of their own, so that worker processes can import them."""

import os
import time
from pathlib import Path

import polars as pl


def scaled(shared, task):
    return pl.DataFrame({"value": [int(shared["array"].sum()) * task + shared["frame"].height]})


def slow_and_logged(folder, task):
    Path(folder, f"{task}-{os.getpid()}-{time.time_ns()}").touch()
    time.sleep(0.2)
    return pl.DataFrame({"value": [task]})


def refusing(error, task):
    raise error


def with_array(shared, task):
    return {"array": shared["array"] * task, "frame": scaled(shared, task)}
