//! One collider's contacts, and their points.
//!
//! A step keeps only one point of each contact, so the others are found again from the shapes when someone
//! asks for them.

use std::ops::ControlFlow;

use throng_exec::{greater, lesser};

use crate::{
    geometry::{Convex, Face, Geometry, Placed, Skin, cross},
    math::{
        self, dot,
        vector64::{Point, across, add_scaled, between, length, negate, normalize, to_f64},
    },
    state::{Contact, SolverSet, State},
};

pub(crate) const MAX_POINTS: usize = 4;

/// A face or an edge lies flat on the other shape if it is within about 2.5° of that.
const FLAT_COSINE: f64 = 0.999;

/// Visits the contacts of a collider that touch, whether they are awake or asleep.
pub(crate) fn for_each_contact<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    collider: u32,
    mut visit: impl FnMut(&Contact<N, D>),
) {
    let State { bodies, colliders, contacts, sleepers, .. } = state;
    let is_own = |contact: &&Contact<N, D>| contact.key.slots().contains(&collider);
    contacts.touching(collider).chain(sleepers.of_woken().filter(is_own)).for_each(&mut visit);
    let (row, body) = (colliders.pool.row(collider), colliders.pool[collider].body);
    if bodies.pool[body].asleep {
        sleepers.kept_by(body).filter(is_own).for_each(&mut visit);
    }
    if !colliders.sets.of(row).rests() {
        return;
    }
    // Any other sleeping contact is kept by a sleeper that lies against this collider.
    let around = D::Hull::of_box(colliders.boxes[row])
        .grown_bounds((2.0 * state.tolerances.speculative_distance).into());
    let search = colliders.tree.overlapping(&around, |other| {
        let keeper = colliders.pool[other].body;
        if keeper != body && colliders.sets.of(colliders.pool.row(other)) == SolverSet::Sleeping {
            let kept = sleepers.kept_by(keeper).filter(is_own);
            kept.filter(|contact| contact.key.slots().contains(&other)).for_each(&mut visit);
        }
        ControlFlow::Continue(())
    });
    search.expect("a world's boxes are valid");
}

/// Sums up those of the sorted `contacts` that are of one pair and face the same way. Within a step of the
/// exact solver, one manifold may pass from one contact to another.
pub(crate) fn merge_alike<const N: usize, D: Geometry<N>>(contacts: &mut Vec<Contact<N, D>>) {
    let mut len = 0;
    for index in 0..contacts.len() {
        let next = contacts[index];
        let mut of_pair = contacts[..len].iter_mut().rev().take_while(|kept| kept.is_of_same_pair(&next));
        let is_alike = |kept: &Contact<N, D>| {
            kept.part == next.part && f64::from(dot(kept.normal, next.normal)) > FLAT_COSINE
        };
        if let Some(kept) = of_pair.find(|kept| is_alike(kept)) {
            *kept = Contact::summary(&[*kept, next]);
        } else {
            contacts[len] = next;
            len += 1;
        }
    }
    contacts.truncate(len);
}

#[derive(Default)]
pub(crate) struct PointFinder<const N: usize> {
    faces: [Face<N>; 2],
    /// Each lies midway between the two shapes, and has their separation there.
    points: Vec<(Point<N>, f64)>,
}

impl<const N: usize> PointFinder<N> {
    /// The corners of a contact as its colliders now lie: at least one, and at most two in 2D and four in 3D.
    pub fn points_of<D: Geometry<N>>(
        &mut self,
        state: &State<N, D>,
        contact: &Contact<N, D>,
    ) -> &[(Point<N>, f64)] {
        let State { bodies, colliders, .. } = state;
        let shapes = contact.key.slots().map(|slot| &colliders.shapes[colliders.pool.row(slot)]);
        let placed: [Placed<'_, N, D>; 2] = [0, 1].map(|side| {
            let body = colliders.pool[contact.key.slots()[side]].body;
            Placed::new(&shapes[side].shape, bodies.pose(body).then(shapes[side].offset))
        });
        let side = usize::from(matches!(placed[0], Placed::Level(_)));
        self.points.clear();
        if let (Placed::Convex(hull), Some(normal)) = (&placed[side], normalize(to_f64(contact.normal))) {
            let toward = if side == 0 { normal } else { negate(normal) };
            let skin = Skin::of::<N, D>(&shapes[side].shape, 0.0);
            let margin = f64::from(state.tolerances.for_size(skin.size as f32).speculative_distance);
            placed[1 - side]
                .for_each_near(hull, margin, |piece, _| self.clip::<D>([hull, piece], toward, skin, margin));
            self.reduce(toward, 0.25 * margin);
        }
        self.points.retain(|(point, separation)| (math::sum(*point) + separation).is_finite());
        if self.points.is_empty() {
            self.points.push((to_f64(contact.finite_point()), 0.0));
        }
        &self.points
    }

    /// Adds the points at which two shapes come within a `margin` along a `normal`, from the first to the
    /// second.
    fn clip<'a, D: Geometry<N>>(
        &mut self,
        hulls: [&D::Hull<'a>; 2],
        normal: Point<N>,
        skin: Skin,
        margin: f64,
    ) {
        let directions = [normal, negate(normal)];
        (0..2).for_each(|side| hulls[side].support_face(directions[side], &mut self.faces[side]));
        let is_flat = |side: usize| dot(self.faces[side].normal, directions[side]) > FLAT_COSINE;
        let edge = |side: usize| match self.faces[side].corners[..] {
            [a, b] => normalize(between(a, b)),
            _ => None,
        };
        let are_parallel = edge(0).zip(edge(1)).is_some_and(|(a, b)| dot(a, b).abs() > FLAT_COSINE);
        let Some(side) = [1, 0].into_iter().find(|&side| is_flat(side) || are_parallel) else {
            let near = Skin { width: 0.0, ..skin }.measure::<N, D>(hulls[0], hulls[1], Some(directions[1]));
            let is_this_contact = near.gap <= margin && dot(near.normal, directions[1]) > 0.9;
            let point = add_scaled(near.point, near.normal, 0.5 * near.gap);
            return self.points.extend(is_this_contact.then_some((point, near.gap)));
        };
        let [reference, incident] = self.faces.get_disjoint_mut([side, 1 - side]).expect("they are two");
        incident.clip_to(reference, directions[side]);
        let outward = if reference.normal == [0.0; N] { directions[side] } else { reference.normal };
        let radii = [hulls[side].radius(), hulls[1 - side].radius()];
        for &corner in &incident.corners {
            let separation = dot(between(reference.corners[0], corner), outward) - radii[0] - radii[1];
            let point = add_scaled(corner, outward, -radii[1] - 0.5 * separation);
            self.points.extend((separation <= margin).then_some((point, separation)));
        }
    }

    /// Keeps the points that reach the farthest in four directions across the `normal`, less those that are
    /// within a `distance` of another.
    fn reduce(&mut self, normal: Point<N>, distance: f64) {
        let Some(&(first, _)) = self.points.first() else { return };
        let farthest = |score: &dyn Fn(Point<N>) -> f64| {
            let better = |best: (Point<N>, f64), next: (Point<N>, f64)| {
                if score(next.0) > score(best.0) { next } else { best }
            };
            self.points.iter().copied().reduce(better).expect("there is a point")
        };
        let one = farthest(&|point| length(across(between(first, point), normal)));
        let two = farthest(&|point| length(across(between(one.0, point), normal)));
        let aside = if N == 3 { cross(between(one.0, two.0), normal) } else { [0.0; N] };
        let aside = normalize(aside).unwrap_or([0.0; N]);
        let off_line = |point: Point<N>| dot(between(one.0, point), aside);
        let three = farthest(&|point| greater(off_line(point), 0.0));
        let four = farthest(&|point| -lesser(off_line(point), 0.0));
        self.points.clear();
        self.points.push(one);
        self.points.extend(Some(three).filter(|corner| off_line(corner.0) > distance));
        self.points.extend(Some(two).filter(|corner| length(between(one.0, corner.0)) > distance));
        self.points.extend(Some(four).filter(|corner| off_line(corner.0) < -distance));
    }
}
