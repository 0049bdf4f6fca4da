//! What is known of one island, and the effort that follows from it.

use throng_exec::{greater, lesser};

use crate::{
    exact::{MAX_BODIES, MAX_CONTACTS, MAX_LINKS},
    geometry::Geometry,
    joint::{JointConstraint, Linkage},
    narrow::{Constraint, Effort},
    solver::LOPSIDED_MASS_RATIO,
    state::{Bodies, DEFAULT_SUBSTEPS},
};

/// An island is *slender* if it has at most this many links, or at most an eighth more than it has bodies. A
/// direct solve of a tree takes linear time.
const FEW_LINKS: u32 = 48;

/// A fast blow on more new links than this is taken for part of a shower.
const MAX_STRUCK_LINKS: u32 = 12;

/// Ragdolls get the exact solver only under a body that is this many times as heavy as one of their limbs.
const CRUSHING_MASS_RATIO: f32 = 100.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Island {
    pub effort: Effort,
    /// Whether the state is to remember the island as a heap.
    pub is_remembered: bool,
    contacts: u32,
    bodies: u32,
    links: u32,
    joints: u32,
    /// How many joints are between two dynamic bodies, and how many of those are in loose linkages.
    joint_links: u32,
    loose_joints: u32,
    has_lopsided_linkage: bool,
    /// The effort that the pace of its fastest linkage needs.
    pace: Effort,
    unsettled_links: u32,
    interpenetrating_links: u32,
    /// How many contacts have only one point.
    point_contacts: u32,
    /// The sum of the links' sizes.
    size_sum: f32,
    is_strained: bool,
    /// How many contacts are crushed, and how many of those are between two faces.
    crushed: u32,
    crushed_flat: u32,
    /// Whether a strain is that of a structure, and not of bodies that have just met.
    has_lasting_strain: bool,
    has_bounce: bool,
    has_fast_blow: bool,
    rocks: bool,
    /// The least and the greatest inverse mass. They are measured only for a candidate for the exact solver.
    inverse_masses: [f32; 2],
}

impl Island {
    pub fn new(bodies: u32) -> Self {
        Self { bodies, inverse_masses: [f32::INFINITY, 0.0], ..Self::default() }
    }

    #[inline(always)]
    pub fn add(&mut self, constraint: &Constraint) {
        let [a, b] = constraint.body_refs;
        let is_link = a.is_dynamic() & b.is_dynamic();
        self.contacts += 1;
        self.links += u32::from(is_link);
        self.unsettled_links += u32::from(is_link & !constraint.history().is_settled());
        self.interpenetrating_links += u32::from(is_link & constraint.is_interpenetrating());
        self.point_contacts += u32::from(!constraint.has_many_points());
        self.size_sum += if is_link { constraint.size() } else { 0.0 };
    }

    pub fn add_joint(&mut self, joint: &JointConstraint, linkage: &Linkage) {
        self.joints += 1;
        self.pace = self.pace.max(joint.effort);
        self.joint_links += u32::from(joint.body_refs.iter().all(|body| body.is_dynamic()));
        self.loose_joints += u32::from(linkage.is_ragdoll());
        // No contact can tell that a light body has a heavy one behind it.
        self.has_lopsided_linkage |= linkage.is_lopsided;
        self.is_strained |= linkage.is_lopsided;
    }

    /// Whether the island is mostly limp figures of like masses, in which nobody sees a slight overlap.
    fn is_ragdolls(&self) -> bool {
        2 * self.loose_joints > self.bodies && !self.has_lopsided_linkage
    }

    /// Call before noting the strains anew, so that no contact counts twice.
    pub fn recount_crushed(&mut self) {
        [self.crushed, self.crushed_flat] = [0; 2];
    }

    #[inline(always)]
    pub fn note_strain(&mut self, constraint: &Constraint) {
        self.is_strained = true;
        self.crushed += u32::from(constraint.history().is_crushed());
        self.crushed_flat += u32::from(constraint.history().is_crushed_flat());
        self.has_lasting_strain |= constraint.history().is_settled() & !constraint.bounces();
        self.has_bounce |= constraint.bounces();
        self.has_fast_blow |= constraint.is_fast();
        self.rocks |= constraint.may_rock();
    }

    pub fn note_masses<const N: usize, D: Geometry<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraint: &Constraint,
    ) {
        for body in constraint.body_refs.into_iter().filter(|body| body.is_dynamic()) {
            let (cold, lane) = bodies.cold(body.row());
            let inverse_mass = cold.inverse_mass.get(lane);
            let [least, greatest] = self.inverse_masses;
            self.inverse_masses = [lesser(least, inverse_mass), greater(greatest, inverse_mass)];
        }
    }

    /// Whether the island is bodies that were put inside each other, and not a heap with a few such.
    fn is_tangled(&self) -> bool {
        self.interpenetrating_links > self.links / 16
    }

    pub fn needs_untangling(&self) -> bool {
        self.is_strained && self.is_tangled()
    }

    /// Whether the island is strained, is within the exact solver's limits, and has more to it than the one
    /// contact, or the one body on the ground, that the wide solver gets right.
    pub fn is_exact_candidate(&self) -> bool {
        self.is_strained
            && self.effort != Effort::Exact
            && (self.rocks || self.links > 0 && self.contacts > 1 || self.joints > 0)
            && self.bodies as usize <= MAX_BODIES
            && (self.links + self.joint_links) as usize <= MAX_LINKS
            && (self.contacts + self.joints) as usize <= MAX_CONTACTS
    }

    pub fn is_heap(&self, small_size: f32, substeps: u32) -> bool {
        self.is_strained
            && (self.bodies as usize > MAX_BODIES || self.is_ragdolls())
            && !self.is_tangled()
            && self.needed_effort(small_size, substeps) == Effort::Standard
    }

    /// Whether the exact solver's result repays its cost.
    fn needs_exact_solver(&self) -> bool {
        let [least, greatest] = self.inverse_masses;
        if self.is_ragdolls() {
            return self.crushed > 0 && greatest >= CRUSHING_MASS_RATIO * least;
        }
        let is_slender = self.links + self.joint_links <= FEW_LINKS.max(self.bodies + self.bodies / 8);
        let is_lopsided = greatest >= LOPSIDED_MASS_RATIO * least || self.has_lopsided_linkage;
        // A shower of like bodies looks like a stack for a moment, but most of its links are new.
        let is_structure = self.has_lasting_strain && self.unsettled_links <= 1 + self.bodies / 8;
        let is_built = 3 * self.crushed_flat >= 2 * self.crushed;
        // Boxes that land squarely on each other are a stack from the first moment.
        let is_stack = self.point_contacts == 0 && self.links < self.bodies;
        // A rack of balls is struck as one. A dense gas is not, and the wide solver keeps its energy better.
        let is_rack = self.has_bounce && self.unsettled_links <= FEW_LINKS;
        let is_struck = is_rack || self.has_fast_blow && self.unsettled_links <= MAX_STRUCK_LINKS;
        // A joint may be dragging its body into something.
        let is_dragged = self.joints > 0 && self.crushed > 0;
        let is_cheap_to_mend =
            is_slender && (is_structure || is_stack || is_lopsided || is_struck || is_dragged);
        // A plain heap is jammed, which makes it slow to solve exactly. Its sag does not show as a wall's
        // does.
        let must_be_mended =
            self.crushed > 0 && (is_structure && is_built || is_lopsided || self.is_tangled());
        self.links + self.joints == 0 || is_cheap_to_mend || must_be_mended
    }

    /// `small_size` is that of the [`StrainGauge`](crate::solver::StrainGauge).
    pub fn needed_effort(&self, small_size: f32, substeps: u32) -> Effort {
        let pace = if self.bodies as usize <= MAX_BODIES { self.pace } else { Effort::Standard };
        self.effort_for_strain(small_size, substeps).max(pace)
    }

    fn effort_for_strain(&self, small_size: f32, substeps: u32) -> Effort {
        if !self.is_strained {
            return Effort::Standard;
        }
        // The exact solver takes at most four times the default number of sub-steps.
        if self.is_exact_candidate() && self.needs_exact_solver() && self.pace < Effort::Octuple {
            return Effort::Exact;
        }
        // Things of a quarter of the size behave alike in sub-steps of half the length. Without links or
        // gravity the ratio is NaN or infinite, and nothing is doubled.
        let given = greater(substeps as f32 / DEFAULT_SUBSTEPS as f32, 1.0);
        let ratio = self.size_sum / self.links as f32 / small_size * given * given;
        let doublings = [1.0, 4.0, 16.0].into_iter().filter(|factor| ratio * factor < 1.0).count();
        if self.is_ragdolls() {
            return Effort::WIDE[doublings.saturating_sub(1)];
        }
        // An island of few bodies can afford one more.
        let extra = usize::from(doublings > 0 && self.bodies as usize <= MAX_BODIES);
        Effort::WIDE[(doublings + extra).min(Effort::WIDE.len() - 1)]
    }
}
