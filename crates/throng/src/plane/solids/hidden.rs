//! Dropping the contacts with inner corners, so that ground made of many pieces is as smooth as one.
//!
//! Where a body meets the corner of one piece on or behind the plane of its contact with another, that
//! plane keeps it from ever getting there. But the corner's own plane would stand up like a ramp.

use throng_exec::{List, lesser};

use crate::{
    math,
    plane::manifold::Manifold,
    state::{Contact, Reach},
    step::solids::Link,
};

/// A contact is held against at most this many others of its body, so that time stays linear.
const NEIGHBOURS: usize = 8;

/// Normals that agree this well belong to one surface, which hides no part of itself.
const SAME_SURFACE: f32 = 0.999_999;

/// A contact with something that does not yield, from the centre of the body that does.
#[derive(Clone, Copy)]
struct Ground {
    row: u32,
    contact: u32,
    /// Out of the ground.
    normal: [f32; 2],
    /// On the ground, at the two ends of the contact.
    points: [[f32; 2]; 2],
    gap: f32,
}

#[derive(Default)]
pub(super) struct Grounds(List<Ground>);

impl Grounds {
    /// Returns how many it dropped.
    pub fn drop_hidden(
        &mut self,
        contacts: &mut [Contact<2>],
        manifolds: &[Manifold],
        links: &mut [Link],
        slop: f32,
    ) -> usize {
        let Self(grounds) = self;
        grounds.clear();
        grounds.extend(
            links.iter().enumerate().filter_map(|(index, link)| Ground::of(index, link, &manifolds[index])),
        );
        grounds.settle();
        grounds.sort_unstable_by_key(|ground| (ground.row, ground.contact));
        let mut dropped: usize = 0;
        for of_body in grounds.chunk_by(|a, b| a.row == b.row).filter(|of_body| of_body.len() > 1) {
            for (place, ground) in of_body.iter().enumerate() {
                let mut others =
                    of_body.iter().skip(place.saturating_sub(NEIGHBOURS / 2)).take(NEIGHBOURS + 1);
                if others
                    .any(|other| links[other.contact as usize].mode.is_some() && other.hides(ground, slop))
                {
                    (links[ground.contact as usize], contacts[ground.contact as usize].reach) =
                        (Link::APART, Reach::Apart);
                    dropped += 1;
                }
            }
        }
        dropped
    }
}

impl Ground {
    #[inline]
    fn of(contact: usize, link: &Link, manifold: &Manifold) -> Option<Self> {
        let mode = link.mode.filter(|_| link.sides[0].is_dynamic() != link.sides[1].is_dynamic())?;
        let side: usize = usize::from(link.sides[1].is_dynamic());
        let ([x, y, first_gap, second_gap], sign) = (manifold.plane, if side == 1 { 1.0 } else { -1.0 });
        let gaps: [f32; 2] = [first_gap, if mode.has_two_points() { second_gap } else { first_gap }];
        let gap: f32 = lesser(gaps[0], gaps[1]);
        let point = |point: usize| -> [f32; 2] {
            let (depth, offset) = (manifold.surface[side] - sign * gap, manifold.offsets[2 * side + point]);
            [x * depth - y * offset, y * depth + x * offset]
        };
        let points: [[f32; 2]; 2] = [point(0), point(usize::from(mode.has_two_points()))];
        Some(Self {
            row: link.sides[side].row() as u32,
            contact: contact as u32,
            normal: [x * sign, y * sign],
            points,
            gap,
        })
    }

    fn hides(&self, other: &Self, slop: f32) -> bool {
        let is_behind =
            |point: [f32; 2]| math::dot(math::sub(point, self.points[0]), self.normal) < 0.1 * slop;
        (-0.5..SAME_SURFACE).contains(&math::dot(self.normal, other.normal))
            && other.gap > -slop
            && other.points.into_iter().all(is_behind)
    }
}
