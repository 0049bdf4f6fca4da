// A 2D `Dot`.
VARYING vec2 offset;
flat VARYING float pixel_radius;

#ifdef VERTEX
void main() {
    tint = colour;
    pixel_radius = max(radius * pixels_per_metre(), MIN_RADIUS);
    offset = quad_corner() * (pixel_radius + 0.5);
    gl_Position = offset_to_clip(offset);
}
#else
void main() {
    out_colour = shade_shape(length(offset) - pixel_radius, 0.0, 0.0);
}
#endif
