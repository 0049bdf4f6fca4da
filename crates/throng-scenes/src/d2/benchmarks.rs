//! Scenes after Box2D's benchmarks, by Erin Catto, built from their sizes. Each has those sizes at its default
//! count, and grows with the count. The container or the ground is the last body.

use std::f32::consts::TAU;

use super::{
    Body, Collider, SceneDef, Shape,
    per_dimension::rigid::{columns, cube, jittered, lattice, slab, solid, walls, with_gravity},
};
use crate::{
    Kind, Script,
    sampling::{self, rotated},
};

/// The factor by which lengths grow from the `usual` count, for a scene that is filled by area.
fn scale(count: usize, usual: usize, least: f32) -> f32 {
    throng_exec::greater((count as f32 / usual as f32).sqrt(), least)
}

/// Shelves of separate pyramids of unit boxes, each on a base of ten.
pub(crate) fn many_pyramids(count: usize) -> SceneDef {
    const BASE: usize = 10;
    const BOXES: usize = BASE * (BASE + 1) / 2;
    const PITCH: [f32; 2] = [BASE as f32 + 1.0, BASE as f32 + 2.0];
    let pyramids = count.div_ceil(BOXES).max(1);
    let per_shelf = columns(pyramids, 1.0);
    let half_width = per_shelf as f32 * PITCH[0] / 2.0;
    let pyramid = |index: usize| {
        let left = (index % per_shelf) as f32 * PITCH[0] + 0.5 - half_width;
        let bottom = (index / per_shelf) as f32 * PITCH[1];
        let places = (0..BASE).flat_map(|row| (0..BASE - row).map(move |column| [column as f32, row as f32]));
        places.map(move |[column, row]| {
            solid([left + column + (1.0 + row) / 2.0, bottom + row + 0.5], cube(1.0))
        })
    };
    let shelf = |index: usize| {
        let y = index as f32 * PITCH[1];
        Collider::new(Shape::Segment { a: [-half_width, y], b: [half_width, y] })
    };
    let shelves = Body::new(Kind::Static, [0.0; 2], (0..pyramids.div_ceil(per_shelf)).map(shelf).collect());
    with_gravity((0..pyramids).flat_map(pyramid).take(count).chain([shelves]).collect())
}

/// Pentagons fall into a pen of overlapping tiles, and a block ploughs through them.
pub(crate) fn junkyard(count: usize, seed: u64) -> SceneDef {
    const LEG_STEPS: u32 = 450;
    let rng = &mut sampling::rng(seed);
    let half_width = (80.0 * scale(count, 8000, 0.15)).round();
    let vertices: Vec<[f32; 2]> = (0..5_u8).map(|k| rotated([0.25, 0.0], TAU * f32::from(k) / 5.0)).collect();
    let (points, [_, half_height]) = lattice(count, (2.5 * half_width) as usize, 0.75);
    let pentagon = |[x, y]: [f32; 2]| {
        solid(jittered(rng, [x, y + half_height + 10.0], 0.1), Shape::Polygon { vertices: vertices.clone() })
    };

    let floor = (0..=2 * half_width as usize).map(|tile| slab([tile as f32 - half_width, -0.5], [0.55, 0.5]));
    let side = |x: f32| {
        (0..(half_height + 20.0) as usize * 2).map(move |tile| slab([x, tile as f32 + 0.5], [0.5, 0.55]))
    };
    let pen =
        Body::new(Kind::Static, [0.0; 2], floor.chain(side(-half_width)).chain(side(half_width)).collect());
    let mut plough = Body::new(Kind::Kinematic, [-0.375 * half_width, 4.0], vec![slab([0.0; 2], [2.0, 4.0])]);
    plough.velocity = [0.75 * half_width * 60.0 / LEG_STEPS as f32, 0.0];

    let mut scene = with_gravity(points.into_iter().map(pentagon).chain([plough, pen]).collect());
    scene.script = Script::Pace { leg_steps: LEG_STEPS };
    scene
}

/// Bodies of two triangles, like arrowheads 2 m high, fall in columns into a pen.
pub(crate) fn compounds(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let size = scale(count, 3000, 0.1);
    let (points, [_, half_height]) = lattice(count, (20.0 * size) as usize, 2.2);
    let wing = |side: f32| {
        let mut vertices = vec![[side, 0.0], [0.0, 2.0], [0.0, 1.0]];
        if side < 0.0 {
            vertices.reverse();
        }
        Collider::new(Shape::Polygon { vertices })
    };
    let arrowhead = |[x, y]: [f32; 2]| {
        Body::new(Kind::Dynamic, jittered(rng, [x, y + half_height], 0.09), vec![wing(-1.0), wing(1.0)])
    };
    let mut pen = walls([40.0 * size, half_height]);
    pen.pop();
    let pen = Body::new(Kind::Static, [0.0, half_height], pen);
    with_gravity(points.into_iter().map(arrowhead).chain([pen]).collect())
}

/// Capsules, balls and boxes in a ring of segments, at whose bottom a long blade spins.
pub(crate) fn spinner(count: usize, seed: u64) -> SceneDef {
    const SEGMENTS: u16 = 360;
    let rng = &mut sampling::rng(seed);
    let radius = 40.0 * scale(count, 6076, 0.15);
    let shapes = [
        Shape::Capsule { a: [-0.15, 0.0], b: [0.15, 0.0], radius: 0.2 },
        Shape::Ball { radius: 0.35 },
        cube(0.6),
    ];
    // The bodies start in rows across the ring, from its top down, and clear of the blade, which lies flat.
    let (pitch, hub) = (0.75, 1.5 - radius / 2.0);
    let reach = (radius / pitch) as i32;
    let cells = (-reach..=reach).rev().flat_map(|row| (-reach..=reach).map(move |column| [column, row]));
    let is_free = |&[x, y]: &[f32; 2]| (x * x + y * y).sqrt() < radius - pitch && (y - hub).abs() > 1.0;
    let points = cells.map(|cell| cell.map(|index| index as f32 * pitch)).filter(is_free).take(count);
    let bodies = points.zip(shapes.iter().cycle()).map(|(point, shape)| {
        let mut body = solid(jittered(rng, point, 0.02), shape.clone());
        body.colliders[0].friction = 0.1;
        body
    });

    let mut blade = Body::new(Kind::Kinematic, [0.0, hub], vec![slab([0.0; 2], [radius / 2.0, 0.4])]);
    blade.angular_velocity = 5.0;
    let corner = |index: u16| rotated([radius, 0.0], TAU * f32::from(index % SEGMENTS) / f32::from(SEGMENTS));
    let segment = |index: u16| Collider::new(Shape::Segment { a: corner(index), b: corner(index + 1) });
    let ring = Body::new(Kind::Static, [0.0; 2], (0..SEGMENTS).map(segment).collect());
    with_gravity(bodies.chain([blade, ring]).collect())
}

/// Small boxes in a turning drum of many polygons, four of which are paddles.
pub(crate) fn washer(count: usize, seed: u64) -> SceneDef {
    const STAVES: u8 = 36;
    let rng = &mut sampling::rng(seed);
    let radius = 16.0 * scale(count, 8100, 0.1);
    let sector = |[inner, outer]: [f32; 2], [from, to]: [f32; 2]| {
        let corners = [(inner, from), (outer, from), (outer, to), (inner, to)];
        let corner =
            |(share, stave): (f32, f32)| rotated([share * radius, 0.0], TAU * stave / f32::from(STAVES));
        Collider::new(Shape::Polygon { vertices: corners.map(corner).into() })
    };
    let staves = (0..STAVES).map(f32::from).map(|stave| sector([1.0, 1.125], [stave - 0.1, stave + 1.1]));
    let paddles =
        (0..STAVES).step_by(9).map(f32::from).map(|stave| sector([0.875, 1.0], [stave - 0.5, stave + 0.5]));
    let mut drum = Body::new(Kind::Kinematic, [0.0; 2], staves.chain(paddles).collect());
    drum.angular_velocity = 25.0_f32.to_radians();
    let (points, _) = lattice(count, columns(count, 1.0), 0.21);
    let boxes = points.into_iter().map(|point| solid(jittered(rng, point, 0.004), cube(0.2)));
    with_gravity(boxes.chain([drum]).collect())
}
