//! 3D shapes as circles and lines.

use crate::{
    geometry::d3::{Core, Hull},
    math::vector64::{add_scaled, to_f32},
};

/// The two kinds of figure that a renderer must be able to draw. No more will be added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The outline of a circle.
    Circle {
        /// Its centre.
        center: [f32; 3],
        /// The unit normal of the circle's plane.
        normal: [f32; 3],
        /// Its radius.
        radius: f32,
    },
    /// A straight line.
    Line {
        /// One end.
        from: [f32; 3],
        /// The other.
        to: [f32; 3],
    },
}

pub(super) fn trace(hull: &Hull<'_>, mut draw: impl FnMut(Figure)) {
    let line = |ends: [[f64; 3]; 2]| Figure::Line { from: to_f32(ends[0]), to: to_f32(ends[1]) };
    let [radius, height, _] = hull.half;
    match hull.core {
        Core::Box => trace_box(hull, draw),
        Core::Triangle => {
            (0..3).for_each(|corner| draw(line([hull.axes[corner], hull.axes[(corner + 1) % 3]])))
        }
        Core::Polyhedron(polyhedron) => {
            polyhedron.edges().for_each(|ends| draw(line(ends.map(|end| hull.vertex(end)))))
        }
        Core::Cylinder | Core::Cone => {
            let ends =
                [(radius, -height), (if matches!(hull.core, Core::Cone) { 0.0 } else { radius }, height)];
            for (radius, y) in ends.into_iter().filter(|end| end.0 > 0.0) {
                draw(Figure::Circle {
                    center: to_f32(hull.world_point([0.0, y, 0.0])),
                    normal: to_f32(hull.axes[1]),
                    radius: radius as f32,
                });
            }
            for [x, z] in [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]] {
                draw(line(ends.map(|(radius, y)| hull.world_point([x * radius, y, z * radius]))));
            }
        }
    }
}

/// A cuboid, a capsule or a ball.
fn trace_box(hull: &Hull<'_>, mut draw: impl FnMut(Figure)) {
    let Hull { center, axes, half, radius, .. } = *hull;
    let line = |middle: [f64; 3], axis: usize| -> Figure {
        let [from, to] = [-1.0, 1.0].map(|end| to_f32(add_scaled(middle, axes[axis], end * half[axis])));
        Figure::Line { from, to }
    };
    if radius == 0.0 {
        return hull.edges().for_each(|(middle, axis)| draw(line(middle, axis)));
    }
    let ends: &[f64] = if half[0] > 0.0 { &[-half[0], half[0]] } else { &[0.0] };
    for &end in ends {
        let center = to_f32(add_scaled(center, axes[0], end));
        axes.map(to_f32)
            .into_iter()
            .for_each(|normal| draw(Figure::Circle { center, normal, radius: radius as f32 }));
    }
    if half[0] > 0.0 {
        for (axis, side) in [(1, -radius), (1, radius), (2, -radius), (2, radius)] {
            draw(line(add_scaled(center, axes[axis], side), 0));
        }
    }
}
