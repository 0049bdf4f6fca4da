//! Cutting a concave polygon into convex ones.
//!
//! The `earcut` crate triangulates it. The diagonals that convexity does not need are then removed, by the
//! method of Hertel and Mehlhorn (1983). The longest go first, as they bound the slivers.

use earcut::Earcut;
use rustc_hash::FxHashMap;
use throng_exec::{greater, ieee};

use super::{MAX_VERTICES, Polygon, hull::cross};
use crate::{
    base::{
        Error, PolygonFault,
        check::{self, RESOLUTION},
    },
    math::vector64::{Point, between, length, to_f32, to_f64},
};

/// The most vertices of an outline and its holes together. Every pair of edges is tested.
const MAX_OUTLINE_VERTICES: usize = 4096;

type Ring = Vec<Point<2>>;

impl Polygon {
    /// Cuts the polygon of any `outline` into convex ones, which can be the colliders of one body. The
    /// outline may run either way, and may repeat a vertex.
    ///
    /// # Errors
    /// If the outline crosses itself, has no area or over 4,096 vertices, or a coordinate is beyond ±1e9.
    pub fn decompose(outline: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Vec<Self>, Error> {
        Self::decompose_with_holes(outline, [[[0.0; 2]; 0]; 0])
    }

    /// As [`Polygon::decompose`], but the polygons of the `holes` are left open.
    ///
    /// # Errors
    /// Also if a hole is not inside the outline, or overlaps another.
    pub fn decompose_with_holes(
        outline: impl IntoIterator<Item = impl Into<[f32; 2]>>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<[f32; 2]>>>,
    ) -> Result<Vec<Self>, Error> {
        let limit = MAX_OUTLINE_VERTICES + 1;
        let mut rings = vec![outline.into_iter().take(limit).map(Into::into).collect()];
        rings.extend(
            holes.into_iter().take(limit).map(|hole| hole.into_iter().take(limit).map(Into::into).collect()),
        );
        ieee(|| decompose(&rings))
    }
}

fn decompose(rings: &[Vec<[f32; 2]>]) -> Result<Vec<Polygon>, Error> {
    check::count("vertices", rings.iter().map(Vec::len).sum(), MAX_OUTLINE_VERTICES)?;
    let mut farthest = 0.0;
    for (index, &vertex) in rings.iter().flatten().enumerate() {
        let vertex = check::offset("coordinate", vertex).map_err(Error::in_item("polygon vertex", index))?;
        farthest = greater(length(to_f64(vertex)), farthest);
    }
    let mut rings: Vec<Ring> = rings.iter().map(|ring| ring.iter().copied().map(to_f64).collect()).collect();
    check_crossings(&rings).map_err(Error::InvalidPolygon)?;
    let min_edge = 2.0 * greater(f64::from(RESOLUTION) * farthest, check::MIN_LENGTH.into());
    rings.iter_mut().for_each(|ring| weld(ring, min_edge));

    let (mut points, mut hole_starts, mut corners) = (rings[0].clone(), Vec::new(), Vec::<usize>::new());
    for hole in rings[1..].iter().filter(|hole| hole.len() > 2) {
        hole_starts.push(points.len());
        points.extend(hole);
    }
    Earcut::new().earcut(points.iter().copied(), &hole_starts, &mut corners);
    if corners.is_empty() {
        return Err(Error::InvalidPolygon(PolygonFault::Flat));
    }
    if earcut::deviation(points.iter().copied(), &hole_starts, &corners) > 1e-6 {
        return Err(Error::InvalidPolygon(PolygonFault::Overlapping));
    }
    let pieces = merge(&points, corners.as_chunks().0).into_iter();
    let polygons = pieces.map(|piece| Polygon::new(piece.into_iter().map(|index| to_f32(points[index]))));
    // What is refused here is thinner than rounding.
    let polygons: Vec<Polygon> = polygons.filter_map(Result::ok).collect();
    if polygons.is_empty() { Err(Error::InvalidPolygon(PolygonFault::Flat)) } else { Ok(polygons) }
}

/// The ends of each edge of a closed `ring`.
fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// It is positive if the three points turn left.
fn turn(a: Point<2>, b: Point<2>, c: Point<2>) -> f64 {
    cross(between(a, b), between(b, c))
}

fn check_crossings(rings: &[Ring]) -> Result<(), PolygonFault> {
    let edges: Vec<[Point<2>; 2]> = rings.iter().flat_map(|ring| edges(ring)).collect();
    let splits = |[a, b]: [Point<2>; 2], [c, d]: [Point<2>; 2]| turn(a, b, c) * turn(a, b, d) < 0.0;
    for (second, &edge) in edges.iter().enumerate() {
        if let Some(first) =
            edges[..second].iter().position(|&other| splits(edge, other) && splits(other, edge))
        {
            return Err(PolygonFault::Crossing([first, second]));
        }
    }
    Ok(())
}

/// Drops each vertex that is within `distance` of the one before it.
fn weld(ring: &mut Ring, distance: f64) {
    ring.dedup_by(|next, last| length(between(*last, *next)) < distance);
    while ring.len() > 1 && length(between(ring[0], ring[ring.len() - 1])) < distance {
        ring.pop();
    }
}

/// Joins the `triangles` into convex pieces, which are anticlockwise.
fn merge(points: &[Point<2>], triangles: &[[usize; 3]]) -> Vec<Vec<usize>> {
    let is_convex = |[a, b, c]: [usize; 3]| turn(points[a], points[b], points[c]) >= 0.0;
    let anticlockwise =
        |&[a, b, c]: &[usize; 3]| if is_convex([a, b, c]) { vec![a, b, c] } else { vec![c, b, a] };
    let mut pieces: Vec<Vec<usize>> = triangles.iter().map(anticlockwise).collect();
    let mut owners: FxHashMap<[usize; 2], usize> = pieces
        .iter()
        .enumerate()
        .flat_map(|(owner, piece)| edges(piece).map(move |edge| (edge, owner)))
        .collect();
    let mut diagonals: Vec<[usize; 2]> =
        owners.keys().copied().filter(|&[a, b]| a < b && owners.contains_key(&[b, a])).collect();
    diagonals.sort_unstable_by_key(|&[a, b]| (!length(between(points[a], points[b])).to_bits(), a, b));
    for [a, b] in diagonals {
        let [kept, joined] = [owners[&[a, b]], owners[&[b, a]]];
        // The one then runs from `b` round to `a`, and the other from `a` round to `b`.
        for (owner, first) in [(kept, b), (joined, a)] {
            let place = pieces[owner].iter().position(|&index| index == first);
            pieces[owner].rotate_left(place.expect("a piece has the ends of its edges"));
        }
        let [one, other] = [&pieces[kept], &pieces[joined]];
        if kept != joined
            && one.len() + other.len() - 2 <= MAX_VERTICES
            && is_convex([one[one.len() - 2], a, other[1]])
            && is_convex([other[other.len() - 2], b, one[1]])
        {
            let other = std::mem::take(&mut pieces[joined]);
            owners.extend(edges(&other).map(|edge| (edge, kept)));
            pieces[kept].extend(&other[1..other.len() - 1]);
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
