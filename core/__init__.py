"""Ladera's mathematics, files and figures. Nothing here imports Qt."""

from pathlib import Path

VERSION = "0.1.0"
RESOURCES = Path(__file__).resolve().parent.parent / "resources"
