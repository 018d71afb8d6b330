import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/** Big numbers. */
final class Numbers {
    /** Products, division, a modular power and decimal digits. */
    static final class BigIntegers extends Kernel {
        final BigInteger base = new BigInteger(512, random), modulus = new BigInteger(512, random).setBit(0);

        BigIntegers() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            BigInteger product = base.modPow(base, modulus);
            for (int i = 0; i < 8; i++) product = product.multiply(base.add(BigInteger.valueOf(i)));
            return product.divide(modulus).toString().hashCode();
        }
    }

    /** Money: sums, rates and rounding. */
    static final class BigDecimals extends Kernel {
        final int[] cents = randomInts(1000, 1_000_000);
        final BigDecimal rate = new BigDecimal("1.0725");

        BigDecimals() {
            super(Kind.LIBRARY);
        }

        @Override long round() {
            BigDecimal total = BigDecimal.ZERO;
            for (int amount : cents) {
                BigDecimal gross = BigDecimal.valueOf(amount, 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN);
                total = total.add(gross.divide(rate, MathContext.DECIMAL64));
            }
            return total.toPlainString().hashCode();
        }
    }
}
