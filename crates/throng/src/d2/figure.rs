//! 2D shapes as circles and lines.

use crate::{
    convex::{self, narrow, toward},
    plane::Hull,
};

/// All that a renderer has to be able to draw. There will be no more kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The outline of a circle.
    Circle {
        /// Its centre.
        center: [f32; 2],
        /// Its radius.
        radius: f32,
    },
    /// A straight line.
    Line {
        /// One end.
        from: [f32; 2],
        /// The other.
        to: [f32; 2],
    },
}

pub(super) fn trace(hull: &Hull<'_>, mut draw: impl FnMut(Figure)) {
    let is_segment: bool = hull.vertices().len() == 2 && hull.radius == 0.0;
    for [from, to] in hull.edges().skip(is_segment.into()) {
        if hull.radius > 0.0 {
            draw(Figure::Circle { center: narrow(to), radius: hull.radius as f32 });
        }
        let ends: [[f64; 2]; 2] = match convex::direction(convex::between(from, to)) {
            Some([x, y]) => [from, to].map(|end| toward(end, [y, -x], hull.radius)),
            None => [to, toward(to, hull.turn, hull.radius)],
        };
        let [from, to]: [[f32; 2]; 2] = ends.map(narrow);
        draw(Figure::Line { from, to });
    }
}
