"""Lets lit run the GoogleTest program and count its tests."""

import os
from pathlib import Path

import lit.formats

BUILD = os.environ.get("LANEWISE_BUILD", Path(__file__).parents[2] / "build")

config.name = "Lanewise-Unit"
config.test_format = lit.formats.GoogleTest(".", "-unit")
config.test_source_root = os.path.abspath(os.path.join(BUILD, "test/unit"))
config.test_exec_root = config.test_source_root
