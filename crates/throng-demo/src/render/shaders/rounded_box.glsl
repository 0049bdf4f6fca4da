// A 2D box with rounded corners. Balls, capsules and segments are special cases of it.
VARYING vec2 offset;
flat VARYING vec3 shape; // half extents and radius

#ifdef VERTEX
void main() {
    tint = colour;
    shape = size.xyw * pixels_per_metre();
    shape.z += max(MIN_RADIUS * line_width - min(shape.x, shape.y) - shape.z, 0.0);
    offset = quad_corner() * (shape.xy + shape.z + 1.0);
    gl_Position = offset_to_clip(mat2(axes()) * offset);
}
#else
void main() {
    vec2 beyond = abs(offset) - shape.xy;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - shape.z;
    // A solid ball that is large enough has a spoke, so that its rotation is visible.
    bool has_spoke = shape.x == 0.0 && tint.a == 1.0 && offset.x > 0.0;
    float spoke = clamp(0.5 + 0.5 * line_width - abs(offset.y), 0.0, 1.0) * smoothstep(3.0, 6.0, shape.z);
    float rim = 0.35 * smoothstep(0.5, 3.0, shape.y + shape.z);
    out_colour = shade_shape(outside, has_spoke ? spoke : 0.0, rim);
}
#endif
