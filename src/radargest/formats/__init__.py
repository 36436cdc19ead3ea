"""Recordings and radar settings on disk: one module per format, behind `read`."""

from radargest.formats.point_csv import write_points
from radargest.formats.reader import read
from radargest.formats.settings import load_radar

__all__ = ["load_radar", "read", "write_points"]
