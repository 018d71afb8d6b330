// Greets, then counts primes in a loop that is hot enough to be compiled. Try it with -XX:+PrintCompilation.
import java.util.stream.IntStream;

public class Hello {
    static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) return false;
        }
        return true;
    }

    public static void main(String[] args) {
        System.out.println("Hello from " + System.getProperty("java.vm.name") + ", on Java " + Runtime.version().feature() + ".");
        long primes = IntStream.range(2, 1_000_000).filter(Hello::isPrime).count();
        System.out.println("There are " + primes + " primes below a million.");
    }
}
