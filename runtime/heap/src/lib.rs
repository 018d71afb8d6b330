//! The Java heap and its collectors.
