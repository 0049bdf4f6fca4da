// A `Line`, which is `line_width` pixels wide at any depth.
flat VARYING vec4 tint;
// x is the distance from the centre line in pixels, times w, and y is w. Their ratio undoes the correction
// for perspective.
VARYING vec2 across;

#ifdef VERTEX
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec3 motion;
layout(location = 3) in vec4 colour;

// The clip-space position of `end`. An end behind the near plane is moved along the line to that plane.
vec4 clipped_end(vec3 end, vec3 other) {
    bool crosses = end.z > -NEAR && other.z < -NEAR;
    return to_clip(crosses ? mix(end, other, (end.z + NEAR) / (end.z - other.z)) : end);
}

void main() {
    tint = colour;
    vec3 first = to_view(from - motion * lag);
    vec3 second = to_view(to - motion * lag);
    vec4 a = clipped_end(first, second);
    vec4 b = clipped_end(second, first);
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewport_size + 1e-6);
    vec2 corner = quad_corner();
    float shift = corner.y * (line_width + 1.0) / 2.0;
    gl_Position = corner.x < 0.0 ? a : b;
    gl_Position.xy += vec2(-along.y, along.x) * shift * 2.0 / viewport_size * gl_Position.w;
    across = vec2(shift, 1.0) * gl_Position.w;
}
#else
void main() {
    float coverage = clamp((line_width + 1.0) / 2.0 - abs(across.x / across.y), 0.0, 1.0);
    out_colour = vec4(tint.rgb, 1.0) * tint.a * coverage;
}
#endif
