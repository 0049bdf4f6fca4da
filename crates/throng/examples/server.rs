//! An authoritative server: 300 players cross 4,096 trigger zones that are loaded from a scene file.
//!
//! When an input arrives late, the server rolls back and simulates again. It must end in the same state as a
//! server that received every input on time. Then a client joins a running match over loopback, and must have
//! the server's hash in every tick.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::Path,
    thread,
    time::Instant,
};

use throng::{
    BodyId, Error, TriggerEvent,
    d2::{Body, Collider, Scene, Snapshot, World},
};

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DT: f32 = 1.0 / 60.0;
const TICKS: usize = 600;
const PLAYERS: usize = 300;
/// How many zones lie along each side of the map, 3 m apart.
const ZONES_PER_SIDE: usize = 64;
/// How many ticks of history the server keeps. No input may be this late.
const HISTORY: usize = 8;
/// How many ticks pass between two inputs of one player.
const INPUT_INTERVAL: usize = 30;

/// The tick at which a client joins.
const JOINING_TICK: usize = 200;
/// No message may be longer, in bytes. That also bounds the memory that reading a snapshot takes.
const MAX_MESSAGE: usize = 1 << 20;

/// The game's state outside the physics world. It must be rolled back together with the world.
#[derive(Clone, Default, PartialEq)]
struct GameState {
    /// A (zone, player) pair for each player who is inside a zone.
    inside: BTreeSet<(u64, u64)>,
    /// The velocity that each player asks for, in m/s.
    sticks: Vec<[f32; 2]>,
    enters: usize,
    exits: usize,
}

struct Server {
    world: World,
    /// The world as it was loaded, which every client has too.
    level: Snapshot,
    players: Vec<BodyId>,
    state: GameState,
    /// A ring buffer of the state at the start of each recent tick.
    history: [(Snapshot, GameState); HISTORY],
}

/// The (zone, player) pair of an event. Players are solid, so the trigger is always the zone.
fn visit(event: TriggerEvent) -> (u64, u64) {
    (event.trigger.body_data, event.other.body_data)
}

/// A repeatable number below 1,000 (the finaliser of SplitMix64, shortened).
fn noise(a: usize, b: usize) -> usize {
    let x = ((a as u64) << 32 | b as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (((x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) % 1000) as usize
}

fn stick(player: usize, tick: usize) -> [f32; 2] {
    [1, 2].map(|axis| noise(player + axis * PLAYERS, tick) as f32 * 0.012 - 6.0)
}

fn save_level(path: &Path) -> Fallible<()> {
    let mut world = World::new();
    for zone in 0..ZONES_PER_SIDE * ZONES_PER_SIDE {
        let place = Body::fixed()
            .position([zone % ZONES_PER_SIDE, zone / ZONES_PER_SIDE].map(|cell| cell as f32 * 3.0));
        let shape = if zone % 2 == 0 { Collider::ball(1.8) } else { Collider::cuboid([1.4, 1.0]) };
        world.spawn(&place.user_data(zone as u64), &[shape.trigger(true)])?;
    }
    Ok(Scene::of(&world).write(path)?)
}

impl Server {
    fn load(path: &Path) -> Fallible<Self> {
        let mut world = Scene::read(path)?.to_world()?;
        let level = Snapshot::of(&world);
        let mut players: Vec<BodyId> = Vec::new();
        for player in 0..PLAYERS {
            // Players start close enough to collide, so one late input changes the paths of other players
            // too.
            let body =
                Body::dynamic().position([player % 20, player / 20].map(|cell| 80.0 + cell as f32 * 2.0));
            players.push(world.spawn(&body.user_data(player as u64), &[Collider::ball(0.5)])?);
        }
        let state = GameState { sticks: vec![[0.0; 2]; PLAYERS], ..GameState::default() };
        Ok(Self { world, level, players, state, history: Default::default() })
    }

    /// Saves the state and runs one tick. A player with no new input keeps the previous one.
    fn tick(&mut self, tick: usize, inputs: &[(usize, [f32; 2])]) -> Result<(), Error> {
        let (snapshot, state) = &mut self.history[tick % HISTORY];
        self.world.save(snapshot);
        state.clone_from(&self.state);

        for &(player, stick) in inputs {
            self.state.sticks[player] = stick;
        }
        self.world.write_velocities(&self.players, &self.state.sticks)?;
        self.world.step(DT)?;
        for event in self.world.trigger_exits() {
            assert!(self.state.inside.remove(&visit(event)), "an exit without an enter");
            self.state.exits += 1;
        }
        for event in self.world.trigger_enters() {
            assert!(self.state.inside.insert(visit(event)), "a second enter");
            self.state.enters += 1;
        }
        Ok(())
    }

    fn rewind(&mut self, tick: usize) -> Result<(), throng::Error> {
        let (snapshot, state) = &self.history[tick % HISTORY];
        self.state.clone_from(state);
        self.world.restore(snapshot)
    }
}

/// Plays a match whose inputs are up to `max_lag` ticks late.
fn play(level: &Path, max_lag: usize) -> Fallible<Server> {
    // The packets that arrive in each tick. A packet holds the tick that it is meant for, a player and an
    // input.
    let mut network: Vec<Vec<(usize, usize, [f32; 2])>> = vec![Vec::new(); TICKS];
    for player in 0..PLAYERS {
        for tick in (player % INPUT_INTERVAL..TICKS - HISTORY).step_by(INPUT_INTERVAL) {
            network[tick + noise(player, tick) % (max_lag + 1)].push((tick, player, stick(player, tick)));
        }
    }

    let mut server = Server::load(level)?;
    let mut received: Vec<Vec<(usize, [f32; 2])>> = vec![Vec::new(); TICKS];
    let start = Instant::now();
    let mut replayed = 0;
    for (now, packets) in network.iter().enumerate() {
        let mut oldest = now;
        for &(tick, player, stick) in packets {
            received[tick].push((player, stick));
            oldest = oldest.min(tick);
        }
        // If an input was meant for a past tick, go back to that tick and simulate up to the present.
        if oldest < now {
            server.rewind(oldest)?;
            replayed += now - oldest;
        }
        (oldest..=now).try_for_each(|tick| server.tick(tick, &received[tick]))?;
    }
    let hash = server.world.state_hash();
    let time = start.elapsed();
    println!("lag up to {max_lag}: {replayed} ticks replayed, hash {hash:016x}, {time:.0?}");
    assert_eq!(replayed > 0, max_lag > 0);
    Ok(server)
}

fn send(stream: &mut TcpStream, message: &[u8]) -> Fallible<()> {
    Ok(stream.write_all(&[&(message.len() as u32).to_le_bytes(), message].concat())?)
}

fn receive(stream: &mut TcpStream) -> Fallible<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = Some(u32::from_le_bytes(length) as usize).filter(|&length| length <= MAX_MESSAGE);
    let mut message = vec![0; length.ok_or("a message is too long")?];
    stream.read_exact(&mut message)?;
    Ok(message)
}

/// What the server sends after each tick: the velocity that each player was given, and the hash that came of
/// it.
type Tick = (Vec<BodyId>, Vec<[f32; 2]>, u64);

/// Plays a match, and lets one client in on the way. That gets what differs from the level, and then only
/// inputs.
fn host(level: &Path, listener: &TcpListener) -> Fallible<()> {
    let (mut server, mut client) = (Server::load(level)?, None);
    for tick in 0..TICKS {
        if tick == JOINING_TICK {
            let difference = Snapshot::of(&server.world).to_difference(&server.level)?;
            println!(
                "a client joins with {} bytes, of a world of {}",
                difference.len(),
                server.world.to_bytes().len()
            );
            send(client.insert(listener.accept()?.0), &difference)?;
        }
        let players = (tick % INPUT_INTERVAL..PLAYERS).step_by(INPUT_INTERVAL);
        server.tick(tick, &players.map(|player| (player, stick(player, tick))).collect::<Vec<_>>())?;
        if let Some(client) = &mut client {
            let message: Tick =
                (server.players.clone(), server.state.sticks.clone(), server.world.state_hash());
            send(client, &postcard::to_allocvec(&message).map_err(|error| error.to_string())?)?;
        }
    }
    Ok(())
}

/// Loads the level for itself, joins the match, and follows that to its end.
fn join(level: &Path, address: SocketAddr) -> Fallible<()> {
    let mut stream = TcpStream::connect(address)?;
    let mut world = Scene::read(level)?.to_world()?;
    world.restore(&Snapshot::from_difference(&receive(&mut stream)?, &Snapshot::of(&world))?)?;
    for tick in JOINING_TICK..TICKS {
        let (players, sticks, hash): Tick =
            postcard::from_bytes(&receive(&mut stream)?).map_err(|error| error.to_string())?;
        world.write_velocities(&players, &sticks)?;
        world.step(DT)?;
        assert_eq!(world.state_hash(), hash, "the client has left the server's path at tick {tick}");
    }
    println!("it had the server's hash in all {} ticks", TICKS - JOINING_TICK);
    Ok(())
}

fn main() -> Fallible<()> {
    let level = std::env::temp_dir().join(format!("throng-server-{}.json", std::process::id()));
    save_level(&level)?;
    let late = play(&level, HISTORY - 1)?;
    let on_time = play(&level, 0)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (address, path) = (listener.local_addr()?, &level);
    thread::scope(|scope| {
        let server = scope.spawn(move || host(path, &listener));
        join(path, address).and(server.join().expect("the server has not panicked"))
    })?;
    std::fs::remove_file(level)?;

    let GameState { inside, enters, exits, .. } = &late.state;
    println!("{enters} enters, {exits} exits, {} visits going on", inside.len());
    assert_eq!(late.world.state_hash(), on_time.world.state_hash());
    assert!(late.state == on_time.state && *exits > 1000);
    let overlaps = late.world.trigger_enters().chain(late.world.trigger_stays());
    assert!(*inside == overlaps.map(visit).collect(), "the game and the engine disagree");
    Ok(())
}
