//! Covering a concave mesh with convex hulls, by the `parry3d` crate's V-HACD (Mamou, 2016).

use parry3d::{
    math::Vector,
    transformation::vhacd::{VHACD, VHACDParameters},
};

use super::{ConvexHull, Mesh};
use crate::{
    base::{Error, ShapeFault},
    geometry::Level,
};

impl Mesh {
    /// Convex hulls that together are about the solid inside a closed mesh, so that a dynamic body can have
    /// its shape. Hollows that are under a sixtieth of its length are filled in.
    ///
    /// This takes up to seconds, and its result may differ between machines. So run it when you prepare an
    /// asset, and keep the hulls' [vertices](ConvexHull::vertices).
    ///
    /// # Errors
    /// If the mesh is flat.
    pub fn decompose(&self) -> Result<Vec<ConvexHull>, Error> {
        ConvexHull::new(self.vertices().iter().copied())?;
        // The crate's tolerances suit a mesh of about unit size.
        let [min, max] = [self.0.bounds().min, self.0.bounds().max].map(Vector::from);
        let size = (max - min).max_element();
        let points: Vec<Vector> = self.vertices().iter().map(|&at| (Vector::from(at) - min) / size).collect();
        let parts = VHACD::decompose(&VHACDParameters::default(), &points, self.triangles(), true);
        let surfaces = parts.compute_primitive_intersections(&points, self.triangles()).into_iter();
        let hull = |surface: Vec<Vector>| ConvexHull::new(surface.into_iter().map(|at| at * size + min)).ok();
        let hulls: Vec<ConvexHull> = surfaces.filter_map(hull).collect();
        if hulls.is_empty() { Err(ShapeFault::NoVolume.into()) } else { Ok(hulls) }
    }
}
