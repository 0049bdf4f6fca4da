//! 2D shapes as circles and lines.

use crate::{
    geometry::d2::Hull,
    math::vector64::{self, add_scaled, to_f32},
};

/// The two kinds of figure that a renderer must be able to draw. No more will be added.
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
    let is_segment = hull.vertices().len() == 2 && hull.radius == 0.0;
    for [from, to] in hull.edges().skip(is_segment.into()) {
        if hull.radius > 0.0 {
            draw(Figure::Circle { center: to_f32(to), radius: hull.radius as f32 });
        }
        let ends = match vector64::normalize(vector64::between(from, to)) {
            Some([x, y]) => [from, to].map(|end| add_scaled(end, [y, -x], hull.radius)),
            None => [to, add_scaled(to, hull.rotation, hull.radius)],
        };
        let [from, to] = ends.map(to_f32);
        draw(Figure::Line { from, to });
    }
}
