// A 2D box with rounded corners, which is also a ball, a capsule or a segment.
VARYING vec2 offset;
flat VARYING vec3 shape; // half extents and radius

#ifdef VERTEX
void main() {
    tint = colour;
    shape = size.xyw * pixels_a_metre();
    shape.z += max(SMALLEST * stroke - min(shape.x, shape.y) - shape.z, 0.0);
    offset = quad_corner() * (shape.xy + shape.z + 1.0);
    gl_Position = place(mat2(axes()) * offset);
}
#else
void main() {
    vec2 beyond = abs(offset) - shape.xy;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - shape.z;
    // A solid ball that is large enough has a spoke, to show it turn.
    bool has_spoke = shape.x == 0.0 && tint.a == 1.0 && offset.x > 0.0;
    float spoke = clamp(0.5 + 0.5 * stroke - abs(offset.y), 0.0, 1.0) * smoothstep(3.0, 6.0, shape.z);
    pixel = paint(outside, has_spoke ? spoke : 0.0, 0.35 * smoothstep(0.5, 3.0, shape.y + shape.z));
}
#endif
