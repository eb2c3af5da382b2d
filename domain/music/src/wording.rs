//! Small pieces of English that messages share.

/// "1 note", "3 notes".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
