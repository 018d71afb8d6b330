// The library of ForeignCalls.java: a function of each shape, and for each a function that calls one back.
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>

typedef struct { int x, y; } Point;
typedef struct { double weight; long count; } Mixed;
typedef struct { long low, high; } Pair;
typedef struct { float a, b, c, d; } Quad;
typedef struct { long a, b, c; } Large;

signed char narrow(signed char b, short s) { return b + s; }
float scale(float f, int times, double plus) { return f * times + plus; }

double spread(long a, int b, long c, int d, long e, int f, long g, int h, long i, int j, double k, float l, double m,
              float n, double o, float p, double q, float r, double s, float t) {
    double all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t}, sum = 0;
    for (int at = 0; at < 20; at++) sum = sum * 2 + all[at];
    return sum;
}

Point mirror(Point p) { return (Point) {p.y, p.x}; }
Mixed heavier(Mixed m) { return (Mixed) {m.weight * 2, m.count + 1}; }
Quad rotate(Quad q) { return (Quad) {q.b, q.c, q.d, q.a}; }
Large shift(Large l, long by) { return (Large) {l.b + by, l.c + by, l.a + by}; }
// On x86-64 the pair no longer fits the registers, and the last argument still does.
Pair crowded(long a, long b, long c, long d, long e, Pair p, long f) { return (Pair) {p.high + a + b + c, p.low * f + d + e}; }

double average(int pairs, ...) {
    va_list list;
    va_start(list, pairs);
    double sum = 0;
    for (int at = 0; at < pairs; at++) {
        sum += va_arg(list, long);
        sum += va_arg(list, double) * at;
    }
    va_end(list);
    return sum / pairs;
}

int fail_with(int code) {
    errno = code;
    return -1;
}

void fill(int *values, int count, int first) {
    for (int at = 0; at < count; at++) values[at] = first + at;
}

int via_narrow(typeof(narrow) f) { return f(-100, -27); }
float via_scale(typeof(scale) f) { return f(1.5f, 3, 0.25); }
double via_spread(typeof(spread) f) { return f(1, 2, 3, 4, 5, 6, 7, 8, 9, -10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20.5f); }
Point via_mirror(typeof(mirror) f) { return f((Point) {1, -2}); }
Mixed via_heavier(typeof(heavier) f) { return f((Mixed) {1.25, 1L << 40}); }
Quad via_rotate(typeof(rotate) f) { return f((Quad) {1, 2, 3, 4}); }
Large via_shift(typeof(shift) f) { return f((Large) {1, 2, 3}, 10); }
Pair via_crowded(typeof(crowded) f) { return f(1, 2, 3, 4, 5, (Pair) {6, 7}, 8); }

static void *twice(void *action) {
    for (int turn = 0; turn < 2; turn++) ((void (*)(void)) action)();
    return 0;
}

void on_new_thread(void *action) {
    pthread_t thread;
    pthread_create(&thread, 0, twice, action);
    pthread_join(thread, 0);
}
