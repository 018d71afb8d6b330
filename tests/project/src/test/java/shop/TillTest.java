package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.*;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void addsUp() {
        Prices prices = mock(Prices.class);
        when(prices.of("tea")).thenReturn(3);
        assertEquals(6, new Till(prices).total(Arrays.asList("tea", "tea", "air")));
        verify(prices, times(2)).of("tea");
    }

    @Test
    void aFinalClassCanBeMocked() {
        Till till = mock(Till.class);
        when(till.total(anyList())).thenReturn(42);
        assertEquals(42, till.total(Arrays.asList()));
        assertEquals(3, new Till(String::length).total(Arrays.asList("tea")));
    }
}
