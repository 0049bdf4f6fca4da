//! A random walk through spawns, edits, removals, pauses and restores. After each frame, the engine must have
//! what the entities say, and nothing else.

use bevy::ecs::entity_disabling::Disabled;
use bevy_throng::entity_of;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;

use super::*;

const KINDS: [RigidBody; 5] =
    [RigidBody::Dynamic, RigidBody::Static, RigidBody::Kinematic, RigidBody::Character, RigidBody::Animated];

fn transform(random: &mut Pcg32) -> Transform {
    let mut vector = || Vec3::from_array([(); 3].map(|()| random.random_range(-3.0..3.0)));
    let (translation, angles) = (vector(), vector());
    // An uneven scale would shear a body as it turns.
    let scale = *[Vec3::ONE, Vec3::splat(0.8), Vec3::new(-1.2, 1.2, 1.2)].choose(random).unwrap();
    Transform { translation, rotation: turn(angles), scale }
}

fn toggle<C: Component>(entity: &mut EntityWorldMut, component: C) {
    if entity.contains::<C>() {
        entity.remove::<C>()
    } else {
        entity.insert(component)
    };
}

fn act(game: &mut Game, random: &mut Pcg32, entities: &mut Vec<Entity>) {
    entities.retain(|&entity| game.world().get_entity(entity).is_ok());
    let kind = *KINDS.choose(random).unwrap();
    if entities.len() < 12 {
        let mut entity =
            game.world().spawn(if random.random() { transform(random) } else { Transform::IDENTITY });
        if random.random() {
            entity.insert(kind);
        }
        if random.random() {
            entity.insert(block(1.0, 1.0));
        }
        return entities.push(entity.id());
    }
    let [one, other] = [(); 2].map(|()| *entities.choose(random).unwrap());
    let is_above = ancestry(game, other).contains(&one);
    let mut entity = game.entity(one);
    match random.random_range(0..14) {
        0 => entity.despawn(),
        1 => toggle(&mut entity, kind),
        2 => _ = entity.insert(kind),
        3 => toggle(&mut entity, block(1.0, 1.0)),
        4 => toggle(&mut entity, Sensor),
        5 => toggle(&mut entity, Friction::new(random.random())),
        6 => toggle(&mut entity, RigidBodyDisabled),
        7 | 8 if !is_above => _ = entity.insert(ChildOf(other)),
        9 => _ = entity.remove::<ChildOf>(),
        10 if one != other => toggle(&mut entity, Joint::distance(one, other).with_limits(0.0, 500.0)),
        11 => _ = entity.insert(Disabled).remove::<Disabled>(),
        _ => *entity.get_mut().unwrap() = transform(random),
    }
}

fn ancestry(game: &mut Game, entity: Entity) -> Vec<Entity> {
    std::iter::successors(Some(entity), |&entity| game.0.world().get::<ChildOf>(entity).map(ChildOf::parent))
        .collect()
}

fn check(game: &mut Game, entities: &[Entity], has_restored: bool) {
    let has_body = |game: &Game, entity| game.0.world().get::<RigidBody>(entity).is_some();
    let (mut bodies, mut colliders, mut joints) = (0, 0, 0);
    for &entity in entities {
        bodies += usize::from(has_body(game, entity));
        let joint = game.0.world().get::<Joint>(entity);
        joints += usize::from(
            joint.is_some_and(|joint| has_body(game, joint.body1) && has_body(game, joint.body2)),
        );
        if game.world().get::<Collider>(entity).is_none() {
            continue;
        }
        let owner = ancestry(game, entity).into_iter().find(|&above| has_body(game, above));
        (bodies, colliders) = (bodies + usize::from(owner.is_none()), colliders + 1);
        let (physics, collider, world) = (game.physics(), game.collider(entity), game.0.world());
        assert_eq!(physics.collider_data(collider).map(entity_of), Ok(Some(entity)));
        assert_eq!(physics.body_data(physics.body_of(collider).unwrap()).map(entity_of), Ok(owner));
        if has_restored {
            continue;
        }
        assert_eq!(physics.is_trigger(collider), Ok(world.get::<Sensor>(entity).is_some()));
        let friction = world.get::<Friction>(entity).or_else(|| world.get(owner?));
        assert_eq!(physics.friction(collider), Ok(friction.copied().unwrap_or_default().coefficient));
        if owner.is_none_or(|owner| world.get::<RigidBodyDisabled>(owner).is_none()) {
            hierarchy::assert_block_is_where_it_is_drawn(game, entity);
        }
    }
    let physics = game.physics();
    assert_eq!(
        [physics.body_count(), physics.collider_count(), physics.joint_count()],
        [bodies, colliders, joints]
    );
    physics.validate().unwrap();
}

#[test]
fn the_engine_has_what_the_entities_say() {
    for seed in 0..30 {
        let (mut game, mut random, mut entities) = (Game::new(), Pcg32::seed_from_u64(seed), Vec::new());
        let mut snapshot = engine::Snapshot::of(game.physics());
        let mut has_restored = false;
        for frame in 0..150 {
            (0..random.random_range(0..5)).for_each(|_| act(&mut game, &mut random, &mut entities));
            if seed % 3 == 0 && frame % 20 == 19 {
                game.physics_mut().restore(&snapshot).unwrap();
                has_restored = true;
            }
            // An animated body needs a step to follow its transform, unless there is a pause.
            let steps = *[0, 1, 1, 5].choose(&mut random).unwrap();
            if steps == 0 {
                game.time().pause()
            } else {
                game.time().unpause()
            }
            game.steps(steps);
            if frame % 20 == 10 {
                game.physics().save(&mut snapshot);
            }
            // A failure shows the last of these.
            println!("seed {seed}, frame {frame}");
            check(&mut game, &entities, has_restored);
        }
    }
}
