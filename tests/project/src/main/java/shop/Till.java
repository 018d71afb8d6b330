package shop;

import java.util.Arrays;
import java.util.List;

/** Final, so that mocking it takes a retransformation. */
public final class Till {
    private final Prices prices;

    public Till(Prices prices) {
        this.prices = prices;
    }

    public int total(List<String> items) {
        return items.stream().mapToInt(prices::of).sum();
    }

    public int untested() {
        return 0;
    }

    public static void main(String[] args) {
        System.out.println(new Till(String::length).total(Arrays.asList(args)) + " on " + System.getProperty("java.vm.name"));
    }
}
