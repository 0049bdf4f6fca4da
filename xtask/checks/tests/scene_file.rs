//! Loads the example in docs/scene-file.md.

use throng_scenes::AnyScene;

/// The example uses every key of the format.
#[test]
fn the_documented_example_loads_whole() {
    let text = include_str!("../../../docs/scene-file.md")
        .split("```json")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let AnyScene::D2(scene) = AnyScene::from_json(text).unwrap() else { panic!("the example is 2D") };
    let world = scene.build().unwrap();
    let body = world.bodies().last().unwrap();
    let collider = world.colliders_of(body).unwrap().last().unwrap();
    assert_eq!(
        (world.gravity(), world.substeps(), scene.description.time_step, scene.description.attractors.len()),
        ([0.0, -10.0], 8, 0.02, 1)
    );
    assert_eq!(
        (world.position(body), world.velocity(body), world.rotation(body)),
        (Ok([0.0, 2.0]), Ok([1.0, 0.0]), Ok(0.5))
    );
    assert_eq!(
        (world.angular_velocity(body), world.linear_damping(body), world.angular_damping(body)),
        (Ok(3.0), Ok(0.1), Ok(0.2))
    );
    assert_eq!(
        (world.body_data(body), world.collider_data(collider), world.density(collider)),
        (Ok(7), Ok(8), Ok(0.0))
    );
    assert_eq!(
        (world.local_pose(collider), world.layers(collider), world.mask(collider)),
        (Ok(([1.0, 0.0], 0.25)), Ok(2), Ok(5))
    );
    assert_eq!((world.is_trigger(collider), world.is_collider_enabled(collider)), (Ok(true), Ok(false)));
    let particle = world.particles().last().unwrap();
    assert_eq!(
        (world.particle_substeps(), world.particle_friction(), world.particle_damping()),
        (20, 0.4, 0.3)
    );
    assert_eq!(
        (
            world.particle_position(particle),
            world.particle_velocity(particle),
            world.particle_radius(particle)
        ),
        (Ok([3.0, 1.0]), Ok([0.0, 2.0]), Ok(0.2))
    );
    assert_eq!(
        (
            world.particle_mass(particle),
            world.particle_layers(particle),
            world.particle_mask(particle),
            world.particle_data(particle)
        ),
        (Ok(3.0), Ok(4), Ok(3), Ok(9))
    );
    let ball = world.colliders_of(body).unwrap().next().unwrap();
    assert_eq!((world.friction(ball), world.restitution(ball)), (Ok(0.3), Ok(0.8)));
    assert_eq!(
        (world.is_swept(collider), world.is_bullet(body), world.is_sleep_allowed()),
        (Ok(true), Ok(true), false)
    );
    assert_eq!(
        (world.gravity_scale(body), world.mass(body), world.is_rotation_locked(body)),
        (Ok(0.5), Ok(4.0), Ok(true))
    );
    let joint = world.joints().next().unwrap();
    let hinge = throng::Freedom::FREE.limits(-1.0, 1.0).motor(throng::Motor::speed(2.0, 50.0));
    assert_eq!(world.joint_freedom(joint, throng::JointAxis::Angle), Ok(hinge));
    assert_eq!((world.length_unit(), world.collider_count()), (2.0, 5));
}
