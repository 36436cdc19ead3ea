"""Training, teaching and scoring. Only the modules that fit weights import PyTorch."""
