//! The state of the JDK's AES, and of its modes of operation.

use crate::{Reference, known_classes, known_fields};

known_classes! {
    pub AES = "com/sun/crypto/provider/AESCrypt";
    MODE = "com/sun/crypto/provider/FeedbackCipher";
    CHAINING = "com/sun/crypto/provider/CipherBlockChaining";
    COUNTER = "com/sun/crypto/provider/CounterMode";
}

known_fields! {
    /// The round keys for the direction that it was initialised for.
    AES_KEYS: Reference = AES."K";
    MODE_CIPHER: Reference = MODE."embeddedCipher";
    CHAINING_BLOCK: Reference = CHAINING."r";
    COUNTER_VALUE: Reference = COUNTER."counter";
    COUNTER_STREAM: Reference = COUNTER."encryptedCounter";
    COUNTER_USED: i32 = COUNTER."used";
}
