"""Frames in, events out. Nothing here needs PyTorch."""
