package shop;

public interface Prices {
    int of(String item);
}
