//! The keys that drive a scene's car.

use eframe::egui::{Context, Key};
use throng_scenes::CarControls;

/// The controls that the arrow keys now ask for. A 2D car is seen from the side, so left and right drive it.
/// A focused control keeps the keys for itself.
pub fn controls(context: &Context, is_2d: bool) -> CarControls {
    if context.memory(|memory| memory.focused().is_some()) {
        return CarControls::default();
    }
    // A key may go down and up again within one slow frame.
    let held = |key: Key| f32::from(context.input(|input| input.key_down(key) || input.key_pressed(key)));
    let left = held(Key::ArrowLeft) - held(Key::ArrowRight);
    if is_2d {
        CarControls { throttle: -left, steering: 0.0 }
    } else {
        CarControls { throttle: held(Key::ArrowUp) - held(Key::ArrowDown), steering: left }
    }
}

/// Lists those keys, with what they do.
pub fn hints(is_2d: bool) -> &'static [(&'static str, &'static str)] {
    if is_2d {
        &[("Left and right arrows", "drive")]
    } else {
        &[("Up and down arrows", "drive"), ("Left and right arrows", "steer")]
    }
}
