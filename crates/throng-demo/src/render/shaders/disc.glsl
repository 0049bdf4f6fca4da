// A 2D `Dot`.
VARYING vec2 offset;
flat VARYING float reach;

#ifdef VERTEX
void main() {
    tint = colour;
    reach = max(radius * pixels_a_metre(), SMALLEST);
    offset = quad_corner() * (reach + 0.5);
    gl_Position = place(offset);
}
#else
void main() {
    pixel = paint(length(offset) - reach, 0.0, 0.0);
}
#endif
