"""Recording and calibrating with a live sensor. Nothing here reads or writes a terminal."""
