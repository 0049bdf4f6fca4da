//! Convex polyhedra: their faces, their mass, and their support map.

use std::{array, fmt, ops::Range, sync::Arc};

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, baseline_token, greater, ieee, lesser};

use super::{hull::Point, quickhull};
use crate::{
    base::{
        Error, ShapeFault, StateHasher,
        check::{self, MIN_LENGTH, RESOLUTION},
    },
    geometry::{MAX_FACETS, MassProperties, facet_normal},
    math::{
        self, cross, dot, matrix,
        vector64::{between, length, normalize, to_f32, to_f64},
        wide,
    },
};

/// A hull keeps at most this many vertices: those that stand out the most.
const MAX_VERTICES: usize = 1024;

/// Points that are within this fraction of the hull's size from a face or an edge are taken to be on it.
const FLATNESS: f64 = 2e-5;

/// The convex hull of some points. Clones share its memory.
#[derive(Clone)]
pub struct ConvexHull(pub(super) Arc<Polyhedron>);

pub(crate) struct Polyhedron {
    /// In order of their coordinates.
    pub vertices: Box<[[f32; 3]]>,
    /// The same in blocks of eight. The last vertex repeats to fill the last block.
    blocks: Box<[[[f32; LANES]; 3]]>,
    pub faces: Box<[Polygon]>,
    /// The indices of the faces' vertices, and of the vertices' faces.
    corners: Box<[u16]>,
    faces_of_vertices: Box<[Box<[u16]>]>,
    pub mass: MassProperties<3>,
    pub inner_ball: ([f32; 3], f32),
    /// The distance from the inner ball's centre to the farthest vertex.
    pub reach: f64,
    /// A bound on the error of a vertex's height, in `f32`.
    rounding: f64,
    pub checksum: u64,
}

/// A face, whose points `p` have `p·normal = offset`.
pub(crate) struct Polygon {
    pub normal: Point,
    pub offset: f64,
    /// Its range of [`Polyhedron::corners`].
    corners: Range<usize>,
}

impl ConvexHull {
    /// Takes the hull of any `points`. Those that are inside it, or on a face or an edge, are dropped. Of a
    /// hull with over 1,024 vertices, those that stand out the least are dropped too.
    ///
    /// # Errors
    /// If the points lie on one plane or line, there are over 2²⁴, or a coordinate is not finite or is beyond
    /// ±1e9.
    pub fn new(points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Result<Self, Error> {
        let points = points.into_iter().take(MAX_FACETS + 1).map(Into::into).collect();
        Polyhedron::new(points).map(|polyhedron| Self(Arc::new(polyhedron)))
    }

    /// The hull's vertices.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.0.vertices
    }

    /// Each face, as indices of [`vertices`](Self::vertices) that are anticlockwise from outside.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u16]> {
        self.0.faces.iter().map(|face| self.0.corners_of(face))
    }
}

impl Polyhedron {
    fn new(points: Vec<[f32; 3]>) -> Result<Self, Error> {
        ieee(|| {
            check::count("points", points.len(), MAX_FACETS)?;
            for (index, &point) in points.iter().enumerate() {
                check::offset("coordinate", point).map_err(Error::in_item("point", index))?;
            }
            let mut vertices: Vec<Point> =
                points.into_iter().map(|point| to_f64(point).map(|x| x + 0.0)).collect();
            vertices.sort_unstable_by(|a, b| a.partial_cmp(b).expect("they are finite"));
            vertices.dedup();
            // The last round drops nothing. So a hull follows from its own vertices, and is saved to the bit.
            loop {
                let (triangles, faces) = find_faces(&vertices)?;
                let mut used: Vec<u32> = faces.iter().flat_map(|face| face.1.iter().copied()).collect();
                used.sort_unstable();
                used.dedup();
                if used.len() == vertices.len() {
                    return Ok(Self::from_faces(&vertices, &triangles, &faces));
                }
                vertices = used.into_iter().map(|index| vertices[index as usize]).collect();
            }
        })
    }

    fn from_faces(points: &[Point], triangles: &[[u32; 3]], found: &[(Point, Vec<u32>)]) -> Self {
        let vertices: Box<[[f32; 3]]> = points.iter().map(|&point| to_f32(point)).collect();
        let block = |chunk: &[[f32; 3]]| {
            array::from_fn(|axis| array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)][axis]))
        };
        let mut corners = Vec::new();
        let mut faces_of_vertices = vec![Vec::new(); points.len()];
        let mut faces = Vec::new();
        for (number, (normal, indices)) in (0..).zip(found) {
            let first = corners.len();
            corners.extend(indices.iter().map(|&index| index as u16));
            indices.iter().for_each(|&index| faces_of_vertices[index as usize].push(number));
            let offset =
                indices.iter().map(|&index| dot(points[index as usize], *normal)).fold(f64::MIN, greater);
            faces.push(Polygon { normal: *normal, offset, corners: first..corners.len() });
        }
        let tetrahedra = triangles
            .iter()
            .map(|corners| tetrahedron(points[0], corners.map(|index| points[index as usize])));
        let mass = tetrahedra.fold(MassProperties::NONE, MassProperties::plus);
        let inner_radius =
            faces.iter().map(|face| face.offset - dot(mass.center, face.normal)).fold(f64::MAX, lesser);
        let mut hash = StateHasher::new(0);
        vertices.iter().for_each(|&vertex| hash.floats(vertex));
        Self {
            blocks: vertices.chunks(LANES).map(block).collect(),
            vertices,
            faces: faces.into(),
            corners: corners.into(),
            faces_of_vertices: faces_of_vertices.into_iter().map(Into::into).collect(),
            mass,
            inner_ball: (to_f32(mass.center), inner_radius as f32),
            reach: points.iter().map(|&point| length(between(mass.center, point))).fold(0.0, greater),
            rounding: 2.0
                * f64::from(f32::EPSILON)
                * points.iter().map(|&point| length(point)).fold(0.0, greater),
            checksum: hash.finish(),
        }
    }

    pub fn corners_of(&self, face: &Polygon) -> &[u16] {
        &self.corners[face.corners.clone()]
    }

    /// The ends of each edge.
    pub fn edges(&self) -> impl Iterator<Item = [[f32; 3]; 2]> {
        let edges = self.faces.iter().map(|face| self.corners_of(face)).flat_map(|corners| {
            (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
        });
        edges.filter(|[from, to]| from < to).map(|ends| ends.map(|end| self.vertices[usize::from(end)]))
    }

    /// The index of the farthest vertex along a unit `direction`.
    #[inline]
    pub fn support(&self, direction: Point) -> usize {
        let simd = baseline_token();
        let direction = wide::splat(simd, direction.map(|part| part as f32));
        let [mut heights, mut blocks] = [f32::MIN, 0.0].map(|start| f32x8::splat(simd, start));
        for (number, block) in self.blocks.iter().enumerate() {
            let height = dot(block.each_ref().map(|lanes| f32x8::load_array_ref(simd, lanes)), direction);
            blocks = height.simd_gt(heights).select(f32x8::splat(simd, number as f32), blocks);
            heights = wide::max(height, heights);
        }
        let greatest = greatest_lane(heights.to_array());
        let lane = heights.simd_eq(greatest).to_bitmask().trailing_zeros() as usize % LANES;
        (blocks[lane] as usize * LANES + lane).min(self.vertices.len() - 1)
    }

    /// How far the vertices reach along a unit `direction`, rounded up.
    #[inline]
    pub fn extent(&self, direction: Point) -> f64 {
        let simd = baseline_token();
        let direction = wide::splat(simd, direction.map(|part| part as f32));
        let height = |block: &[[f32; LANES]; 3]| {
            dot(block.each_ref().map(|lanes| f32x8::load_array_ref(simd, lanes)), direction)
        };
        let heights = self.blocks[1..].iter().map(height).fold(height(&self.blocks[0]), wide::max);
        f64::from(greatest_lane(heights.to_array())) + self.rounding
    }

    pub fn contains(&self, point: Point) -> bool {
        self.faces.iter().all(|face| dot(point, face.normal) <= face.offset)
    }

    /// The time at which a ray from outside enters, and the normal there.
    pub fn cast_ray(&self, [start, direction]: [Point; 2], max_time: f64) -> Option<(f64, Point)> {
        let aside = cross(between(start, self.mass.center), direction);
        if dot(aside, aside) > 1.001 * self.reach * self.reach * dot(direction, direction) {
            return None;
        }
        let (mut entry, mut exit) = ((f64::MIN, &self.faces[0]), max_time);
        for face in &self.faces {
            let (height, rate) = (dot(start, face.normal) - face.offset, dot(direction, face.normal));
            if rate == 0.0 && height > 0.0 {
                return None;
            }
            let time = -height / rate;
            entry = if rate < 0.0 && time > entry.0 { (time, face) } else { entry };
            exit = if rate > 0.0 { lesser(time, exit) } else { exit };
        }
        (0.0..=exit).contains(&entry.0).then_some((entry.0, entry.1.normal))
    }

    /// Of the faces at a `vertex`, the one that looks most nearly along `direction`.
    #[inline]
    pub fn best_face(&self, vertex: usize, direction: Point) -> &Polygon {
        let faces = self.faces_of_vertices[vertex].iter().map(|&face| &self.faces[usize::from(face)]);
        let aligned = faces.map(|face| (dot(face.normal, direction), face));
        aligned.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("a vertex has faces").1
    }
}

#[inline]
fn greatest_lane(lanes: [f32; LANES]) -> f32 {
    let half: [f32; 4] = array::from_fn(|lane| greater(lanes[lane], lanes[lane + 4]));
    greater(greater(half[0], half[2]), greater(half[1], half[3]))
}

/// A face's normal, and the indices of its corners.
type FoundFace = (Point, Vec<u32>);

/// The hull's triangles, and its faces, each of which is all the triangles in one plane.
fn find_faces(points: &[Point]) -> Result<(Vec<[u32; 3]>, Vec<FoundFace>), Error> {
    let first = *points.first().ok_or(ShapeFault::Empty("point"))?;
    let [size, farthest] =
        [first, [0.0; 3]].map(|from| points.iter().map(|&to| length(between(from, to))).fold(0.0, greater));
    let tolerance = greater(greater(FLATNESS * size, f64::from(RESOLUTION) * farthest), MIN_LENGTH.into());
    let triangles = quickhull::triangles(points, tolerance, MAX_VERTICES).ok_or(ShapeFault::NoVolume)?;
    let mut vertices = triangles.as_flattened().to_vec();
    vertices.sort_unstable();
    vertices.dedup();

    // The largest triangle of a face gives the most precise normal.
    let normal_of = |corners: &[u32; 3]| facet_normal(&corners.map(|index| points[index as usize]));
    let mut left = triangles.clone();
    left.sort_by(|a, b| length(normal_of(a)).total_cmp(&length(normal_of(b))));
    let mut faces = Vec::new();
    while let Some(seed) = left.pop() {
        let Some(normal) = normalize(normal_of(&seed)) else { continue };
        let is_in_plane = |index: &u32| {
            dot(between(points[*index as usize], points[seed[0] as usize]), normal) <= tolerance
        };
        left.retain(|corners| !corners.iter().all(is_in_plane));
        let corners =
            outline(points, vertices.iter().copied().filter(is_in_plane).collect(), normal, tolerance);
        faces.extend((corners.len() > 2).then_some((normal, corners)));
    }
    if faces.len() < 4 { Err(ShapeFault::NoVolume.into()) } else { Ok((triangles, faces)) }
}

/// The corners among the vertices of a flat face, anticlockwise about its `normal`.
fn outline(points: &[Point], mut indices: Vec<u32>, normal: Point, tolerance: f64) -> Vec<u32> {
    let at = |index: u32| points[index as usize];
    let middle = math::scale(
        indices.iter().map(|&index| at(index)).fold([0.0; 3], math::add),
        1.0 / indices.len() as f64,
    );
    let [_, u, v] = math::spatial::basis_along(normal);
    let v = math::scale(v, dot(cross(u, v), normal));
    let angle = |&index: &u32| {
        libm::atan2(dot(between(middle, at(index)), v) + 0.0, dot(between(middle, at(index)), u))
    };
    indices.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    let mut place = 0;
    while place < indices.len() && indices.len() > 2 {
        let [before, corner, after] =
            [indices.len() - 1, 0, 1].map(|step| at(indices[(place + step) % indices.len()]));
        let chord = between(before, after);
        if dot(cross(between(before, corner), chord), normal) > tolerance * length(chord) {
            place += 1;
        } else {
            indices.remove(place);
            place = 0;
        }
    }
    indices
}

/// The second moments of a tetrahedron are `m / 20 Σ r rᵀ`, where `r` leads from its centroid to each corner.
fn tetrahedron(apex: Point, [a, b, c]: [Point; 3]) -> MassProperties<3> {
    let mass = dot(facet_normal(&[a, b, c]), between(apex, a)).abs() / 6.0;
    let center = math::scale([apex, a, b, c].into_iter().fold([0.0; 3], math::add), 0.25);
    let offsets = [apex, a, b, c].map(|corner| between(center, corner));
    MassProperties {
        mass,
        center,
        second: matrix(|i, j| mass / 20.0 * offsets.iter().map(|r| r[i] * r[j]).sum::<f64>()),
    }
}

impl PartialEq for ConvexHull {
    fn eq(&self, other: &Self) -> bool {
        self.vertices() == other.vertices()
    }
}

impl fmt::Debug for ConvexHull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.vertices()).finish()
    }
}
