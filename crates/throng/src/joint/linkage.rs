//! Finding the *linkages*, which are sets of dynamic bodies that joints connect, and choosing how each is
//! solved.
//!
//! The choice reads only the joints and the masses, so it holds until one of those changes.

use std::ops::Range;

use throng_exec::{List, Scratch, greater, lesser};

use crate::{
    base::Floats,
    geometry::Geometry,
    math::{
        self,
        spatial::freedoms,
        union_find::{find_root, unite},
    },
    state::{BodyView, JointSetup, Layout, NONE, SolverSet, State},
};

/// A linkage with more closed loops than this is a net. The fill of a direct solve grows with the loops.
const MAX_LOOPS: usize = 128;

/// A loose linkage has at most this many joints, and no body that passes on a load is this many times lighter
/// than the heaviest.
const MAX_LOOSE_JOINTS: u32 = 32;
const MAX_LOOSE_MASS_RATIO: f32 = 16.0;

/// A loose linkage with fewer joints than this is more likely a vehicle than a ragdoll.
const MIN_RAGDOLL_JOINTS: usize = 5;

/// In `f32`, a joint's matrix cannot be inverted once its anchor is this many of a body's radii from the
/// centre.
const MAX_ARM_PER_RADIUS: f32 = 50.0;

/// A line does not hold its anchor across itself, so its pull swings a body about its own centre. On an arm
/// of more than this many radii, that is too stiff for the wide kernels.
const MAX_LINE_ARM_PER_RADIUS: f32 = 2.0;

/// A linkage is lopsided if one of its bodies is this many times as heavy as another.
const LOPSIDED_MASS_RATIO: f32 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// One joint, which the wide solver's iteration solves exactly.
    Single,
    /// A small tree of like masses that is not fixed to anything, such as a ragdoll or a car. Its joints bear
    /// little, so wide iterations hold them.
    Loose,
    /// Too many loops for anything but wide iterations.
    Net,
    /// Anything else, such as a chain, a bridge or a crane. Its joints are solved directly, as one system.
    Direct,
}

#[derive(Clone)]
pub(crate) struct Linkage {
    pub class: Class,
    /// Its range of [`Linkages::members`].
    pub members: Range<usize>,
    /// The radius of its smallest body that has one, from which its tolerances follow.
    pub size: f32,
    /// Whether the light bodies' contacts may have to bear the heavy ones.
    pub is_lopsided: bool,
    /// Whether all its joints hold two anchors together, so that it has no rope, slider or suspension.
    is_skeleton: bool,
}

impl Linkage {
    pub fn is_ragdoll(&self) -> bool {
        self.class == Class::Loose && self.is_skeleton && self.members.len() >= MIN_RAGDOLL_JOINTS
    }
}

/// What decides a linkage's class.
#[derive(Clone, Copy)]
struct Census {
    bodies: u32,
    joints: u32,
    /// How many joints are between two dynamic bodies.
    links: u32,
    /// The least and the greatest inverse mass, and the greatest of any body that has several joints.
    inverse_masses: [f32; 2],
    hub_inverse_mass: f32,
    size: f32,
    has_long_arm: bool,
    /// Whether some body is free to tumble about a joint, which only real rotations in the sub-steps get
    /// right.
    tumbles: bool,
    /// Only the direct solver finds out what load a servo has to stop.
    has_servo: bool,
    is_skeleton: bool,
}

impl Census {
    const EMPTY: Self = Self {
        bodies: 0,
        joints: 0,
        links: 0,
        inverse_masses: [f32::INFINITY, 0.0],
        hub_inverse_mass: 0.0,
        size: f32::INFINITY,
        has_long_arm: false,
        tumbles: false,
        has_servo: false,
        is_skeleton: true,
    };

    /// Counts the end of a joint that is on a dynamic `body`, which has had `earlier` joints counted.
    fn add_end<const N: usize, D: Geometry<N>>(
        &mut self,
        setup: &JointSetup<N, D>,
        side: usize,
        body: BodyView<'_, N, D>,
        earlier: u8,
    ) {
        let (cold, lane) = (body.cold, body.lane());
        let (inverse_mass, radius) = (cold.inverse_mass.get(lane), cold.radius.get(lane));
        let [least, greatest] = self.inverse_masses;
        self.inverse_masses = [lesser(least, inverse_mass), greater(greatest, inverse_mass)];
        self.bodies += u32::from(earlier == 0);
        if earlier > 0 {
            self.hub_inverse_mass = greater(self.hub_inverse_mass, inverse_mass);
        }
        if radius > 0.0 {
            self.size = lesser(self.size, radius);
            let max_arm =
                if setup.shape.layout == Layout::Line { MAX_LINE_ARM_PER_RADIUS } else { MAX_ARM_PER_RADIUS };
            self.has_long_arm |= arm(setup, side, body) > max_arm * radius;
        }
        self.tumbles |=
            setup.shape.free_rotations::<N>() > 1 && D::can_tumble(cold.inverse_inertia.get(lane));
    }

    fn class(&self) -> Class {
        let loops = (self.links + 1 - self.bodies) as usize;
        let is_balanced = self.hub_inverse_mass <= MAX_LOOSE_MASS_RATIO * self.inverse_masses[0];
        match self.joints {
            _ if loops > MAX_LOOPS => Class::Net,
            _ if self.has_long_arm => Class::Direct,
            1 if self.tumbles || self.has_servo => Class::Direct,
            1 => Class::Single,
            joints if joints == self.links && joints <= MAX_LOOSE_JOINTS && loops == 0 && is_balanced => {
                Class::Loose
            }
            _ => Class::Direct,
        }
    }
}

/// The distance from a body's centre of mass to its anchor of a joint.
pub(super) fn arm<const N: usize, D: Geometry<N>>(
    setup: &JointSetup<N, D>,
    side: usize,
    body: BodyView<'_, N, D>,
) -> f32 {
    math::sub(setup.anchors[side], body.cold.center.get(body.lane())).length()
}

/// Whether a joint in 3D lets B spin about an axis whose tilt it holds.
pub(super) fn is_axle<const N: usize, D: Geometry<N>>(setup: &JointSetup<N, D>) -> bool {
    N == 3 && !setup.shape.is_locked(N) && (N + 1..freedoms(N)).any(|axis| setup.shape.is_locked(axis))
}

#[derive(Default)]
pub(super) struct Linkages {
    pub all: List<Linkage>,
    /// The rows of the moving joints, grouped by linkage.
    pub members: Scratch<u32>,
    /// The linkage of each moving joint.
    pub indices: Scratch<u32>,
    censuses: List<Census>,
    /// A union-find forest over the moving bodies' rows.
    parents: Scratch<u32>,
    /// For each of those, its linkage if it is a root, and how many of its joints have been counted.
    tallies: Scratch<(u32, u8)>,
}

impl Linkages {
    pub fn find<const N: usize, D: Geometry<N>>(&mut self, State { bodies, joints, .. }: &State<N, D>) {
        let setups = &joints.setups[..joints.moving_count()];
        let body_count = bodies.sets.rows(SolverSet::Moving).len();
        let dynamic_ends = |setup: &JointSetup<N, D>| {
            let view = |body: u32| (body != NONE).then(|| bodies.view(body));
            setup.bodies.map(|body| view(body).filter(|body| body.hot.dynamic.get(body.lane()) > 0.0))
        };
        let parents = self.parents.room(body_count);
        parents.iter_mut().zip(0..).for_each(|(parent, row)| *parent = row);
        for setup in setups {
            if let [Some(a), Some(b)] = dynamic_ends(setup) {
                unite(parents, a.row, b.row);
            }
        }

        let (tallies, indices) = (self.tallies.room(body_count), self.indices.room(setups.len()));
        tallies.fill((NONE, 0));
        self.censuses.clear();
        for (setup, index) in setups.iter().zip(&mut *indices) {
            let ends = dynamic_ends(setup);
            let root =
                find_root(parents, ends[0].or(ends[1]).expect("a moving joint has a dynamic body").row);
            if tallies[root].0 == NONE {
                tallies[root].0 = self.censuses.len() as u32;
                self.censuses.push(Census::EMPTY);
            }
            *index = tallies[root].0;
            let census = &mut self.censuses[*index as usize];
            census.joints += 1;
            census.is_skeleton &= matches!(setup.shape.layout, Layout::Pin | Layout::Hinge);
            census.has_servo |= setup.shape.has_servo;
            census.links += u32::from(ends[0].is_some() && ends[1].is_some());
            for (side, body) in ends.into_iter().enumerate().filter_map(|(side, body)| Some((side, body?))) {
                census.add_end(setup, side, body, tallies[body.row].1);
                tallies[body.row].1 = 1;
            }
        }
        self.censuses.fit_capacity();
        self.group(setups.len());
    }

    /// Makes a linkage of each census, and sorts the joints by linkage.
    fn group(&mut self, joint_count: usize) {
        let mut first = 0;
        self.all.clear();
        self.all.reserve_for(self.censuses.len());
        for census in self.censuses.iter() {
            let [least, greatest] = census.inverse_masses;
            let is_lopsided = greatest >= LOPSIDED_MASS_RATIO * least;
            self.all.push(Linkage {
                class: census.class(),
                members: first..first,
                size: census.size,
                is_lopsided,
                is_skeleton: census.is_skeleton,
            });
            first += census.joints as usize;
        }
        let members = self.members.room(joint_count);
        for (row, &index) in (0..).zip(&self.indices[..joint_count]) {
            let end = &mut self.all[index as usize].members.end;
            members[*end] = row;
            *end += 1;
        }
    }
}
