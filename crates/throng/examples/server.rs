//! An authoritative server: 300 players cross 4,096 trigger zones that are loaded from a scene file.
//! Late inputs roll it back, and it must end just as a server does to which every input came on time.

use std::{collections::BTreeSet, path::Path, time::Instant};

use throng::{
    BodyId, Error, TriggerEvent,
    d2::{Body, Collider, Scene, Snapshot, World},
};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 60.0;
const TICKS: usize = 600;
const PLAYERS: usize = 300;
const SIDE: usize = 64; // zones along each side of the map, 3 m apart
const RING: usize = 8; // ticks; an input is less late than this
const HOLD: usize = 30; // ticks between two inputs of a player

/// All that the game knows beside the world. It is rolled back with the world.
#[derive(Clone, Default, PartialEq)]
struct Ledger {
    inside: BTreeSet<(u64, u64)>, // zone, player
    sticks: Vec<[f32; 2]>,        // the velocity that each player asks for, in m/s
    enters: usize,
    exits: usize,
}

struct Server {
    world: World,
    players: Vec<BodyId>,
    ledger: Ledger,
    ring: [(Snapshot, Ledger); RING], // as each tick began
}

/// Players are solid, so the trigger side is always the zone.
fn visit(event: TriggerEvent) -> (u64, u64) {
    (event.trigger.body_data, event.other.body_data)
}

/// A repeatable number below 1,000 (the finaliser of SplitMix64, shortened).
fn noise(a: usize, b: usize) -> usize {
    let x: u64 = ((a as u64) << 32 | b as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (((x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) % 1000) as usize
}

fn save_level(path: &Path) -> Fallible<()> {
    let mut world = World::new();
    for zone in 0..SIDE * SIDE {
        let place = Body::fixed().position([zone % SIDE, zone / SIDE].map(|cell| cell as f32 * 3.0));
        let shape = if zone % 2 == 0 { Collider::ball(1.8) } else { Collider::cuboid([1.4, 1.0]) };
        world.spawn(&place.user_data(zone as u64), &[shape.trigger(true)])?;
    }
    Ok(Scene::of(&world).write(path)?)
}

impl Server {
    fn load(path: &Path) -> Fallible<Self> {
        let mut world: World = Scene::read(path)?.to_world()?;
        let mut players: Vec<BodyId> = Vec::new();
        for player in 0..PLAYERS {
            // Close enough to jostle, so that one late input changes the paths of others.
            let body =
                Body::dynamic().position([player % 20, player / 20].map(|cell| 80.0 + cell as f32 * 2.0));
            players.push(world.spawn(&body.user_data(player as u64), &[Collider::ball(0.5)])?);
        }
        let ledger = Ledger { sticks: vec![[0.0; 2]; PLAYERS], ..Ledger::default() };
        Ok(Self { world, players, ledger, ring: Default::default() })
    }

    /// Runs a tick. A player who has no input in it is taken to hold the last one.
    fn tick(&mut self, tick: usize, inputs: &[(usize, [f32; 2])]) -> Result<(), Error> {
        let (snapshot, ledger) = &mut self.ring[tick % RING];
        self.world.save(snapshot);
        ledger.clone_from(&self.ledger);

        for &(player, stick) in inputs {
            self.ledger.sticks[player] = stick;
        }
        self.world.write_velocities(&self.players, &self.ledger.sticks)?;
        self.world.step(DT)?;
        for event in self.world.trigger_exits() {
            assert!(self.ledger.inside.remove(&visit(event)), "an exit without an enter");
            self.ledger.exits += 1;
        }
        for event in self.world.trigger_enters() {
            assert!(self.ledger.inside.insert(visit(event)), "a second enter");
            self.ledger.enters += 1;
        }
        Ok(())
    }

    fn rewind(&mut self, tick: usize) -> Result<(), throng::Error> {
        let (snapshot, ledger) = &self.ring[tick % RING];
        self.ledger.clone_from(ledger);
        self.world.restore(snapshot)
    }
}

/// Plays a match whose inputs are up to `max_lag` ticks late.
fn play(level: &Path, max_lag: usize) -> Fallible<Server> {
    // By tick of arrival: the tick that an input is meant for, its player and its stick.
    let mut network: Vec<Vec<(usize, usize, [f32; 2])>> = vec![Vec::new(); TICKS];
    for player in 0..PLAYERS {
        for tick in (player % HOLD..TICKS - RING).step_by(HOLD) {
            let stick: [f32; 2] =
                [1, 2].map(|axis| noise(player + axis * PLAYERS, tick) as f32 * 0.012 - 6.0);
            network[tick + noise(player, tick) % (max_lag + 1)].push((tick, player, stick));
        }
    }

    let mut server = Server::load(level)?;
    let mut received: Vec<Vec<(usize, [f32; 2])>> = vec![Vec::new(); TICKS];
    let (start, mut replayed) = (Instant::now(), 0);
    for (now, packets) in network.iter().enumerate() {
        let mut oldest: usize = now;
        for &(tick, player, stick) in packets {
            received[tick].push((player, stick));
            oldest = oldest.min(tick);
        }
        if oldest < now {
            server.rewind(oldest)?;
            replayed += now - oldest;
        }
        (oldest..=now).try_for_each(|tick| server.tick(tick, &received[tick]))?;
    }
    let (hash, time) = (server.world.state_hash(), start.elapsed());
    println!("lag up to {max_lag}: {replayed} ticks replayed, hash {hash:016x}, {time:.0?}");
    assert_eq!(replayed > 0, max_lag > 0);
    Ok(server)
}

fn main() -> Fallible<()> {
    let level = std::env::temp_dir().join(format!("throng-server-{}.json", std::process::id()));
    save_level(&level)?;
    let (late, punctual): (Server, Server) = (play(&level, RING - 1)?, play(&level, 0)?);
    std::fs::remove_file(level)?;

    let Ledger { inside, enters, exits, .. } = &late.ledger;
    println!("{enters} enters, {exits} exits, {} visits going on", inside.len());
    assert_eq!(late.world.state_hash(), punctual.world.state_hash());
    assert!(late.ledger == punctual.ledger && *exits > 1000);
    let overlaps = late.world.trigger_enters().chain(late.world.trigger_stays());
    assert!(*inside == overlaps.map(visit).collect(), "the ledger and the engine disagree");
    Ok(())
}
