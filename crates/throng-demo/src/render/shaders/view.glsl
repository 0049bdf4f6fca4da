// What every shader knows. In view space the eye looks along -z, and the camera's target is at a depth of 1.
// A 2D scene lies flat at that depth.
precision highp float;

uniform mat3 turn;
uniform vec3 eye;
uniform float scale;
uniform vec2 lens;
uniform vec2 pixels;  // the size of the picture
uniform float stroke; // the width of a line, in pixels
uniform float lag;

const float NEAR = 0.02;

vec3 to_view(vec3 point) {
    return turn * (point - eye) * scale;
}

// There is no far plane.
vec4 to_clip(vec3 seen) {
    return vec4(seen.xy * lens, -seen.z - 2.0 * NEAR, -seen.z);
}

float to_depth(vec3 seen) {
    return 1.0 + NEAR / seen.z;
}

#ifdef VERTEX
// Of two triangles that cover the square from -1 to 1.
vec2 quad_corner() {
    int corner = gl_VertexID % 6;
    return vec2(ivec2(0x16 >> corner, 0x34 >> corner) & 1) * 2.0 - 1.0;
}
#else
out vec4 pixel;
#endif
