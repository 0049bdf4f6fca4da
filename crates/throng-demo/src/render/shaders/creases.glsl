// Puts the 3D picture on the screen, darker where a pixel lies behind what is on both sides of it.
VARYING vec2 at;

#ifdef VERTEX
void main() {
    at = quad_corner() * 0.5 + 0.5;
    gl_Position = vec4(quad_corner(), 0.0, 1.0);
}
#else
uniform sampler2D colours;
uniform highp sampler2D depths;

const int PAIRS = 6;
const float REACH = 0.022; // of the picture's height
const float GOLDEN_ANGLE = 2.39996;

// It is linear across a plane, so a flat face shades nothing.
float nearness(vec2 place) {
    return 1.0 - textureLod(depths, place, 0.0).r;
}

void main() {
    float here = nearness(at);
    float shade = 0.0;
    for (int pair = 0; pair < PAIRS && here > 0.0; pair++) {
        float reach = REACH * (float(pair) + 0.7) / float(PAIRS);
        float angle = float(pair) * GOLDEN_ANGLE;
        vec2 aside = vec2(cos(angle) * pixels.y / pixels.x, sin(angle)) * reach;
        // How far the two sides stand out, over how far off they are.
        float slope = ((nearness(at + aside) + nearness(at - aside)) / (2.0 * here) - 1.0) * lens.y / (2.0 * reach);
        shade += smoothstep(0.1, 1.2, slope) / (1.0 + 0.02 * slope * slope);
    }
    pixel = vec4(texture(colours, at).rgb * (1.0 - 0.62 * shade / float(PAIRS)), 1.0);
}
#endif
