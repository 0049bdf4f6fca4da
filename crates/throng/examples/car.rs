//! A car drives over hills and a bridge of loose planks, and brakes on the far side.
//!
//! It shows wheel joints with springs and motors, a chain of hinges, reading joints back, and sleep.

use throng::{
    BodyId, Error, JointId, Motor, Spring,
    d2::{Body, Collider, Joint, World},
};

/// The time step, in seconds.
const STEP: f32 = 1.0 / 60.0;

// The landmarks along the road, in metres from the start.
const NEAR_BANK: f32 = 40.0;
const FAR_BANK: f32 = 50.0;
const STOP_SIGN: f32 = 60.0;

const WHEEL_RADIUS: f32 = 0.4;
// The greatest torque on each wheel, in newton metres.
const ENGINE_TORQUE: f32 = 600.0;
const BRAKE_TORQUE: f32 = 900.0;

/// Builds the road on both sides of the gorge. It starts with two hills, each a metre high.
fn build_road(world: &mut World) -> Result<(), Error> {
    let hills = (0..=40_u8).map(f32::from).map(|x| {
        let wave = libm::sinf(std::f32::consts::TAU * x / NEAR_BANK);
        [x, wave * wave]
    });
    let points: Vec<[f32; 2]> = [[-10.0, 0.0]].into_iter().chain(hills).collect();
    let mut road: Vec<Collider> = points.windows(2).map(|ends| Collider::segment(ends[0], ends[1])).collect();
    road.push(Collider::segment([FAR_BANK, 0.0], [100.0, 0.0]));
    world.spawn(&Body::fixed(), &road)?;
    Ok(())
}

/// Hangs twenty planks across the gorge, and returns the hinge that holds them to the far bank.
fn build_bridge(world: &mut World) -> Result<JointId, Error> {
    const PLANKS: u8 = 20;
    const SAG: f32 = 0.3;
    // Hinges do not stretch, so the bridge is built with its sag, as a parabola.
    let hinge_point = |index: u8| {
        let along = f32::from(index) / f32::from(PLANKS);
        [NEAR_BANK + (FAR_BANK - NEAR_BANK) * along, -0.05 - 4.0 * SAG * along * (1.0 - along)]
    };

    let posts = world.spawn(&Body::fixed(), &[])?;
    let mut last = posts;
    for index in 0..PLANKS {
        let ([x, y], [next_x, next_y]) = (hinge_point(index), hinge_point(index + 1));
        let shape = Collider::capsule([0.0, 0.0], [next_x - x, next_y - y], 0.05);
        let plank = world.spawn(&Body::dynamic().position([x, y]).mass(5.0), &[shape])?;
        // With no anchor given, the hinge is at the origin of the second body. Friction stills the swaying.
        world.add_joint(&Joint::revolute(last, plank).friction(5.0))?;
        last = plank;
    }
    world.add_joint(&Joint::revolute(last, posts).anchor(hinge_point(PLANKS)))
}

struct Car {
    chassis: BodyId,
    /// The rear wheel's joint, and the front one's.
    wheels: [JointId; 2],
}

impl Car {
    fn new(world: &mut World, x: f32) -> Result<Self, Error> {
        let chassis = Body::dynamic().position([x, 0.9]).mass(600.0);
        let chassis = world.spawn(&chassis, &[Collider::cuboid([1.8, 0.25])])?;
        let mut mount = |offset: f32| {
            let wheel = Body::dynamic().position([x + offset, WHEEL_RADIUS]).mass(20.0);
            let wheel = world.spawn(&wheel, &[Collider::ball(WHEEL_RADIUS).friction(1.5)])?;
            // The frequency is that of the light wheel on its spring. The chassis bounces far more slowly.
            let suspension = Spring::new(7.0, 2.0);
            world.add_joint(&Joint::wheel(chassis, wheel).spring(suspension).limits(-0.1, 0.25))
        };
        Ok(Self { chassis, wheels: [mount(-1.3)?, mount(1.3)?] })
    }

    /// Turns both wheels towards a speed on the road, with up to this torque.
    fn drive(&self, world: &mut World, speed: f32, torque: f32) -> Result<(), Error> {
        // Angles run anticlockwise, so a wheel that rolls to the right has a negative speed.
        let motor = Motor::speed(-speed / WHEEL_RADIUS, torque);
        self.wheels.iter().try_for_each(|&wheel| world.set_joint_motor(wheel, motor))
    }

    fn dashboard(&self, world: &World) -> Result<String, Error> {
        let [rear, front] = self.wheels;
        let speed = 3.6 * WHEEL_RADIUS * world.joint_speed(front)?.abs();
        let distance = -WHEEL_RADIUS * world.joint_angle(front)?;
        let [rear, front] = [100.0 * world.joint_travel(rear)?, 100.0 * world.joint_travel(front)?];
        Ok(format!("{speed:2.0} km/h, {distance:2.0} m driven, springs in by {rear:2.0} and {front:2.0} cm"))
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.set_gravity([0.0, -9.81])?;
    build_road(&mut world)?;
    let last_hinge = build_bridge(&mut world)?;
    let car = Car::new(&mut world, -5.0)?;

    for second in 1..=16 {
        for _ in 0..60 {
            // A game would read the pedals here. Setting the same motor again does not wake the car.
            if world.position(car.chassis)?[0] < STOP_SIGN {
                car.drive(&mut world, 6.0, ENGINE_TORQUE)?;
            } else {
                car.drive(&mut world, 0.0, BRAKE_TORQUE)?;
            }
            world.step(STEP)?;
        }
        let pull = world.joint_force(last_hinge)?[0].abs() / 1000.0;
        println!("{second:2} s: {}; the bridge pulls with {pull:4.1} kN", car.dashboard(&world)?);
    }

    let overrun = world.position(car.chassis)?[0] - STOP_SIGN;
    let state = if world.is_sleeping(car.chassis)? { "asleep" } else { "awake" };
    println!("the car stands {overrun:.1} m past the stop sign, and is {state}");
    Ok(())
}
