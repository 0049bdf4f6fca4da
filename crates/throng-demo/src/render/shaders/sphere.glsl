// A 3D `Dot`. A quad that faces the eye is drawn just in front of the sphere, and each fragment casts a ray
// at it.
VARYING vec3 offset;
flat VARYING vec4 ball;

#ifdef VERTEX
void main() {
    tint = colour;
    ball = vec4(to_view(center()), radius * scale);
    vec3 back = -normalize(ball.xyz);
    vec3 right = normalize(vec3(back.z, 0.0, -back.x));
    offset = (back + mat2x3(right, cross(back, right)) * quad_corner()) * ball.w;
    gl_Position = to_clip(ball.xyz + offset);
}
#else
void main() {
    vec3 direction = normalize(ball.xyz + offset);
    vec3 surface = offset + direction * cast_at_ball(offset, direction, ball.w);
    gl_FragDepth = to_depth(ball.xyz + surface);
    out_colour = vec4(shade_surface(tint.rgb, surface / ball.w, direction, 0.3), 1.0);
}
#endif
