// What every shader shares. In view space the eye looks along -z, and lengths are scaled so that the camera's
// target is at a depth of 1. A 2D scene lies in the plane at that depth.
precision highp float;

uniform mat3 view_rotation;
uniform vec3 eye;
uniform float scale; // from metres to view space
uniform vec2 projection_scale;
uniform vec2 viewport_size; // in pixels
uniform float line_width; // in pixels
uniform float lag; // 0 draws the current poses, and 1 the previous ones

const float NEAR = 0.02;

vec3 to_view(vec3 point) {
    return view_rotation * (point - eye) * scale;
}

// A perspective projection without a far plane.
vec4 to_clip(vec3 view_position) {
    return vec4(view_position.xy * projection_scale, -view_position.z - 2.0 * NEAR, -view_position.z);
}

float to_depth(vec3 view_position) {
    return 1.0 + NEAR / view_position.z;
}

#ifdef VERTEX
// This vertex's corner in two triangles that cover the square from -1 to 1.
vec2 quad_corner() {
    int corner = gl_VertexID % 6;
    return vec2(ivec2(0x16 >> corner, 0x34 >> corner) & 1) * 2.0 - 1.0;
}
#else
out vec4 out_colour;
#endif
