//! All the calls to OpenGL. The same calls work for WebGL2.
//!
//! They are sound because the context is current whenever egui calls back, every handle comes from that
//! context, and each buffer's layout is that of the slice that filled it.
#![expect(unsafe_code, reason = "every function of OpenGL is unsafe")]

use std::{marker::PhantomData, mem::offset_of};

use anyhow::{Error, Result, ensure};
use eframe::{
    egui_glow::ShaderVersion,
    glow::{self, Context, HasContext},
};

use crate::draw_list::{
    KeptDots,
    instance::{Instance, Spot},
};

/// The value of a uniform.
#[derive(Clone, Copy)]
pub enum Uniform {
    Float(f32),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Mat3([f32; 9]),
    /// The number of a texture unit.
    Texture(i32),
}

/// How a draw call uses the depth buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Ignore,
    Test,
    TestAndWrite,
}

pub struct Program {
    handle: glow::Program,
    /// The number of vertices in one instance, three for each triangle.
    vertices: i32,
}

impl Program {
    /// Compiles the concatenation of `parts` twice: with `VERTEX` defined as the vertex shader, and without
    /// it as the fragment shader.
    pub fn new(gl: &Context, vertices: i32, parts: &[&str]) -> Result<Self> {
        let version = if ShaderVersion::get(gl).is_embedded() { "300 es" } else { "330" };
        let stages = [
            (glow::VERTEX_SHADER, "#define VERTEX\n#define VARYING out"),
            (glow::FRAGMENT_SHADER, "#define VARYING in"),
        ];
        // SAFETY: see the top of the file.
        unsafe {
            let handle = gl.create_program().map_err(Error::msg)?;
            for (stage, defines) in stages {
                let shader = gl.create_shader(stage).map_err(Error::msg)?;
                gl.shader_source(shader, &format!("#version {version}\n{defines}\n{}", parts.concat()));
                gl.compile_shader(shader);
                ensure!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
                gl.attach_shader(handle, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(handle);
            ensure!(gl.get_program_link_status(handle), "{}", gl.get_program_info_log(handle));
            Ok(Self { handle, vertices })
        }
    }

    /// Draws every instance. egui's blending stays in force, so shaders must output premultiplied alpha.
    pub fn draw<T>(&self, gl: &Context, instances: &Buffer<T>, depth: Depth, uniforms: &[(&str, Uniform)]) {
        if instances.count == 0 {
            return;
        }
        // SAFETY: see the top of the file.
        unsafe {
            gl.use_program(Some(self.handle));
            for (name, value) in uniforms {
                let Some(location) = &gl.get_uniform_location(self.handle, name) else { continue };
                match *value {
                    Uniform::Float(value) => gl.uniform_1_f32(Some(location), value),
                    Uniform::Vec2(value) => gl.uniform_2_f32_slice(Some(location), &value),
                    Uniform::Vec3(value) => gl.uniform_3_f32_slice(Some(location), &value),
                    Uniform::Mat3(value) => gl.uniform_matrix_3_f32_slice(Some(location), false, &value),
                    Uniform::Texture(unit) => gl.uniform_1_i32(Some(location), unit),
                }
            }
            if depth == Depth::Ignore {
                gl.disable(glow::DEPTH_TEST)
            } else {
                gl.enable(glow::DEPTH_TEST)
            }
            gl.depth_mask(depth == Depth::TestAndWrite);
            gl.bind_vertex_array(Some(instances.vertex_array));
            gl.draw_arrays_instanced(glow::TRIANGLES, 0, self.vertices, instances.count);
        }
    }
}

/// Instances on the GPU.
pub struct Buffer<T> {
    vertex_array: glow::VertexArray,
    vertex_buffer: glow::Buffer,
    count: i32,
    kind: PhantomData<T>,
}

impl Buffer<()> {
    /// A buffer of one instance without attributes, for a program that needs no data.
    pub fn single(gl: &Context) -> Result<Self> {
        Self::without_layout(gl, 1)
    }
}

impl<T> Buffer<T> {
    fn without_layout(gl: &Context, count: i32) -> Result<Self> {
        // SAFETY: see the top of the file.
        let (vertex_array, vertex_buffer) = unsafe { (gl.create_vertex_array(), gl.create_buffer()) };
        Ok(Self {
            vertex_array: vertex_array.map_err(Error::msg)?,
            vertex_buffer: vertex_buffer.map_err(Error::msg)?,
            count,
            kind: PhantomData,
        })
    }
}

impl<T: Instance> Buffer<T> {
    pub fn new(gl: &Context) -> Result<Self> {
        let buffer = Self::without_layout(gl, 0)?;
        let floats = |counts: &'static [i32]| counts.iter().map(|&count| (count, glow::FLOAT));
        let fields = floats(T::FLOATS).chain([(4, glow::UNSIGNED_BYTE)]).chain(floats(T::LATER_FLOATS));
        assert_eq!(4 * (T::FLOATS.iter().chain(T::LATER_FLOATS).sum::<i32>() as usize + 1), size_of::<T>());
        // SAFETY: see the top of the file.
        unsafe {
            gl.bind_vertex_array(Some(buffer.vertex_array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.vertex_buffer));
            let mut offset = 0;
            for (location, (size, kind)) in (0..).zip(fields) {
                point_attribute(gl, location, (size, kind), size_of::<T>(), offset);
                offset += if kind == glow::FLOAT { 4 * size } else { size };
            }
            gl.bind_vertex_array(None);
        }
        Ok(buffer)
    }

    pub fn upload(&mut self, gl: &Context, instances: &[T]) {
        self.count = instances.len() as i32;
        // SAFETY: see the top of the file.
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertex_buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(instances), glow::STREAM_DRAW);
        }
    }
}

/// The [`KeptDots`], for the programs of a `Dot`. The last frame's spots serve as the previous positions.
pub struct DotBuffers {
    /// It holds the radii.
    pub instances: Buffer<f32>,
    /// This frame's, and the last one's.
    spots: [glow::Buffer; 2],
}

impl DotBuffers {
    pub fn new(gl: &Context) -> Result<Self> {
        // SAFETY: see the top of the file.
        let create = || unsafe { gl.create_buffer() }.map_err(Error::msg);
        Ok(Self { instances: Buffer::without_layout(gl, 0)?, spots: [create()?, create()?] })
    }

    pub fn upload(&mut self, gl: &Context, dots: &mut KeptDots) {
        let are_new = !std::mem::replace(&mut dots.are_known_to_gpu, true);
        self.instances.count = dots.spots.len() as i32;
        self.spots.reverse();
        let (spots, radii): (&[u8], &[u8]) =
            (bytemuck::cast_slice(&dots.spots), bytemuck::cast_slice(&dots.radii));
        // SAFETY: see the top of the file.
        unsafe {
            let bind = |buffer: glow::Buffer, bytes: Option<&[u8]>| {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                bytes
                    .into_iter()
                    .for_each(|bytes| gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW));
            };
            gl.bind_vertex_array(Some(self.instances.vertex_array));
            bind(self.spots[0], Some(spots));
            point_attribute(gl, 0, (3, glow::FLOAT), size_of::<Spot>(), 0);
            point_attribute(
                gl,
                3,
                (4, glow::UNSIGNED_BYTE),
                size_of::<Spot>(),
                offset_of!(Spot, colour) as i32,
            );
            bind(self.spots[1], are_new.then_some(spots));
            point_attribute(gl, 1, (3, glow::FLOAT), size_of::<Spot>(), 0);
            bind(self.instances.vertex_buffer, are_new.then_some(radii));
            point_attribute(gl, 2, (1, glow::FLOAT), size_of::<f32>(), 0);
            gl.bind_vertex_array(None);
        }
    }
}

/// Has the bound vertex array read an attribute of each instance from the bound buffer.
fn point_attribute(gl: &Context, location: u32, (size, kind): (i32, u32), stride: usize, offset: i32) {
    // SAFETY: see the top of the file.
    unsafe {
        gl.enable_vertex_attrib_array(location);
        gl.vertex_attrib_pointer_f32(location, size, kind, kind != glow::FLOAT, stride as i32, offset);
        gl.vertex_attrib_divisor(location, 1);
    }
}

/// An off-screen render target with a depth buffer.
pub struct Target {
    framebuffer: glow::Framebuffer,
    /// The colour and depth textures, which are bound to texture units 0 and 1.
    textures: [glow::Texture; 2],
    size: [i32; 2],
    /// The largest width or height that the GPU supports, in pixels.
    pub max_size: i32,
}

impl Target {
    pub fn new(gl: &Context) -> Result<Self> {
        // SAFETY: see the top of the file.
        unsafe {
            Ok(Self {
                framebuffer: gl.create_framebuffer().map_err(Error::msg)?,
                textures: [
                    gl.create_texture().map_err(Error::msg)?,
                    gl.create_texture().map_err(Error::msg)?,
                ],
                size: [0; 2],
                max_size: gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE),
            })
        }
    }

    /// Resizes the target if necessary, clears it to the given colour, and directs draw calls to it.
    pub fn begin(&mut self, gl: &Context, size: [i32; 2], [red, green, blue]: [f32; 3]) {
        let formats = [
            (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, glow::LINEAR, glow::COLOR_ATTACHMENT0),
            (
                glow::DEPTH_COMPONENT24,
                glow::DEPTH_COMPONENT,
                glow::UNSIGNED_INT,
                glow::NEAREST,
                glow::DEPTH_ATTACHMENT,
            ),
        ];
        let is_resized = std::mem::replace(&mut self.size, size) != size;
        // SAFETY: see the top of the file.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            for (texture, (internal_format, format, kind, filter, attachment)) in
                self.textures.into_iter().zip(formats).filter(|_| is_resized)
            {
                let no_data = glow::PixelUnpackData::Slice(None);
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    internal_format as i32,
                    size[0],
                    size[1],
                    0,
                    format,
                    kind,
                    no_data,
                );
                for (name, value) in [
                    (glow::TEXTURE_MIN_FILTER, filter),
                    (glow::TEXTURE_MAG_FILTER, filter),
                    (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                    (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
                ] {
                    gl.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32);
                }
                gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, Some(texture), 0);
            }
            gl.disable(glow::SCISSOR_TEST);
            gl.viewport(0, 0, size[0], size[1]);
            gl.depth_mask(true);
            gl.clear_color(red, green, blue, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    /// Directs draw calls back to a viewport of the screen, and binds the target's textures for them to read.
    pub fn end(&self, gl: &Context, screen: Option<glow::Framebuffer>, [x, y, width, height]: [i32; 4]) {
        // SAFETY: see the top of the file.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, screen);
            gl.enable(glow::SCISSOR_TEST);
            gl.viewport(x, y, width, height);
            for (unit, texture) in [glow::TEXTURE0, glow::TEXTURE1].into_iter().zip(self.textures).rev() {
                gl.active_texture(unit);
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            }
        }
    }
}
