//! The renderer. It makes one instanced draw call for each kind of shape.
//!
//! 2D shapes are signed distance fields on quads. 3D shapes are drawn to an off-screen target with depth, and
//! the round ones cast a ray for each pixel. A last pass copies that target to the screen with ambient
//! occlusion.

mod gl;

use anyhow::{Context as _, Result};
use eframe::{egui::PaintCallbackInfo, egui_glow::Painter, glow::Context};
use glam::{Mat3, Vec3};
use throng_scenes::palette::BACKGROUND;

use self::gl::{Buffer, Depth, DotBuffers, Program, Target, Uniform};
use crate::{
    DrawList,
    camera::Camera,
    draw_list::{
        Batch,
        instance::{Dot, Line, ShapeInstance, Triangle},
    },
};

/// The parameters with which one frame shows the draw list.
#[derive(Clone, Copy)]
pub struct FrameParams {
    pub camera: Camera,
    /// The interpolation factor: 0 draws the current poses, and 1 the previous ones.
    pub lag: f32,
    /// The faces of walls that look away from this point are transparent.
    pub focus: Vec3,
    /// Whether 3D may use four samples per pixel.
    pub may_supersample: bool,
}

pub struct Renderer {
    pub draw_list: DrawList,
    /// Whether the GPU has the current draw list.
    pub is_uploaded: bool,
    dots: Buffer<Dot>,
    kept_dots: DotBuffers,
    shapes: Vec<Buffer<ShapeInstance>>,
    /// The opaque ones, the translucent ones and the standing ones.
    triangles: [Buffer<Triangle>; 3],
    edges: Buffer<Line>,
    marks: Buffer<Line>,
    screen: Buffer<()>,
    programs: Programs,
    target: Target,
}

struct Programs {
    disc: Program,
    rounded_box: Program,
    wedge: Program,
    sphere: Program,
    capsule: Program,
    cuboid: Program,
    triangle: Program,
    line: Program,
    ambient_occlusion: Program,
}

impl Programs {
    fn new(gl: &Context) -> Result<Self> {
        macro_rules! program {
            ($vertices:literal, $($file:literal),*) => {{
                let parts = [
                    include_str!("shaders/view.glsl"),
                    $(include_str!(concat!("shaders/", $file, ".glsl"))),*
                ];
                Program::new(gl, $vertices, &parts)
                    .context(concat!("cannot compile the shaders", $(" ", $file),*))?
            }};
        }
        Ok(Self {
            disc: program!(6, "dot_instance", "common_2d", "disc"),
            rounded_box: program!(6, "shape_instance", "common_2d", "rounded_box"),
            wedge: program!(3, "shape_instance", "common_2d", "wedge"),
            sphere: program!(6, "dot_instance", "common_3d", "sphere"),
            capsule: program!(18, "shape_instance", "common_3d", "capsule"),
            cuboid: program!(18, "shape_instance", "common_3d", "cuboid"),
            triangle: program!(3, "shape_instance", "common_3d", "triangle"),
            line: program!(6, "line"),
            ambient_occlusion: program!(6, "ambient_occlusion"),
        })
    }
}

impl Renderer {
    pub fn new(gl: &Context) -> Result<Self> {
        let draw_list = DrawList::default();
        Ok(Self {
            is_uploaded: false,
            dots: Buffer::new(gl)?,
            kept_dots: DotBuffers::new(gl)?,
            shapes: draw_list.shapes.iter().map(|_| Buffer::new(gl)).collect::<Result<_>>()?,
            triangles: [Buffer::new(gl)?, Buffer::new(gl)?, Buffer::new(gl)?],
            edges: Buffer::new(gl)?,
            marks: Buffer::new(gl)?,
            screen: Buffer::single(gl)?,
            programs: Programs::new(gl)?,
            target: Target::new(gl)?,
            draw_list,
        })
    }

    pub fn paint(&mut self, painter: &Painter, info: &PaintCallbackInfo, params: &FrameParams) {
        let gl = painter.gl();
        if !std::mem::replace(&mut self.is_uploaded, true) {
            self.dots.upload(gl, &self.draw_list.dots);
            self.kept_dots.upload(gl, &mut self.draw_list.kept_dots);
            self.shapes
                .iter_mut()
                .zip(&self.draw_list.shapes)
                .for_each(|(buffer, list)| buffer.upload(gl, list));
            let triangles = &mut self.draw_list.triangles;
            self.triangles[0].upload(gl, &triangles.opaque);
            self.triangles[1].upload(gl, &triangles.translucent);
            if !std::mem::replace(&mut triangles.is_standing_uploaded, true) {
                self.triangles[2].upload(gl, &triangles.standing);
            }
            self.edges.upload(gl, &self.draw_list.lines.edges);
            self.marks.upload(gl, &self.draw_list.lines.marks);
        }
        let viewport = info.viewport_in_pixels();
        let size = [viewport.width_px, viewport.height_px];
        if size.contains(&0) {
            return;
        }
        let on_screen = uniforms(params, size, info.pixels_per_point, Faces::All);
        if params.camera.is_2d {
            self.paint_2d(gl, &on_screen);
        } else {
            // A high-density screen needs no supersampling.
            let is_supersampled = params.may_supersample
                && info.pixels_per_point < 1.75
                && size[0].max(size[1]) <= self.target.max_size / 2;
            let samples = if is_supersampled { 2 } else { 1 };
            let size = size.map(|side| side * samples);
            self.target.begin(gl, size, BACKGROUND.map(|part| f32::from(part) / 255.0));
            self.paint_3d(gl, |faces| uniforms(params, size, info.pixels_per_point * samples as f32, faces));
            let screen_rect =
                [viewport.left_px, viewport.from_bottom_px, viewport.width_px, viewport.height_px];
            self.target.end(gl, painter.intermediate_fbo(), screen_rect);
            self.programs.ambient_occlusion.draw(gl, &self.screen, Depth::Ignore, &on_screen);
        }
        let bold = uniforms(params, size, 2.0 * info.pixels_per_point, Faces::All);
        self.programs.line.draw(gl, &self.marks, Depth::Ignore, &bold);
    }

    fn paint_2d(&self, gl: &Context, uniforms: &Uniforms) {
        let Programs { disc, rounded_box, wedge, line, .. } = &self.programs;
        for batch in [Batch::TranslucentCuboids, Batch::TranslucentRounds, Batch::Cuboids, Batch::Rounds] {
            rounded_box.draw(gl, &self.shapes[batch as usize], Depth::Ignore, uniforms);
        }
        wedge.draw(gl, &self.shapes[Batch::Wedges as usize], Depth::Ignore, uniforms);
        disc.draw(gl, &self.kept_dots.instances, Depth::Ignore, uniforms);
        disc.draw(gl, &self.dots, Depth::Ignore, uniforms);
        line.draw(gl, &self.edges, Depth::Ignore, uniforms);
    }

    /// Draws the opaque shapes first, and then the translucent ones over them.
    fn paint_3d(&self, gl: &Context, uniforms: impl Fn(Faces) -> Uniforms) {
        let Programs { sphere, capsule, cuboid, triangle, line, .. } = &self.programs;
        sphere.draw(gl, &self.kept_dots.instances, Depth::TestAndWrite, &uniforms(Faces::All));
        sphere.draw(gl, &self.dots, Depth::TestAndWrite, &uniforms(Faces::All));
        let [opaque, translucent, standing] = &self.triangles;
        for triangles in [opaque, standing] {
            triangle.draw(gl, triangles, Depth::TestAndWrite, &uniforms(Faces::All));
        }
        for (program, batch, depth, faces) in [
            (capsule, Batch::Rounds, Depth::TestAndWrite, Faces::All),
            (cuboid, Batch::Cuboids, Depth::TestAndWrite, Faces::All),
            (cuboid, Batch::Walls, Depth::TestAndWrite, Faces::Backdrops),
            (cuboid, Batch::Walls, Depth::Test, Faces::Glass),
            (capsule, Batch::TranslucentRounds, Depth::Test, Faces::Translucent),
            (cuboid, Batch::TranslucentCuboids, Depth::Test, Faces::Translucent),
        ] {
            program.draw(gl, &self.shapes[batch as usize], depth, &uniforms(faces));
        }
        triangle.draw(gl, translucent, Depth::Test, &uniforms(Faces::Translucent));
        line.draw(gl, &self.edges, Depth::Test, &uniforms(Faces::All));
    }
}

/// Which faces a 3D draw call draws, and how. The values must match the constants in common_3d.glsl.
#[derive(Clone, Copy)]
enum Faces {
    /// Every face, opaque.
    All = 0,
    /// The faces of a wall that look towards the focus, opaque.
    Backdrops = 1,
    /// The other faces of a wall, almost transparent.
    Glass = 2,
    /// Every face, translucent.
    Translucent = 3,
}

type Uniforms = [(&'static str, Uniform); 10];

/// The values of the uniforms that the shaders declare.
fn uniforms(params: &FrameParams, size: [i32; 2], pixels_per_point: f32, faces: Faces) -> Uniforms {
    let camera = &params.camera;
    let view_rotation = Mat3::from_quat(camera.orientation().inverse());
    [
        ("view_rotation", Uniform::Mat3(view_rotation.to_cols_array())),
        ("eye", Uniform::Vec3(camera.eye().into())),
        ("scale", Uniform::Float(camera.distance().recip())),
        ("projection_scale", Uniform::Vec2(camera.projection_scale().into())),
        ("viewport_size", Uniform::Vec2(size.map(|side| side as f32))),
        ("line_width", Uniform::Float(pixels_per_point)),
        ("lag", Uniform::Float(params.lag)),
        ("focus", Uniform::Vec3(params.focus.into())),
        ("faces", Uniform::Float(faces as u8 as f32)),
        ("depth_texture", Uniform::Texture(1)),
    ]
}
