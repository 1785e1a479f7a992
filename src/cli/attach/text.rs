//! Others' text, made safe and fitted to a width.

use unicode_width::UnicodeWidthChar;

/// Spells out what would steer the terminal, reorder the text or take no room. Line feeds stay.
pub fn visible(text: &str) -> String {
    let spell = |c: char| match c {
        '\n' | ' ' => c.to_string(),
        '\t' => "    ".into(),
        _ if c.is_whitespace() || c.width().unwrap_or(0) == 0 => format!("<U+{:04X}>", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// Lines of at most `width` columns, at least one.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for c in visible(text).chars() {
        let needed = c.width().unwrap_or(0);
        if c == '\n' || used + needed > width {
            lines.push(std::mem::take(&mut line));
            used = 0;
        }
        if c != '\n' {
            line.push(c);
            used += needed;
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_spelled_out_and_lines_fit() {
        assert_eq!(visible("a\x1b[2K\r\u{202e}\u{200b}é"), "a<U+001B>[2K<U+000D><U+202E><U+200B>é");
        assert_eq!(wrap("ab日本\n\nc", 3), ["ab", "日", "本", "", "c"]);
    }
}
