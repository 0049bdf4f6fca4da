// Copies the 3D target to the screen with screen-space ambient occlusion: a pixel is darkened if it lies
// behind the samples on both sides of it.
VARYING vec2 uv;

#ifdef VERTEX
void main() {
    uv = quad_corner() * 0.5 + 0.5;
    gl_Position = vec4(quad_corner(), 0.0, 1.0);
}
#else
uniform sampler2D colour_texture;
uniform highp sampler2D depth_texture;

const int PAIRS = 6;
const float MAX_RADIUS = 0.022; // as a fraction of the viewport's height
const float GOLDEN_ANGLE = 2.39996;

// The inverse of the distance along the view axis, up to a factor. It is linear across a plane, so a flat
// face does not occlude itself.
float inverse_depth(vec2 position) {
    return 1.0 - textureLod(depth_texture, position, 0.0).r;
}

void main() {
    float here = inverse_depth(uv);
    float occlusion = 0.0;
    for (int pair = 0; pair < PAIRS && here > 0.0; pair++) {
        float radius = MAX_RADIUS * (float(pair) + 0.7) / float(PAIRS);
        float angle = float(pair) * GOLDEN_ANGLE;
        vec2 offset = vec2(cos(angle) * viewport_size.y / viewport_size.x, sin(angle)) * radius;
        // How far the two samples stand out in front of this pixel, divided by their distance from it.
        float sides = inverse_depth(uv + offset) + inverse_depth(uv - offset);
        float slope = (sides / (2.0 * here) - 1.0) * projection_scale.y / (2.0 * radius);
        occlusion += smoothstep(0.1, 1.2, slope) / (1.0 + 0.02 * slope * slope);
    }
    out_colour = vec4(texture(colour_texture, uv).rgb * (1.0 - 0.62 * occlusion / float(PAIRS)), 1.0);
}
#endif
