//! `throng-hashes COUNT STEPS` prints the state hash of each scene of the hash test, in the order of its
//! record. In wasm, node calls the two exported functions instead.
#![expect(unsafe_code, reason = "wasm needs unmangled names")]

#[path = "../../../crates/throng-scenes/tests/hashes/scenes.rs"]
mod scenes;

/// The number of scenes.
#[unsafe(no_mangle)]
pub extern "C" fn scene_count() -> usize {
    scenes::names().count()
}

/// The state hash of a scene of `count` bodies or particles after `steps` steps.
#[unsafe(no_mangle)]
pub extern "C" fn scene_hash(index: usize, count: usize, steps: usize) -> u64 {
    let name = scenes::names().nth(index).expect("the index is under the number of scenes");
    scenes::hash(name, count, steps, |_| {})
}

fn main() {
    let [count, steps] = [1, 2].map(|position| {
        let argument = std::env::args().nth(position);
        argument.and_then(|text| text.parse().ok()).expect("give a count and a number of steps")
    });
    for index in 0..scene_count() {
        println!("{:016x}", scene_hash(index, count, steps));
    }
}
