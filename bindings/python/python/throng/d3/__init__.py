"""The 3D world. A rotation is a quaternion (x, y, z, w). Spins and torques are vectors in the world."""

from throng._native import d3 as _classes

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
