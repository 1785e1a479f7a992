//! Finds out whether a program echoed what was typed into it. A doubtful case counts as not, so that no password is kept.

use crate::{
    actors::{Hub, Session},
    id::SessionName,
};

/// The screen just before the typing.
pub struct EchoCheck {
    session: Session,
    cursor: u64,
    prompt: String,
    /// The text of a full-screen program.
    full_screen: Option<String>,
}

impl EchoCheck {
    pub async fn start(hub: &Hub, session: &SessionName) -> Option<Self> {
        let session = hub.find(session).await.ok()??;
        let look = session.read_screen(|screen| {
            let view = screen.view();
            (screen.cursor(), view.before_cursor, view.alternate.then(|| screen.text()))
        });
        let (cursor, prompt, full_screen) = look.await.ok()?;
        Some(Self { session, cursor, prompt, full_screen })
    }

    pub async fn was_shown(self, typed: String) -> bool {
        let Self { session, cursor, prompt, full_screen } = self;
        let look = session.read_screen(move |screen| match full_screen {
            Some(before) => screen.view().alternate && appears_on_screen(&typed, &before, &screen.text()),
            None => follows_prompt(&typed, &prompt, &screen.since(Some(cursor)).0),
        });
        look.await.unwrap_or(false)
    }
}

fn typed_lines(typed: &str) -> impl Iterator<Item = &str> {
    typed.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

/// The first line must be on the prompt's own line, and each further one must end a later line. That it is somewhere in
/// the output is not enough: the password `root` is followed by the prompt `root@host`.
fn follows_prompt(typed: &str, prompt: &str, new_text: &str) -> bool {
    let (mut typed, mut shown) = (typed_lines(typed), new_text.lines());
    let Some(first) = typed.next() else { return false };
    // A line that was redrawn comes with its prompt.
    let after_prompt = shown.next().map(|line| line.strip_prefix(prompt.trim_end()).unwrap_or(line));
    after_prompt.is_some_and(|line| line.trim().starts_with(first))
        && typed.all(|wanted| shown.any(|line| line.trim_end().ends_with(wanted)))
}

fn appears_on_screen(typed: &str, before: &str, after: &str) -> bool {
    let is_new = |line: &str| after.matches(line).count() > before.matches(line).count();
    typed_lines(typed).next().is_some() && typed_lines(typed).all(is_new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_echo_counts_as_shown() {
        for (typed, prompt, new_text, shown) in [
            ("1 + 1", ">>> ", " 1 + 1\n2\n>>>", true),
            ("1 + 1", ">>> ", ">>> 1 + 1\n2\n>>>", true),
            ("if x:\n  y\n", ">>> ", " if x:\n...   y\n...", true),
            ("root", "Password: ", "\nroot@host:~#", false),
            ("Password", "Password: ", "Password:\nSorry", false),
            ("abc", "Password: ", " ***\nabc", false),
            ("ann\nsecret", "login: ", " ann\nPassword:\nwelcome", false),
            ("  ", "Password: ", "", false),
        ] {
            assert_eq!(follows_prompt(typed, prompt, new_text), shown, "{typed:?} in {new_text:?}");
        }
        assert!(appears_on_screen("hello", "~\n~", "hello\n~"));
        assert!(!appears_on_screen("root", "Password for root: ", "Password for root: ****"));
    }
}
