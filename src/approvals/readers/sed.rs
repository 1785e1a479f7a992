//! Whether a sed script only prints. The commands `w` and `e`, and the same flags of `s`, do more.

use std::{iter::Peekable, str::Chars};

type Script<'a> = Peekable<Chars<'a>>;

pub fn only_prints(script: &str) -> bool {
    commands(&mut script.chars().peekable()).is_some()
}

fn commands(script: &mut Script) -> Option<()> {
    while let Some(next) = script.next() {
        match next {
            // Addresses and punctuation.
            '0'..='9' | '$' | ',' | '~' | '+' | '!' | 'I' | ';' | '{' | '}' | ' ' | '\t' | '\n' => {}
            '/' => pattern(script, '/')?,
            '\\' => {
                let delimiter = delimiter(script)?;
                pattern(script, delimiter)?;
            }
            'p' | 'P' | 'd' | 'D' | 'n' | 'N' | 'g' | 'G' | 'h' | 'H' | 'x' | 'l' | 'q' | 'Q' | 'z' | '=' => {}
            ':' | 'b' | 't' | 'T' => {
                while script.next_if_eq(&' ').is_some() {}
                while script.next_if(|letter| letter.is_ascii_alphanumeric() || *letter == '_').is_some() {}
                script.peek().is_none_or(|next| matches!(next, ';' | '\n' | '}')).then_some(())?;
            }
            's' => {
                let delimiter = delimiter(script)?;
                pattern(script, delimiter)?;
                replacement(script, delimiter)?;
                while script.next_if(|flag| flag.is_ascii_digit() || "gpiImM".contains(*flag)).is_some() {}
            }
            'y' => {
                let delimiter = delimiter(script)?;
                replacement(script, delimiter)?;
                replacement(script, delimiter)?;
            }
            // Their text runs to the line's end. A line that continues it is checked as commands, which errs safely.
            'a' | 'i' | 'c' => {
                (!script.by_ref().take_while(|letter| *letter != '\n').collect::<String>().ends_with('\\'))
                    .then_some(())?
            }
            _ => return None,
        }
    }
    Some(())
}

fn delimiter(script: &mut Script) -> Option<char> {
    script.next().filter(|delimiter| delimiter.is_ascii_punctuation() && !"\\[]".contains(*delimiter))
}

fn pattern(script: &mut Script, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            '\\' => drop(script.next()?),
            '[' => bracket(script)?,
            '\n' => return None,
            next if next == delimiter => return Some(()),
            _ => {}
        }
    }
}

/// Within brackets the delimiter is plain text.
fn bracket(script: &mut Script) -> Option<()> {
    script.next_if_eq(&'^');
    script.next_if_eq(&']');
    loop {
        match script.next()? {
            ']' => return Some(()),
            '[' if script.next_if_eq(&':').is_some() => {
                while script.next_if(char::is_ascii_lowercase).is_some() {}
                script.next_if_eq(&':').and(script.next_if_eq(&']'))?;
            }
            // Seds differ on where these end.
            '[' if matches!(script.peek(), Some('.' | '=')) => return None,
            '\\' if script.peek() == Some(&']') => return None,
            '\n' => return None,
            _ => {}
        }
    }
}

fn replacement(script: &mut Script, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            '\\' => drop(script.next()?),
            next if next == delimiter => return Some(()),
            _ => {}
        }
    }
}
