"""The 2D world. A rotation is an angle in radians. Angles, spins and torques are positive anticlockwise."""

from throng._native import d2 as _classes

Attractor = _classes.Attractor
Body = _classes.Body
Bulk = _classes.Bulk
Collider = _classes.Collider
Joint = _classes.Joint
Particle = _classes.Particle
Shape = _classes.Shape
Snapshot = _classes.Snapshot
World = _classes.World
Worlds = _classes.Worlds
