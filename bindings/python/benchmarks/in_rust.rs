//! The Rust library's side of `race.py`. It loads a scene file. For each line of its input, it takes that
//! many steps, reading every position after each, and answers with an empty line.

use std::{env, error::Error, hint::black_box, io};

use throng::{Threads, d2::Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let scene = Scene::read(env::args().nth(1).ok_or("give a scene file")?)?;
    let mut world = scene.to_world()?;
    world.set_threads(Threads::single());
    let bodies: Vec<_> = world.bodies().collect();
    let mut positions = vec![[0.0; 2]; bodies.len()];
    for line in io::stdin().lines() {
        for _ in 0..line?.parse()? {
            world.step(scene.time_step())?;
            world.read_positions(&bodies, black_box(&mut positions))?;
        }
        println!();
    }
    Ok(())
}
