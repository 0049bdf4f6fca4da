//! The camera. It looks straight at a 2D scene, and orbits a 3D one.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{Pos2, Rect};
use glam::{Quat, Vec2, Vec3};
use throng_exec::greater;
use throng_scenes::{Bounds, Ray};

/// The tangent of half the vertical field of view.
const TAN_HALF_FOV: f32 = 0.32;

/// The total margin that a fitted view leaves round the scene for the captions, horizontally and vertically,
/// in points.
const MARGINS: Vec2 = Vec2::new(32.0, 116.0);

/// How far a drag orbits the camera, in radians per point.
const ORBIT_RATE: f32 = 0.006;

/// The limits of `half_height`, as multiples of the longest side of the view bounds.
const ZOOM_RANGE: [f32; 2] = [1e-4, 1e3];

/// A scene that is smaller than this on the screen, in points, is too small to make out.
const MIN_VISIBLE_SIZE: f32 = 40.0;

/// The distance by which a click may miss, in points.
const PICK_TOLERANCE: f32 = 6.0;

/// The half extents of the region that is framed round a car, in metres. A 3D camera stands back from the
/// whole of its box, so that one is smaller.
const CHASE_2D: Vec3 = Vec3::new(13.0, 4.0, 0.0);
const CHASE_3D: Vec3 = Vec3::new(5.0, 1.5, 5.0);

/// The yaw at which a 3D camera is behind a car that faces +x, and a little to its right, in radians.
const CHASE_YAW: f32 = -1.0;

/// The time in which a camera closes all but 1/e of its distance from the car, in seconds.
const CHASE_TIME: f32 = 0.12;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub is_2d: bool,
    /// The region that the camera frames while it is fitted.
    view_bounds: Bounds,
    /// The part of the screen that the view fills, in points.
    rect: Rect,
    target: Vec3,
    /// Half the height of the view at the distance of the target, in metres.
    half_height: f32,
    yaw: f32,
    pitch: f32,
    /// The point that the camera moves with, if it follows something.
    followed: Option<Vec3>,
    /// True until the user moves the camera. A fitted camera keeps the view bounds framed as the window is
    /// resized.
    pub is_fitted: bool,
}

impl Camera {
    pub fn new(view_bounds: Bounds, is_2d: bool) -> Self {
        let (yaw, pitch) = if is_2d { (0.0, 0.0) } else { (0.55, 0.38) };
        Self {
            is_2d,
            view_bounds,
            rect: Rect::ZERO,
            target: view_bounds.center(),
            half_height: 1.0,
            yaw,
            pitch,
            followed: None,
            is_fitted: true,
        }
    }

    /// A camera that frames a car or a character at `position`, and can [follow](Self::follow) it. At a
    /// `scale` of 1, that is of its real size.
    pub fn chasing(position: Vec3, is_2d: bool, scale: f32) -> Self {
        let (reach, yaw) = if is_2d { (CHASE_2D * scale, 0.0) } else { (CHASE_3D * scale, CHASE_YAW) };
        let bounds = Bounds { min: position - reach, max: position + reach };
        Self { followed: Some(position), yaw, ..Self::new(bounds, is_2d) }
    }

    /// Moves a chasing camera after what is now at `position` for so many `seconds`, and keeps the user's pan
    /// and zoom. Returns whether it visibly has further to go.
    pub fn follow(&mut self, position: Vec3, seconds: f32) -> bool {
        let Some(followed) = self.followed else { return false };
        let shift = (position - followed) * (1.0 - libm::expf(-seconds / CHASE_TIME));
        self.followed = Some(followed + shift);
        self.target += shift;
        self.view_bounds = Bounds { min: self.view_bounds.min + shift, max: self.view_bounds.max + shift };
        position.distance(followed + shift) > self.point_size()
    }

    /// Sets the part of the screen that the view fills, and frames the view bounds in it if the camera is
    /// fitted.
    pub fn set_rect(&mut self, rect: Rect) {
        self.rect = rect;
        if self.is_fitted {
            let size = Vec2::new(rect.width(), rect.height());
            let usable = (size - MARGINS).max(0.7 * size) / size.y;
            let half_height_for = |corner: Vec3| {
                let in_view = self.orientation().inverse() * (corner - self.target);
                (in_view.truncate().abs() / usable).max_element() + in_view.z * TAN_HALF_FOV
            };
            self.half_height =
                self.view_bounds.corners().map(half_height_for).into_iter().fold(1e-9, greater);
        }
    }

    /// The rotation from the camera's frame, in which it looks along −z, to world space.
    pub fn orientation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// The distance from the eye to the target.
    pub fn distance(&self) -> f32 {
        self.half_height / TAN_HALF_FOV
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.orientation() * Vec3::Z * self.distance()
    }

    /// The factors that take x and y in view space, at a depth of 1, to the range −1 to 1 across the view.
    pub fn projection_scale(&self) -> Vec2 {
        Vec2::new(1.0 / self.rect.aspect_ratio(), 1.0) / TAN_HALF_FOV
    }

    /// The ray from the camera through a point on the screen.
    pub fn ray(&self, point: Pos2) -> Ray {
        let offset = self.world_offset(point - self.rect.center());
        let tolerance = PICK_TOLERANCE * self.point_size();
        if self.is_2d {
            return Ray { origin: self.target + offset, direction: Vec3::NEG_Z, tolerance };
        }
        let direction = self.orientation() * Vec3::NEG_Z + offset / self.distance();
        Ray { origin: self.eye(), direction: direction.normalize(), tolerance }
    }

    /// Projects a point in world space to the screen. Returns `None` if it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let in_view = self.orientation().inverse() * (point - self.eye());
        let scale = self.distance() / -in_view.z / self.point_size();
        (in_view.z < 0.0).then(|| self.rect.center() + eframe::egui::vec2(in_view.x, -in_view.y) * scale)
    }

    /// Whether to keep this camera when a scene restarts. That is so if the user has moved it, and it would
    /// show the scene's `view_bounds`.
    pub fn is_worth_keeping(&self, view_bounds: Bounds) -> bool {
        let positions: Vec<Pos2> =
            view_bounds.corners().into_iter().filter_map(|corner| self.project(corner)).collect();
        let projected = Rect::from_points(&positions);
        // If only some corners are in front of the eye, the eye is inside the box or close beside it.
        let is_close = (1..8).contains(&positions.len());
        let is_in_view = projected.intersects(self.rect) && projected.size().max_elem() > MIN_VISIBLE_SIZE;
        !self.is_fitted && (is_close || is_in_view)
    }

    /// Moves the scene across the screen by `shift`, in points.
    pub fn pan(&mut self, shift: eframe::egui::Vec2) {
        self.target -= self.world_offset(shift);
        self.is_fitted &= shift.length_sq() == 0.0;
    }

    /// Responds to a drag: pans in 2D, and orbits in 3D.
    pub fn drag(&mut self, shift: eframe::egui::Vec2) {
        if self.is_2d {
            return self.pan(shift);
        }
        self.yaw -= shift.x * ORBIT_RATE;
        self.pitch = (self.pitch + shift.y * ORBIT_RATE).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.is_fitted &= shift.length_sq() == 0.0;
    }

    /// Magnifies the scene by `factor`, keeping the screen point `about` in place.
    pub fn zoom(&mut self, factor: f32, about: Pos2) {
        if factor != 1.0 {
            let before = self.world_offset(about - self.rect.center());
            let [min, max] =
                ZOOM_RANGE.map(|multiple| multiple * greater(self.view_bounds.size().max_element(), 1e-9));
            self.half_height = (self.half_height / factor).clamp(min, max);
            self.target += before - self.world_offset(about - self.rect.center());
            self.is_fitted = false;
        }
    }

    /// The size of one screen point at the distance of the target, in metres.
    fn point_size(&self) -> f32 {
        2.0 * self.half_height / self.rect.height()
    }

    /// Converts a displacement on the screen to one in world space, at the distance of the target.
    fn world_offset(&self, shift: eframe::egui::Vec2) -> Vec3 {
        self.orientation() * Vec3::new(shift.x, -shift.y, 0.0) * self.point_size()
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{pos2, vec2};

    use super::*;

    #[test]
    fn only_a_view_of_the_scene_that_the_user_chose_is_worth_keeping() {
        for depth in [0.0, 3.0] {
            let view_bounds = Bounds { min: Vec3::new(-9.0, 0.0, -depth), max: Vec3::new(9.0, 5.0, depth) };
            let rect = Rect::from_min_size(Pos2::ZERO, vec2(900.0, 500.0));
            let is_kept = |zoom: f32, pan: f32| {
                let mut camera = Camera::new(view_bounds, depth == 0.0);
                camera.set_rect(rect);
                camera.zoom(zoom, rect.center());
                camera.pan(vec2(0.0, pan));
                camera.is_worth_keeping(view_bounds)
            };
            assert!(is_kept(50.0, 0.0) && is_kept(0.5, 100.0));
            assert!(!is_kept(1.0, 0.0) && !is_kept(0.01, 0.0) && !is_kept(1.0, 2000.0));
        }
    }

    #[test]
    fn a_chasing_camera_keeps_a_fast_car_in_view_and_catches_up() {
        for is_2d in [true, false] {
            let rect = Rect::from_min_size(Pos2::ZERO, vec2(900.0, 500.0));
            let mut camera = Camera::chasing(Vec3::ZERO, is_2d, 1.0);
            let mut car = Vec3::ZERO;
            for _ in 0..600 {
                car.x += 0.25;
                camera.set_rect(rect);
                assert!(camera.follow(car, 1.0 / 60.0));
                assert!(rect.scale_from_center(0.5).contains(camera.project(car).unwrap()));
            }
            assert!(!camera.follow(car, 2.0) && camera.project(car).unwrap().distance(rect.center()) < 1.0);
        }
    }

    #[test]
    fn the_scene_fits_and_rays_go_through_what_is_drawn() {
        for (depth, size) in [(0.0, vec2(900.0, 500.0)), (3.0, vec2(900.0, 500.0)), (3.0, vec2(300.0, 700.0))]
        {
            let view_bounds = Bounds { min: Vec3::new(10.0, -4.0, -depth), max: Vec3::new(30.0, 1.0, depth) };
            let mut camera = Camera::new(view_bounds, depth == 0.0);
            let rect = Rect::from_min_size(pos2(40.0, 20.0), size);
            camera.set_rect(rect);
            let positions = view_bounds.corners().map(|corner| camera.project(corner).unwrap());
            assert!(positions.iter().all(|&position| rect.contains(position)));
            assert!(positions.iter().any(|&position| !rect.scale_from_center(0.75).contains(position)));

            camera.drag(vec2(70.0, -30.0));
            let fixed = camera.target + camera.world_offset(pos2(100.0, 90.0) - rect.center());
            camera.zoom(1.5, pos2(100.0, 90.0));
            camera.set_rect(rect);
            assert!(camera.project(fixed).unwrap().distance(pos2(100.0, 90.0)) < 0.01);
            for corner in view_bounds.corners() {
                assert!(
                    camera.ray(camera.project(corner).unwrap()).closest_point(corner).distance(corner) < 1e-3
                );
            }
        }
    }
}
