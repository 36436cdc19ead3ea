"""Randomised people, rooms and radars, rendered to raw samples.

People move in the *room's* axes, with the sensor at the origin: +x is the performer's right, +y is the way the
performer faces, +z is up. `echo` turns those into the sensor's axes.
"""
