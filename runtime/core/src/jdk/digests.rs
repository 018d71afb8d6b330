//! The chaining values of the JDK's message digests.

use crate::{Reference, known_classes, known_fields};

known_classes! {
    MD5 = "sun/security/provider/MD5";
    SHA1 = "sun/security/provider/SHA";
    SHA256 = "sun/security/provider/SHA2";
    SHA512 = "sun/security/provider/SHA5";
}

known_fields! {
    MD5_STATE: Reference = MD5."state";
    SHA1_STATE: Reference = SHA1."state";
    SHA256_STATE: Reference = SHA256."state";
    SHA512_STATE: Reference = SHA512."state";
}
