//! Random identifiers.

pub fn uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

pub fn hex(length: usize) -> String {
    random(b"0123456789abcdef", length)
}

/// Lower-case letters and digits.
pub fn alphanumeric(length: usize) -> String {
    random(b"0123456789abcdefghijklmnopqrstuvwxyz", length)
}

fn random(alphabet: &[u8], length: usize) -> String {
    (0..length).map(|_| char::from(alphabet[rand::random_range(0..alphabet.len())])).collect()
}
