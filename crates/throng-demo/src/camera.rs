//! Looking at a scene: straight on in 2D, and from an orbit in 3D.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{Pos2, Rect};
use glam::{Quat, Vec2, Vec3};
use throng_exec::greater;
use throng_scenes::{Bounds, Ray};

/// The tangent of half the vertical field of view.
const TAN_HALF_VIEW: f32 = 0.32;

/// The points that a fitted view leaves round the stage, across and down. The captions are there.
const MARGINS: Vec2 = Vec2::new(32.0, 116.0);

/// In radians a point.
const ORBIT_RATE: f32 = 0.006;

/// How far a view can be zoomed from the size of the stage, in and out.
const ZOOM_RANGE: [f32; 2] = [1e-4, 1e3];

/// A stage of fewer points across is too small to make out.
const SPECK: f32 = 40.0;

/// By how many points a click may miss.
const SLACK: f32 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub is_flat: bool,
    stage: Bounds,
    /// The part of the screen that it fills, in points.
    rect: Rect,
    target: Vec3,
    /// Half the height that it sees at the target, in metres.
    reach: f32,
    yaw: f32,
    pitch: f32,
    /// Until the user moves it, it fits the stage to a window of any size.
    pub is_fitted: bool,
}

impl Camera {
    pub fn new(stage: Bounds, is_flat: bool) -> Self {
        let [yaw, pitch]: [f32; 2] = if is_flat { [0.0; 2] } else { [0.55, 0.38] };
        Self {
            is_flat,
            stage,
            rect: Rect::ZERO,
            target: stage.center(),
            reach: 1.0,
            yaw,
            pitch,
            is_fitted: true,
        }
    }

    pub fn place(&mut self, rect: Rect) {
        self.rect = rect;
        if self.is_fitted {
            let size = Vec2::new(rect.width(), rect.height());
            let room: Vec2 = (size - MARGINS).max(0.7 * size) / size.y;
            let needed = |corner: Vec3| -> f32 {
                let seen: Vec3 = self.orientation().inverse() * (corner - self.target);
                (seen.truncate().abs() / room).max_element() + seen.z * TAN_HALF_VIEW
            };
            self.reach = self.stage.corners().map(needed).into_iter().fold(1e-9, greater);
        }
    }

    /// From its own frame, in which it looks along −z, to the world's.
    pub fn orientation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// From the eye to the target.
    pub fn distance(&self) -> f32 {
        self.reach / TAN_HALF_VIEW
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.orientation() * Vec3::Z * self.distance()
    }

    /// What turns a direction from the eye, at a depth of 1, into −1 to 1 across the view.
    pub fn lens(&self) -> Vec2 {
        Vec2::new(1.0 / self.rect.aspect_ratio(), 1.0) / TAN_HALF_VIEW
    }

    /// The line of sight through a point of the screen.
    pub fn ray(&self, point: Pos2) -> Ray {
        let (offset, tolerance): (Vec3, f32) =
            (self.across(point - self.rect.center()), SLACK * self.point_size());
        if self.is_flat {
            return Ray { origin: self.target + offset, direction: Vec3::NEG_Z, tolerance };
        }
        let direction: Vec3 = self.orientation() * Vec3::NEG_Z + offset / self.distance();
        Ray { origin: self.eye(), direction: direction.normalize(), tolerance }
    }

    /// Where a point of the world is on the screen, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let seen: Vec3 = self.orientation().inverse() * (point - self.eye());
        let scale: f32 = self.distance() / -seen.z / self.point_size();
        (seen.z < 0.0).then(|| self.rect.center() + eframe::egui::vec2(seen.x, -seen.y) * scale)
    }

    /// Whether the user has placed it, and it would show a scene that starts again on `stage`.
    pub fn is_worth_keeping(&self, stage: Bounds) -> bool {
        let spots: Vec<Pos2> =
            stage.corners().into_iter().filter_map(|corner| self.project(corner)).collect();
        let seen = Rect::from_points(&spots);
        // With only some corners in front of it, the eye is within the stage or close beside it.
        let is_close = (1..8).contains(&spots.len());
        let is_in_view = seen.intersects(self.rect) && seen.size().max_elem() > SPECK;
        !self.is_fitted && (is_close || is_in_view)
    }

    /// Slides the scene by so many points.
    pub fn pan(&mut self, shift: eframe::egui::Vec2) {
        self.target -= self.across(shift);
        self.is_fitted &= shift.length_sq() == 0.0;
    }

    /// What a drag does: it pans in 2D, and orbits in 3D.
    pub fn swing(&mut self, shift: eframe::egui::Vec2) {
        if self.is_flat {
            return self.pan(shift);
        }
        self.yaw -= shift.x * ORBIT_RATE;
        self.pitch = (self.pitch + shift.y * ORBIT_RATE).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.is_fitted &= shift.length_sq() == 0.0;
    }

    /// Magnifies the scene about a point of the screen.
    pub fn zoom(&mut self, factor: f32, about: Pos2) {
        if factor != 1.0 {
            let before: Vec3 = self.across(about - self.rect.center());
            let [least, most]: [f32; 2] =
                ZOOM_RANGE.map(|share| share * greater(self.stage.size().max_element(), 1e-9));
            self.reach = (self.reach / factor).clamp(least, most);
            self.target += before - self.across(about - self.rect.center());
            self.is_fitted = false;
        }
    }

    /// In metres, at the target.
    fn point_size(&self) -> f32 {
        2.0 * self.reach / self.rect.height()
    }

    /// A way across the screen as one across the world, at the target.
    fn across(&self, shift: eframe::egui::Vec2) -> Vec3 {
        self.orientation() * Vec3::new(shift.x, -shift.y, 0.0) * self.point_size()
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{pos2, vec2};

    use super::*;

    #[test]
    fn only_a_view_of_the_stage_that_the_user_chose_is_worth_keeping() {
        for depth in [0.0, 3.0] {
            let stage = Bounds { min: Vec3::new(-9.0, 0.0, -depth), max: Vec3::new(9.0, 5.0, depth) };
            let rect = Rect::from_min_size(Pos2::ZERO, vec2(900.0, 500.0));
            let is_kept = |zoom: f32, pan: f32| {
                let mut camera = Camera::new(stage, depth == 0.0);
                camera.place(rect);
                camera.zoom(zoom, rect.center());
                camera.pan(vec2(0.0, pan));
                camera.is_worth_keeping(stage)
            };
            assert!(is_kept(50.0, 0.0) && is_kept(0.5, 100.0));
            assert!(!is_kept(1.0, 0.0) && !is_kept(0.01, 0.0) && !is_kept(1.0, 2000.0));
        }
    }

    #[test]
    fn the_stage_fits_and_rays_go_through_what_is_drawn() {
        for (depth, size) in [(0.0, vec2(900.0, 500.0)), (3.0, vec2(900.0, 500.0)), (3.0, vec2(300.0, 700.0))]
        {
            let stage = Bounds { min: Vec3::new(10.0, -4.0, -depth), max: Vec3::new(30.0, 1.0, depth) };
            let (mut camera, rect) =
                (Camera::new(stage, depth == 0.0), Rect::from_min_size(pos2(40.0, 20.0), size));
            camera.place(rect);
            let spots: [Pos2; 8] = stage.corners().map(|corner| camera.project(corner).unwrap());
            assert!(spots.iter().all(|&spot| rect.contains(spot)));
            assert!(spots.iter().any(|&spot| !rect.scale_from_center(0.75).contains(spot)));

            camera.swing(vec2(70.0, -30.0));
            let fixed: Vec3 = camera.target + camera.across(pos2(100.0, 90.0) - rect.center());
            camera.zoom(1.5, pos2(100.0, 90.0));
            camera.place(rect);
            assert!(camera.project(fixed).unwrap().distance(pos2(100.0, 90.0)) < 0.01);
            for corner in stage.corners() {
                assert!(
                    camera.ray(camera.project(corner).unwrap()).closest_point(corner).distance(corner) < 1e-3
                );
            }
        }
    }
}
