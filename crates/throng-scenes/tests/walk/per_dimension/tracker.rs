//! Tracks which pairs have entered and not yet exited, from the events alone.

use std::{collections::BTreeSet, fmt::Debug};

use throng::{ColliderId, ParticleEvent, ParticleId, TriggerEvent};

use super::{N, World, engine::Collision};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventTracker {
    overlaps: BTreeSet<[ColliderId; 2]>,
    collisions: BTreeSet<[ColliderId; 2]>,
    particles: BTreeSet<(ColliderId, ParticleId)>,
}

impl EventTracker {
    /// Applies the last step's events, and checks them and the world's overlap lists against the tracked
    /// pairs.
    pub fn check_step(&mut self, world: &World) {
        let overlap = |event: TriggerEvent| [event.trigger.collider, event.other.collider];
        apply_events(
            &mut self.overlaps,
            world.trigger_exits().map(overlap),
            Some(world.trigger_stays().map(overlap).collect()),
            world.trigger_enters().map(overlap),
        );

        let collision = |event: Collision| {
            assert!(
                [event.approach_speed, event.impulse].iter().all(|x| (0.0..=f32::MAX).contains(x)),
                "{event:?}"
            );
            assert_surface(event.point, event.normal, &event);
            assert_eq!(
                event.seen_from(event.second.body).and_then(|own| own.seen_from(event.first.body)),
                Some(event)
            );
            [event.first.collider, event.second.collider]
        };
        apply_events(
            &mut self.collisions,
            world.collision_exits().map(collision),
            Some(world.collision_stays().map(collision).collect()),
            world.collision_enters().map(collision),
        );

        let particle_pair = |event: ParticleEvent| (event.trigger.collider, event.particle);
        apply_events(
            &mut self.particles,
            world.particle_exits().map(particle_pair),
            None,
            world.particle_enters().map(particle_pair),
        );

        for hit in world.trigger_hits() {
            assert!(
                hit.time >= 0.0 && self.partners(hit.trigger.collider).contains(&hit.other.collider),
                "{hit:?}"
            );
            assert_surface(hit.point, hit.normal, &hit);
        }
        let swept =
            world.particle_enters().filter(|event| world.is_swept(event.trigger.collider) == Ok(true));
        let hits = world.particle_hits().map(|hit| {
            assert!((0.0..=f32::MAX).contains(&hit.time), "{hit:?}");
            assert_surface(hit.point, hit.normal, &hit);
            (hit.trigger.collider, hit.particle)
        });
        assert_eq!(hits.collect::<BTreeSet<_>>(), swept.map(particle_pair).collect());
        for collider in world.bodies().flat_map(|body| world.colliders_of(body).unwrap()) {
            let mut partners = self.partners(collider);
            partners.retain(|&partner| world.contains_collider(partner));
            assert_eq!(partners, world.overlapping(collider).unwrap().map(|other| other.collider).collect());
            let particles =
                self.particles.iter().filter(|pair| pair.0 == collider && world.contains_particle(pair.1));
            assert!(particles.map(|pair| pair.1).eq(world.particles_in_trigger(collider).unwrap()));
        }
    }

    fn partners(&self, collider: ColliderId) -> BTreeSet<ColliderId> {
        let pairs = self.overlaps.iter().filter(|pair| pair.contains(&collider));
        pairs.map(|pair| pair[usize::from(pair[0] == collider)]).collect()
    }
}

fn apply_events<T: Copy + Debug + Ord>(
    open: &mut BTreeSet<T>,
    exits: impl Iterator<Item = T>,
    stays: Option<Vec<T>>,
    enters: impl Iterator<Item = T>,
) {
    exits.for_each(|pair| assert!(open.remove(&pair), "{pair:?} exits without having entered"));
    if let Some(mut stays) = stays {
        stays.sort_unstable();
        assert!(open.iter().eq(&stays), "{open:?} are open, but {stays:?} stay");
    }
    enters.for_each(|pair| assert!(open.insert(pair), "{pair:?} enters twice"));
}

pub fn assert_surface(point: [f32; N], normal: [f32; N], owner: &dyn Debug) {
    let squared: f32 = normal.iter().map(|part| part * part).sum();
    assert!(point.iter().all(|x| x.is_finite()) && (squared - 1.0).abs() < 0.01, "{owner:?}");
}
