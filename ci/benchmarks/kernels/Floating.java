/** Floating point. */
final class Floating {
    /** Bodies that attract each other: fields, square roots and division. */
    static final class Gravity extends Kernel {
        static final class Body {
            double x, y, speedX, speedY;
        }

        final double[] start = randomDoubles(32);
        final Body[] bodies = new Body[16];

        void attract(Body a, Body b) {
            double dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy + 0.01;
            double pull = 1e-4 / (squared * Math.sqrt(squared));
            a.speedX += dx * pull;
            a.speedY += dy * pull;
            b.speedX -= dx * pull;
            b.speedY -= dy * pull;
        }

        Gravity() {
            super(Kind.PLAIN);
            for (int i = 0; i < bodies.length; i++) bodies[i] = new Body();
        }

        @Override long round() {
            for (int i = 0; i < bodies.length; i++) {
                bodies[i].x = start[2 * i];
                bodies[i].y = start[2 * i + 1];
                bodies[i].speedX = bodies[i].speedY = 0;
            }
            for (int step = 0; step < 200; step++) {
                for (int i = 0; i < bodies.length; i++) {
                    for (int j = 0; j < i; j++) attract(bodies[i], bodies[j]);
                }
                for (Body body : bodies) {
                    body.x += body.speedX * 0.01;
                    body.y += body.speedY * 0.01;
                }
            }
            return Double.doubleToLongBits(bodies[0].x);
        }
    }

    /** A matrix product by rows and columns. */
    static final class Matrix extends Kernel {
        final double[][] a = new double[60][], b = new double[60][], product = new double[60][60];

        Matrix() {
            super(Kind.PLAIN);
            for (int i = 0; i < a.length; i++) {
                a[i] = randomDoubles(a.length);
                b[i] = randomDoubles(a.length);
            }
        }

        @Override long round() {
            double trace = 0;
            for (int i = 0; i < a.length; i++) {
                for (int j = 0; j < a.length; j++) {
                    double sum = 0;
                    for (int k = 0; k < a.length; k++) sum += a[i][k] * b[k][j];
                    product[i][j] = sum;
                }
                trace += product[i][i];
            }
            return Double.doubleToLongBits(trace);
        }
    }

    /** Single precision, with an exit that depends on the data. */
    static final class Mandelbrot extends Kernel {
        int size = 48;

        Mandelbrot() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            long steps = 0;
            for (int pixel = 0; pixel < size * size; pixel++) {
                float real = 3f * (pixel % size) / size - 2, imaginary = 2f * (pixel / size) / size - 1, x = 0, y = 0;
                for (int i = 0; i < 80 && x * x + y * y < 4; i++, steps++) {
                    float next = x * x - y * y + real;
                    y = 2 * x * y + imaginary;
                    x = next;
                }
            }
            return steps;
        }
    }

    /** Math's functions. Their last bit may differ between tiers, so the checksum is rounded. */
    static final class Functions extends Kernel {
        final double[] values = randomDoubles(2000);

        Functions() {
            super(Kind.PLAIN);
        }

        @Override long round() {
            double sum = 0;
            for (double x : values) {
                sum += Math.sin(x) * Math.cos(x * 3) + Math.exp(x) - Math.log(x + 1);
                sum += Math.pow(x, 1.7) + Math.floor(x * 9);
            }
            return Math.round(sum * 1000);
        }
    }
}
